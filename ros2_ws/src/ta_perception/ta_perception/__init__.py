"""RGB-D frames to tracked objects."""
