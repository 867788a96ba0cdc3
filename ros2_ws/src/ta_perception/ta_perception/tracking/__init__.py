"""Follows objects from frame to frame, and searches only what they leave unexplained."""
