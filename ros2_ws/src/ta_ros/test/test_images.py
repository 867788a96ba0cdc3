import os
import struct
import subprocess
import sys
from array import array
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
import pytest
from rclpy.serialization import serialize_message
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import CompressedImage, Image
from ta_bringup.data import robot_path
from ta_core.lens import Lens
from ta_core.poses import from_rpy
from ta_core.profile import load_profile
from ta_core.signals import Frame
from ta_ros.conversions import header
from ta_ros.frames import messages
from ta_ros.frames.decoder import Decoder, read_lens
from ta_ros.frames.pixels import read_color, read_depth
from ta_ros.frames.subscription import CameraSubscription
from ta_tools.client import Client
from ta_tools.processes import private_domain

CAMERA = load_profile(robot_path("panda")).camera
COLOR = np.random.default_rng(0).integers(256, size=(4, 6, 3), dtype=np.uint8)
DEPTH = np.linspace(0, 2.3, 24, dtype=np.float32).reshape(4, 6)
INTRINSICS = np.array([[500.0, 0, 2.5], [0, 510, 1.5], [0, 0, 1]])
HEAD = header(1.0, "optical")
ORANGE = np.full((16, 16, 3), (230, 120, 20), np.uint8)


def decode(*parts, between=None, **fields):
    return Decoder(CAMERA.model_copy(update=fields), between).frame(*parts)


def sent():
    return messages.frame_to_msgs(Frame(3.5, COLOR, DEPTH, INTRINSICS), "optical")


def image(pixels, encoding, padding=0, **fields):
    data = array("B", b"".join(row.tobytes() + b"\xff" * padding for row in pixels))
    step = len(data) // len(pixels)
    return Image(height=4, width=6, encoding=encoding, step=step, data=data, **fields)


def packed(form, pixels, suffix=".png", before=b"", after=b""):
    data = before + cv2.imencode(suffix, pixels)[1].tobytes() + after
    return CompressedImage(format=form, data=array("B", data))


def rvl(values):
    """One number at a time, as a check on the decoder's array arithmetic."""
    runs = [(bool(known), list(run)) for known, run in groupby(values.ravel().tolist(), bool)]
    numbers, last = [0] if runs[0][0] else [], 0
    for known, run in runs:
        numbers.append(len(run))
        for value in run if known else ():
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
    digits = ""
    for number in numbers + ([] if runs[-1][0] else [0]):
        *low, high = (int(digit) for digit in reversed(f"{number:o}"))
        digits += "".join(f"{digit + 8:x}" for digit in low) + str(high)
    words = [int(digits[k : k + 8].ljust(8, "0"), 16) for k in range(0, len(digits), 8)]
    data = bytes(12) + struct.pack(f"<{len(words) + 2}I", *values.shape[::-1], *words)
    return CompressedImage(format="16UC1; compressedDepth rvl", data=array("B", data))


def test_messages_are_standard_and_survive():
    color, depth, info = sent()
    assert (color.encoding, color.step, bytes(color.data)) == ("rgb8", 18, COLOR.tobytes())
    assert (depth.encoding, depth.step, depth.is_bigendian) == ("16UC1", 12, 0)
    assert np.frombuffer(depth.data, "<u2").tolist() == list(range(0, 2400, 100))
    assert info.p.tolist() == [500, 0, 2.5, 0, 0, 510, 1.5, 0, 0, 0, 1, 0]
    frame = decode(color, depth, info)
    assert frame.stamp == 3.5 and (frame.color == COLOR).all()
    assert frame.depth == pytest.approx(DEPTH, abs=1e-6)
    assert (frame.intrinsics == INTRINSICS).all()


def test_the_messages_of_a_bag_read_the_same():
    store = get_typestore(Stores.ROS2_JAZZY)
    kinds = ("Image", "Image", "CameraInfo")
    parts = zip(map(serialize_message, sent()), kinds, strict=True)
    frame = decode(*(store.deserialize_cdr(data, f"sensor_msgs/msg/{k}") for data, k in parts))
    assert (frame.color == COLOR).all() and frame.depth == pytest.approx(DEPTH, abs=1e-6)


def test_padded_bgr_and_float_depth_with_gaps():
    metres = DEPTH.copy()
    metres[1, :4] = np.nan, np.inf, -np.inf, -1
    color, depth = image(COLOR[..., ::-1], "bgr8", padding=2), image(metres, "32FC1", padding=7)
    frame = decode(color, depth, sent()[2])
    assert (frame.color == COLOR).all()
    assert (frame.depth == np.where(metres == DEPTH, DEPTH, 0)).all()


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("yuv422_yuy2", [[81, 90, 81, 240] * 3] * 4),
        ("yuv422", [[90, 81, 240, 81] * 3] * 4),
        ("nv21", [[81] * 6] * 4 + [[240, 90] * 3] * 2),
        ("bayer_rggb8", [[255, 0] * 3, [0] * 6] * 2),
        ("bgra8", [[0, 0, 255, 255] * 6] * 4),
    ],
)
def test_red_is_red(encoding, rows):
    color = read_color(image(np.array(rows, np.uint8), encoding, padding=2))
    assert color.shape == (4, 6, 3) and color[2, 3] == pytest.approx([255, 0, 0], abs=2)


def test_big_endian_depth_and_a_unit_of_its_own():
    depth = image(np.full((4, 6), 1234, ">u2"), "16UC1", is_bigendian=1)
    assert read_depth(depth) == pytest.approx(1.234)
    assert read_depth(depth, 0.25) == pytest.approx(0.3085)


@pytest.mark.parametrize(
    "message",
    [
        messages.compressed_color(HEAD, ORANGE),
        packed("jpeg", ORANGE[..., ::-1], ".jpg", after=bytes(500)),
        packed("bgra8; png compressed bgr8", ORANGE[..., ::-1]),
        packed("rgb8; png compressed rgb8", ORANGE),
        packed("rgb16; png compressed bgr16", ORANGE[..., ::-1].astype(np.uint16) * 257),
    ],
    ids=lambda message: message.format,
)
def test_compressed_colour(message):
    assert read_color(message)[8, 8] == pytest.approx(ORANGE[0, 0], abs=3)


def test_compressed_depth():
    counts = np.array([[0, 500, 1234]], np.uint16)
    for message in (
        packed("16UC1; compressedDepth png", counts, before=bytes(12)),
        packed("16UC1; compressedDepth", counts, before=bytes(12)),
        packed("16UC1; png compressed ", counts),
        packed(
            "32FC1; compressedDepth png",
            np.array([[0, 19191, 7176]], np.uint16),
            before=struct.pack("<iff", 0, 10100, -1009),
        ),
    ):
        assert read_depth(message)[0] == pytest.approx([0, 0.5, 1.234], abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_rvl_is_lossless(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 2 ** rng.integers(2, 17), (9, 13)) * (rng.random((9, 13)) < seed / 7)
    assert np.rint(read_depth(rvl(counts)) * 1000).tolist() == counts.tolist()


def test_compression_that_loses_the_point_is_refused():
    with pytest.raises(ValueError, match="made 'yuv422_yuy2' grey"):
        read_color(packed("yuv422_yuy2; jpeg compressed mono8", ORANGE[..., 0], ".jpg"))
    with pytest.raises(ValueError, match="use the compressedDepth topic"):
        read_depth(packed("16UC1; jpeg compressed mono8", ORANGE[..., 0], ".jpg"))
    cut = messages.compressed_color(HEAD, np.tile(COLOR, (20, 20, 1)))
    cut.data = cut.data[: len(cut.data) // 2]
    with pytest.raises(ValueError, match="cut short"):
        read_color(cut)


def test_spoilt_messages_raise_nothing_but_value_errors():
    rng = np.random.default_rng(0)
    for _ in range(150):
        color, depth, info = sent()
        color = [color, messages.compressed_color(HEAD, COLOR)][rng.integers(2)]
        packings = (messages.compressed_depth(HEAD, DEPTH, "32FC1"), rvl((DEPTH * 1e3).astype(int)))
        depth = [depth, *packings][rng.integers(3)]
        victim = [color, depth][rng.integers(2)]
        data = np.array(victim.data)[: rng.choice([None, rng.integers(len(victim.data))])]
        data[rng.random(len(data)) < 0.05] = rng.integers(256)
        victim.data = array("B", data)
        with suppress(ValueError):
            frame = decode(color, depth, info)
            assert frame.color.shape == (4, 6, 3) and (frame.depth >= 0).all()


@pytest.mark.parametrize(
    ("index", "field", "value", "complaint"),
    [
        (2, "k", [0.0] * 9, "camera_info: the camera is not calibrated"),
        (2, "k", [np.nan] * 9, "not calibrated"),
        (2, "width", 12, "image_raw is 6x4, but .* describes 12x4"),
        (2, "d", [0.1, 0.0], "cannot undo 'plumb_bob' distortion with 2"),
        (1, "encoding", "rgb8", "not one of 16UC1"),
        (1, "width", 3, "differ in size: align depth"),
        (1, "header", header(3.5, "depth_optical"), "differ in frame: align depth"),
        (0, "encoding", "jpeg", "cannot read a 'jpeg' image"),
        (0, "data", array("B", b"short"), "does not fit its size"),
    ],
)
def test_a_faulty_camera_is_explained(index, field, value, complaint):
    parts = sent()
    setattr(parts[index], field, value)
    with pytest.raises(ValueError, match=complaint):
        decode(*parts)


def test_floats_in_millimetres_are_refused_until_the_profile_says_so():
    color, _, info = sent()
    depth = image(DEPTH * 1000, "32FC1")
    with pytest.raises(ValueError, match=r"set camera\.depth_scale to 0\.001"):
        decode(color, depth, info)
    assert decode(color, depth, info, depth_scale=0.001).depth == pytest.approx(DEPTH)


def test_binning_a_region_and_rectified_topics():
    info = messages.camera_info(HEAD, Lens(640, 480, 600, 600, 319.5, 239.5, (0.1, 0, 0, 0, 0)))
    info.p[0] = 580
    assert read_lens(info, "rgb/image_rect_color") == Lens(640, 480, 580, 600, 319.5, 239.5)
    info.binning_x = info.binning_y = 2
    info.roi.x_offset, info.roi.width, info.roi.height = 120, 400, 480
    assert read_lens(info, "image_raw") == Lens(200, 240, 300, 300, 99.5, 119.5, (0.1, 0, 0, 0, 0))


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", (-0.2, 0.1, 0.002, -0.003, 0.01)),
        ("rational_polynomial", (0.5, -2.7, 0.001, 0, 1.6, 0.4, -2.5, 1.5)),
        ("equidistant", (0.05, -0.02, 0.0, 0.0)),
    ],
)
def test_a_point_is_undistorted_and_scaled_to_where_a_pinhole_sees_it(model, d):
    lens, point = Lens(1280, 720, 900, 905, 650, 350, d), np.array([0.5, -0.3, 1.0])
    if model == "equidistant":
        u, v = cv2.fisheye.distortPoints(point[None, None, :2], lens.matrix, np.array(d)).ravel()
    else:
        u, v = cv2.projectPoints(point, np.zeros(3), np.zeros(3), lens.matrix, np.array(d))[
            0
        ].ravel()
    rows, columns = np.ogrid[:720, :1280]
    spot = np.exp(-((columns - u) ** 2 + (rows - v) ** 2) / 50)
    color = messages.color_image(HEAD, np.uint8(255 * spot)[..., None].repeat(3, axis=2))
    info = messages.camera_info(HEAD, lens)
    info.distortion_model = model
    frame = decode(color, messages.depth_image(HEAD, np.where(spot > 0.1, 1.0, 2.0)), info)
    assert frame.depth.shape == (480, 853) and set(np.unique(frame.depth)) <= {0, 1, 2}
    for weights in (frame.color[..., 0], frame.depth == 1):
        centre = (np.indices(weights.shape) * weights).sum(axis=(1, 2)) / weights.sum()
        assert centre[::-1] == pytest.approx((frame.intrinsics @ point)[:2], abs=0.2)


@pytest.mark.parametrize("focal", [150, 300, 500])
def test_unaligned_depth_is_registered_with_its_shadows(focal):
    """A wall at 1 m, and before it a plate at 0.5 m whose left edge is on the colour axis."""
    lens = Lens(160, 120, 300, 300, 79.5, 59.5)
    own = replace(Lens(400, 300, 1, 1, 199.5, 149.5), fx=focal, fy=focal)
    offset = from_rpy((0.03, 0, 0), (0, 1, 0))
    x, _, z = np.tensordot(offset[:3, :3], own.rays(), 1)
    depth = np.where(0.03 + 0.5 * x / z > 0, 0.5, 1) / z
    head = header(1.0, "depth_optical")
    parts = (
        messages.color_image(HEAD, np.zeros((120, 160, 3), np.uint8)),
        messages.depth_image(head, depth, "32FC1"),
        messages.camera_info(HEAD, lens),
        messages.camera_info(head, own),
    )
    with pytest.raises(ValueError, match=r"set camera\.depth_position"):
        decode(*parts)
    given = decode(*parts, depth_position=(0.03, 0, 0), depth_rpy=(0, 1, 0)).depth
    assert given[:, :68] == pytest.approx(1) and given[:, 82:] == pytest.approx(0.5)
    assert not given[:, 74:77].any()
    tf = {("optical", "depth_optical"): offset}
    assert (decode(*parts, between=lambda *frames: tf[frames]).depth == given).all()


@pytest.mark.parametrize("reliability", ["RELIABLE", "BEST_EFFORT"])
def test_full_size_frames_cross_between_processes(reliability):
    frames = []
    command = [sys.executable, Path(__file__).with_name("camera_driver.py"), reliability]
    with private_domain() as domain, Client(domain=domain) as client:
        CameraSubscription(client.node, CAMERA, frames.append)
        with subprocess.Popen(command, env=os.environ | {"ROS_DOMAIN_ID": str(domain)}) as driver:
            try:
                assert client.spin_until(lambda: len(frames) >= 10, 120)
            finally:
                driver.terminate()
    for frame in frames:
        sent = np.random.default_rng(int(frame.stamp)).integers(256, size=(480, 640, 3), dtype="u1")
        assert (frame.color == sent).all()
        assert np.abs(frame.depth - sent[..., 0] / 100).max() < 1e-6
