"""Aligned pinhole frames out of a camera's messages, rclpy's or rosbags'. Needs no ROS."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from ta_core.lens import Lens, Registration, Resampler
from ta_core.profile import Camera
from ta_core.signals import Array, Frame

from ta_ros.frames.pixels import read_color, read_depth

_COEFFICIENTS = {"plumb_bob": (4, 5), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}
_FARTHEST = 50.0
"""Metres. A depth image that is mostly beyond it is in another unit."""


def is_compressed_topic(topic: str) -> bool:
    return topic.endswith(("/compressed", "/compressedDepth"))


def stamp_of(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


class Decoder:
    def __init__(self, camera: Camera, between: Callable[[str, str], Array] | None = None) -> None:
        """`between(a, b)` gives the pose of frame b in frame a from tf, or raises ValueError."""
        self._camera, self._between = camera, between

    def frame(self, color: Any, depth: Any, info: Any, depth_info: Any = None) -> Frame:
        """With the colour image's stamp and no pose. Raises ValueError, naming the topic."""
        camera = self._camera
        rgb = _read(camera.color_topic, read_color, color)
        metres = _read(camera.depth_topic, read_depth, depth, camera.depth_scale)
        lens = _read(camera.info_topic, read_lens, info, camera.color_topic)
        depth_lens = _read(camera.topics[-1], read_lens, depth_info or info, camera.depth_topic)
        _check_size(rgb, camera.color_topic, lens, camera.info_topic)
        if not depth_info:
            _check_aligned(color, depth, rgb.shape[:2] == metres.shape)
        _check_size(metres, camera.depth_topic, depth_lens, camera.topics[-1])
        _check_unit(metres, camera.depth_topic)
        pinhole = lens.ideal(min(camera.height / lens.height, 1))
        offset = self._offset(info, depth_info) if depth_info else None
        if offset is None:
            metres = _resampler(depth_lens, pinhole).depth(metres)
        else:
            metres = _registration(depth_lens, offset.round(6).tobytes(), pinhole).depth(metres)
        return Frame(stamp_of(color), _resampler(lens, pinhole).color(rgb), metres, pinhole.matrix)

    def _offset(self, info: Any, depth_info: Any) -> Array | None:
        """Where depth is measured from; None if from the colour camera's own place."""
        frames = info.header.frame_id, depth_info.header.frame_id
        if self._camera.depth_pose is not None or frames[0] == frames[1]:
            return self._camera.depth_pose
        if self._between is None:
            raise ValueError("depth is not aligned to colour: set camera.depth_position")
        return self._between(*frames)


def read_lens(info: Any, image_topic: str) -> Lens:
    """The lens of the images on a topic. By ROS's convention, `image_rect` is undistorted."""
    rectified = any(part.startswith("image_rect") for part in image_topic.split("/"))
    matrix = np.reshape(info.p, (3, 4))[:, :3] if rectified else np.reshape(info.k, (3, 3))
    distortion = () if rectified or not np.any(info.d) else tuple(map(float, info.d))
    if not np.isfinite([*matrix.ravel(), *distortion]).all() or min(matrix.diagonal()[:2]) <= 0:
        raise ValueError("the camera is not calibrated: its camera_info has no focal length")
    model = info.distortion_model
    if distortion and len(distortion) not in _COEFFICIENTS.get(model, ()):
        raise ValueError(f"cannot undo {model!r} distortion with {len(distortion)} coefficients")
    (fx, _, cx), (_, fy, cy) = matrix[:2].tolist()
    roi, x, y = info.roi, max(info.binning_x, 1), max(info.binning_y, 1)
    width, height = (roi.width or info.width) // x, (roi.height or info.height) // y
    centre = (cx - roi.x_offset + 0.5) / x - 0.5, (cy - roi.y_offset + 0.5) / y - 0.5
    if not (0 < centre[0] < width and 0 < centre[1] < height and fy / y > 0.1 * height):
        raise ValueError(f"its matrix does not fit an image of {width}x{height}")
    fisheye = bool(distortion) and model == "equidistant"
    return Lens(width, height, fx / x, fy / y, *centre, distortion, fisheye)


def _read(topic: str, reader: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return reader(*arguments)
    except ValueError as error:
        raise ValueError(f"{topic}: {error}") from None


def _check_size(image: NDArray, topic: str, lens: Lens, info_topic: str) -> None:
    if image.shape[:2] != (lens.height, lens.width):
        raise ValueError(
            f"{topic} is {image.shape[1]}x{image.shape[0]}, "
            f"but {info_topic} describes {lens.width}x{lens.height}"
        )


def _check_aligned(color: Any, depth: Any, same_size: bool) -> None:
    frames = {color.header.frame_id, depth.header.frame_id} - {""}
    if len(frames) > 1 or not same_size:
        raise ValueError(
            f"colour and depth differ in {'frame' if same_size else 'size'}: "
            "align depth to colour in the driver, or set camera.depth_info_topic"
        )


def _check_unit(metres: NDArray[np.float32], topic: str) -> None:
    sample = metres.ravel()[::7]
    if np.count_nonzero(sample > _FARTHEST) > 0.5 * np.count_nonzero(sample):
        raise ValueError(
            f"{topic}: most depths are over {_FARTHEST:g} m; "
            "if they are millimetres, set camera.depth_scale to 0.001"
        )


_resampler = lru_cache(4)(Resampler)


@lru_cache(2)
def _registration(source: Lens, pose: bytes, pinhole: Lens) -> Registration:
    return Registration(source, np.frombuffer(pose).reshape(4, 4), pinhole)
