"""Pixels as the standard camera messages. `decoder` reads them."""

from array import array

import cv2
import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from ta_core.lens import Depth, Lens
from ta_core.signals import Frame

from ta_ros.conversions import header
from ta_ros.frames.decoder import is_compressed_topic
from ta_ros.frames.pixels import DEPTH_HEADER

_FROM_RGB = {
    "bgr8": cv2.COLOR_RGB2BGR,
    "bgra8": cv2.COLOR_RGB2BGRA,
    "yuv422": cv2.COLOR_RGB2YUV_UYVY,
    "yuv422_yuy2": cv2.COLOR_RGB2YUV_YUY2,
}
_INVERSE_DEPTH = 10100.0, -1009.0
"""What compressedDepth's default range of 10 m and quantisation of 100 come to."""


def image_type(topic: str) -> type:
    return CompressedImage if is_compressed_topic(topic) else Image


def frame_to_msgs(frame: Frame, optical_frame: str) -> tuple[Image, Image, CameraInfo]:
    """Colour as rgb8, depth as 16UC1 in millimetres, and the calibration, as a RealSense sends."""
    head = header(frame.stamp, optical_frame)
    lens = Lens.pinhole(frame.intrinsics, frame.depth.shape[1], frame.depth.shape[0])
    return color_image(head, frame.color), depth_image(head, frame.depth), camera_info(head, lens)


def camera_info(head: Header, lens: Lens) -> CameraInfo:
    return CameraInfo(
        header=head,
        height=lens.height,
        width=lens.width,
        distortion_model="plumb_bob",
        d=list(lens.distortion) or [0.0] * 5,
        k=lens.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=(lens.matrix @ np.eye(3, 4)).ravel(),
    )


def color_image(
    head: Header, rgb: NDArray[np.uint8], encoding: str = "rgb8", padding: int = 0
) -> Image:
    """`padding` is in bytes a row."""
    pixels = rgb if encoding == "rgb8" else cv2.cvtColor(rgb, _FROM_RGB[encoding])
    return _image(head, pixels, encoding, padding)


def depth_image(head: Header, metres: Depth, encoding: str = "16UC1", padding: int = 0) -> Image:
    if encoding == "32FC1":
        return _image(head, np.where(metres > 0, metres, np.nan).astype("<f4"), encoding, padding)
    return _image(head, _counts(metres * 1000), encoding, padding)


def compressed_color(head: Header, rgb: NDArray[np.uint8]) -> CompressedImage:
    data = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()
    return CompressedImage(header=head, format="rgb8; jpeg compressed bgr8", data=array("B", data))


def compressed_depth(head: Header, metres: Depth, encoding: str = "16UC1") -> CompressedImage:
    numerator, shift = _INVERSE_DEPTH
    values = metres * 1000
    if encoding == "32FC1":
        values = np.where(metres > 0, numerator / metres.clip(min=1e-3) + shift, 0)
    png = cv2.imencode(".png", _counts(values))[1].tobytes()
    data = array("B", DEPTH_HEADER.pack(0, numerator, shift) + png)
    return CompressedImage(header=head, format=f"{encoding}; compressedDepth png", data=data)


def _counts(values: NDArray) -> NDArray[np.uint16]:
    return np.rint(values).clip(0, 2**16 - 1).astype("<u2")


def _image(head: Header, pixels: NDArray, encoding: str, padding: int) -> Image:
    height, width = pixels.shape[:2]
    rows = np.ascontiguousarray(pixels).reshape(height, -1).view(np.uint8)
    # rclpy takes an array.array as it is, but walks through anything else byte by byte.
    data = array("B", (np.pad(rows, ((0, 0), (0, padding))) if padding else rows).tobytes())
    step = len(data) // height
    return Image(header=head, height=height, width=width, encoding=encoding, step=step, data=data)
