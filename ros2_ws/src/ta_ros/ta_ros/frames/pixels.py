"""The pixels of `Image` and `CompressedImage` messages, rclpy's or rosbags'. Needs no ROS.

Every fault raises ValueError, with a line that says what is wrong.
"""

import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from rosbags.image.image import ImageError, convert_color, is_compressed, to_cvtype

_METRES_PER_UNIT = {"16UC1": 0.001, "mono16": 0.001, "32FC1": 1.0}
_PLANAR = ("nv12", "nv21")
DEPTH_HEADER = struct.Struct("<iff")
"""What compressedDepth puts before the image: a format, and the two numbers of inverse depth."""
_MOST_PIXELS = 2**25
_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"


def read_color(message: Any) -> NDArray[np.uint8]:
    """(height, width, 3), RGB."""
    pixels, encoding = _unpacked(message) if is_compressed(message) else _raw(message)
    try:
        return np.ascontiguousarray(convert_color(pixels, encoding, "rgb8"), np.uint8)
    except (ImageError, cv2.error):
        raise ValueError(f"cannot read a {encoding!r} image as colour") from None


def read_depth(message: Any, scale: float = 1.0) -> NDArray[np.float32]:
    """(height, width), in metres times `scale`; 0 where unknown."""
    encoding = message.format.partition(";")[0] if is_compressed(message) else message.encoding
    if encoding not in _METRES_PER_UNIT:
        raise ValueError(f"depth is {encoding!r}, not one of {', '.join(_METRES_PER_UNIT)}")
    values = _unpacked_depth(message) if is_compressed(message) else _raw(message)[0]
    with np.errstate(invalid="ignore", over="ignore"):
        metres = np.multiply(values, _METRES_PER_UNIT[encoding] * scale, dtype=np.float32)
    if encoding == "32FC1":
        metres[~((metres > 0) & (metres < np.inf))] = 0
    return metres


def _raw(message: Any) -> tuple[NDArray, str]:
    """rosbags-image ignores `step`, and would shear an image whose rows are padded."""
    encoding, width, step = message.encoding, message.width, message.step
    try:
        _, _, name, channels = to_cvtype(encoding)
    except ImageError:
        raise ValueError(f"cannot read a {encoding!r} image") from None
    kind = np.dtype(name)
    rows = message.height * 3 // 2 if encoding in _PLANAR else message.height
    length = width * channels * kind.itemsize
    if not 0 < length <= step or not 0 < len(message.data) == rows * step:
        raise ValueError(f"the data of a {encoding!r} image does not fit its size")
    packed = np.frombuffer(message.data, np.uint8).reshape(rows, step)[:, :length]
    values = np.ascontiguousarray(packed).view(
        kind.newbyteorder(">" if message.is_bigendian else "<")
    )
    shape = (rows, width, channels) if channels > 1 else (rows, width)
    return values.astype(kind, copy=False).reshape(shape), encoding


def _unpacked(message: Any) -> tuple[NDArray, str]:
    """The format is "jpeg" from usb_cam, and "rgb8; jpeg compressed bgr8" from image_transport."""
    original, _, packing = message.format.partition(";")
    pixels = _decode(bytes(message.data))
    bits = 8 * pixels.itemsize
    if pixels.ndim == 3:
        order = "rgb" if "compressed rgb" in packing else "bgr"
        return pixels[..., :3], f"{order}{bits}"
    if original.startswith("bayer") and "jpeg" not in packing:
        return pixels, original
    if packing and not original.startswith("mono"):
        raise ValueError(f"compression has made {original!r} grey: have the driver send rgb8")
    return pixels, f"mono{bits}"


def _unpacked_depth(message: Any) -> NDArray:
    data, form = bytes(message.data), message.format
    if "compressedDepth" not in form:
        values, numerator, shift = _decode(data), 0.0, 0.0
    elif len(data) < DEPTH_HEADER.size + 8:
        raise ValueError("a compressed image is cut short")
    else:
        _, numerator, shift = DEPTH_HEADER.unpack_from(data)
        values = (_decode_rvl if form.endswith("rvl") else _decode)(data[DEPTH_HEADER.size :])
    if values.dtype != np.uint16 or values.ndim != 2:
        raise ValueError(f"{form!r} does not keep depth: use the compressedDepth topic")
    if not form.startswith("32FC1"):
        return values
    with np.errstate(all="ignore"):
        return np.where(values > 0, numerator / (values.astype(np.float32) - shift), 0)


def _decode(data: bytes) -> NDArray:
    # OpenCV would paint the missing part of a JPEG grey. usb_cam pads after the end mark.
    if data.startswith(_JPEG_START) and data.find(_JPEG_END, data.find(_JPEG_SCAN)) < 0:
        raise ValueError("a compressed image is cut short")
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise ValueError("a compressed image is corrupt")
    return pixels


def _decode_rvl(data: bytes) -> NDArray[np.uint16]:
    """Wilson's RVL: by turns a count of gaps, a count of readings, and the readings' steps."""
    corrupt = ValueError("a compressed image is corrupt")
    width, height = struct.unpack_from("<II", data)
    if not 0 < width * height <= _MOST_PIXELS:
        raise corrupt
    numbers = _numbers(data[8:])
    known, is_step = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
    read = written = 0
    while written < known.size:
        if read + 2 > len(numbers):
            raise corrupt
        gaps, readings = numbers[read : read + 2].tolist()
        read, written = read + 2 + readings, written + gaps + readings
        is_step[read - readings : read] = known[written - readings : written] = True
    if written > known.size or read > len(numbers):
        raise corrupt
    steps, values = numbers[is_step], np.zeros(known.size, np.uint16)
    values[known] = np.cumsum((steps >> 1) ^ -(steps & 1))
    return values.reshape(height, width)


def _numbers(data: bytes) -> NDArray[np.int64]:
    """Each is a run of nibbles, lowest first, of three bits and a flag that more follow."""
    octets = np.frombuffer(data, "<u4", len(data) // 4).astype(">u4").view(np.uint8)
    nibbles = np.stack([octets >> 4, octets & 15], -1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    numbers = nibbles[ends].astype(np.int64)
    for back in range(1, min(lengths.max(initial=0), 11)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers
