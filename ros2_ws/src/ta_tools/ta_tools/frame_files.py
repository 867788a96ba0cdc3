"""One RGB-D frame as two image files, with depth as 16-bit millimetres."""

from pathlib import Path

import cv2
import numpy as np
from ta_core.signals import Array, Frame

_MAX_BYTES = 100_000_000
_SIDES = (48, 4096)


def parse_intrinsics(text: str) -> Array:
    """The pinhole matrix of "FX,FY,CX,CY". Raises ValueError."""
    try:
        fx, fy, cx, cy = map(float, text.strip("[]() ").replace(",", " ").split())
    except ValueError:
        raise ValueError(f"--intrinsics {text}: give four numbers, FX,FY,CX,CY") from None
    if not np.isfinite([fx, fy, cx, cy]).all() or min(fx, fy) < 20 or not 0.5 < fx / fy < 2:
        raise ValueError(f"--intrinsics {text}: FX and FY must be focal lengths in pixels")
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def format_intrinsics(matrix: Array) -> str:
    return ",".join(f"{value:g}" for value in matrix[[0, 1, 0, 1], [0, 1, 2, 2]])


def read_frame(color_path: Path, depth_path: Path, intrinsics: Array) -> Frame:
    """Raises ValueError, with one line that names the file or the number at fault."""
    color = _read(color_path, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    depth = _read(depth_path, cv2.IMREAD_UNCHANGED)
    height, width = color.shape[:2]
    if depth.dtype != np.uint16 or depth.ndim != 2:
        raise ValueError(f"{depth_path}: depth must be one channel of 16 bits, in millimetres")
    if depth.shape != (height, width):
        sizes = f"{width}x{height}, and {depth_path} is {depth.shape[1]}x{depth.shape[0]}"
        raise ValueError(f"{color_path} is {sizes}: the depth must be aligned to the colour")
    if not depth.any():
        raise ValueError(f"{depth_path}: no pixel has a depth")
    if not (0 < intrinsics[0, 2] < width and 0 < intrinsics[1, 2] < height):
        raise ValueError(f"--intrinsics: CX,CY lies outside the {width}x{height} image")
    rgb = np.ascontiguousarray(color[..., ::-1])
    return Frame(0.0, rgb, (depth / 1000).astype(np.float32), intrinsics)


def color_png(color: np.ndarray) -> bytes:
    return cv2.imencode(".png", color[..., ::-1])[1].tobytes()


def depth_png(depth: np.ndarray) -> bytes:
    millimetres = np.where((depth > 0) & (depth < 65.5), depth * 1000, 0).round()
    return cv2.imencode(".png", millimetres.astype(np.uint16))[1].tobytes()


def _read(path: Path, flags: int) -> np.ndarray:
    try:
        with path.open("rb") as file:
            raw = file.read(_MAX_BYTES)
        image = cv2.imdecode(np.frombuffer(raw, np.uint8), flags)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    except cv2.error:
        image = None
    if image is None:
        raise ValueError(f"{path}: not an image, or a damaged one")
    if min(image.shape[:2]) < _SIDES[0] or max(image.shape[:2]) > _SIDES[1]:
        raise ValueError(f"{path}: each side must have {_SIDES[0]} to {_SIDES[1]} pixels")
    return image
