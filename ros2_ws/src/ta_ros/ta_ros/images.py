"""Between RGB-D frames and the standard camera messages."""

from array import array
from copy import copy

import numpy as np
from numpy.typing import NDArray
from rosbags.image.image import ImageError, image_to_cvimage, to_cvtype
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from ta_core.signals import Frame

from ta_ros.conversions import header, to_seconds

_METRES_PER_UNIT = {"16UC1": 0.001, "mono16": 0.001, "32FC1": 1.0}


def frame_to_msgs(frame: Frame, optical_frame: str) -> tuple[Image, Image, CameraInfo]:
    """Colour as rgb8, depth as 16UC1 in millimetres, and the calibration, as a RealSense sends."""
    head = header(frame.stamp, optical_frame)
    millimetres = np.rint(frame.depth * 1000).clip(0, 2**16 - 1).astype("<u2")
    color = _image(head, frame.color, "rgb8")
    info = CameraInfo(
        header=head,
        height=color.height,
        width=color.width,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=frame.intrinsics.ravel(),
        r=np.eye(3).ravel(),
        p=(frame.intrinsics @ np.eye(3, 4)).ravel(),
    )
    return color, _image(head, millimetres, "16UC1"), info


def frame_from_msgs(color: Image, depth: Image, info: CameraInfo) -> Frame:
    """Raises ValueError, saying what is wrong with the camera's set-up."""
    if info.k[0] == 0:
        raise ValueError("the camera is not calibrated: its camera_info has no focal length")
    if depth.encoding not in _METRES_PER_UNIT:
        raise ValueError(f"depth is {depth.encoding!r}, not one of {', '.join(_METRES_PER_UNIT)}")
    if (color.width, color.height) != (depth.width, depth.height):
        raise ValueError("colour and depth differ in size: align depth to colour in the driver")
    metres = _pixels(depth).astype(np.float32) * np.float32(_METRES_PER_UNIT[depth.encoding])
    metres[~np.isfinite(metres)] = 0
    intrinsics = np.array(info.k).reshape(3, 3)
    return Frame(to_seconds(depth.header.stamp), _pixels(color, "rgb8"), metres, intrinsics)


def _image(head: Header, pixels: NDArray, encoding: str) -> Image:
    height, width = pixels.shape[:2]
    # rclpy takes an array.array as it is, but walks through anything else byte by byte.
    data = array("B", pixels.tobytes())
    step = len(data) // height
    return Image(header=head, height=height, width=width, encoding=encoding, step=step, data=data)


def _pixels(image: Image, encoding: str | None = None) -> NDArray:
    try:
        return np.asarray(image_to_cvimage(_without_padding(image), encoding))
    except ImageError as error:
        raise ValueError(f"cannot read a {image.encoding!r} image: {error}") from None


def _without_padding(image: Image) -> Image:
    """rosbags-image ignores `step`, and would shear an image whose rows are padded."""
    bits, _, _, channels = to_cvtype(image.encoding)
    row = image.width * channels * bits // 8
    if image.step < row or len(image.data) != image.height * image.step:
        raise ValueError(f"the data of a {image.encoding!r} image does not fit its size")
    if image.step == row:
        return image
    packed = copy(image)
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    packed.step, packed.data = row, array("B", rows[:, :row].tobytes())
    return packed
