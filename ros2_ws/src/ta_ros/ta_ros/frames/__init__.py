"""RGB-D frames, from a camera driver's topics to whoever looks at them.

`subscription` pairs colour with depth. `decoder` makes one undistorted, aligned frame of a pair,
whose encodings `pixels` reads. `sight` drops what `vetting` rejects, and adds the joint state and
the camera's pose of that moment, if need be from `transforms`. `messages` goes the other way.
"""

from ta_ros.frames.decoder import Decoder, is_compressed_topic, stamp_of

__all__ = ["Decoder", "is_compressed_topic", "stamp_of"]
