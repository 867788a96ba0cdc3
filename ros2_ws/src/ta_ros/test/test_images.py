import os
import subprocess
import sys
from array import array
from pathlib import Path

import numpy as np
import pytest
from sensor_msgs.msg import Image
from ta_bringup.data import robot_path
from ta_core.profile import load_profile
from ta_core.signals import Frame
from ta_ros.camera import CameraSubscription
from ta_ros.frames import Decoder
from ta_ros.images import frame_to_msgs
from ta_tools.client import Client
from ta_tools.processes import private_domain

COLOR = np.random.default_rng(0).integers(256, size=(4, 6, 3), dtype=np.uint8)
DEPTH = np.linspace(0, 2.3, 24, dtype=np.float32).reshape(4, 6)
INTRINSICS = np.array([[500.0, 0, 2.5], [0, 510, 1.5], [0, 0, 1]])
frame_from_msgs = Decoder(load_profile(robot_path("panda")).camera).frame


def messages():
    return frame_to_msgs(Frame(3.5, COLOR, DEPTH, INTRINSICS), "optical")


def image(pixels, encoding, padding=0, **fields):
    data = array("B", b"".join(row.tobytes() + b"\xff" * padding for row in pixels))
    return Image(height=4, width=6, encoding=encoding, step=len(data) // 4, data=data, **fields)


def test_messages_are_standard_and_survive():
    color, depth, info = messages()
    assert (color.encoding, color.step, bytes(color.data)) == ("rgb8", 18, COLOR.tobytes())
    assert (depth.encoding, depth.step, depth.is_bigendian) == ("16UC1", 12, 0)
    assert np.frombuffer(depth.data, "<u2").tolist() == list(range(0, 2400, 100))
    assert info.p.tolist() == [500, 0, 2.5, 0, 0, 510, 1.5, 0, 0, 0, 1, 0]
    frame = frame_from_msgs(color, depth, info)
    assert frame.stamp == 3.5 and (frame.color == COLOR).all()
    assert frame.depth == pytest.approx(DEPTH, abs=1e-6)
    assert (frame.intrinsics == INTRINSICS).all()


def test_padded_bgr_and_float_depth_with_gaps():
    metres = DEPTH.copy()
    metres[1, :2] = np.nan, np.inf
    color, depth = image(COLOR[..., ::-1], "bgr8", padding=2), image(metres, "32FC1", padding=8)
    frame = frame_from_msgs(color, depth, messages()[2])
    assert (frame.color == COLOR).all()
    assert (frame.depth == np.where(np.isfinite(metres), DEPTH, 0)).all()


def test_yuv_colour_and_big_endian_depth():
    red = np.tile(np.array([81, 90, 81, 240], np.uint8), (4, 3))
    depth = image(np.full((4, 6), 1234, ">u2"), "16UC1", is_bigendian=1)
    frame = frame_from_msgs(image(red, "yuv422_yuy2"), depth, messages()[2])
    assert frame.color[2, 3] == pytest.approx([255, 0, 0], abs=2)
    assert frame.depth == pytest.approx(1.234)


@pytest.mark.parametrize(
    ("index", "field", "value", "complaint"),
    [
        (2, "k", [0.0] * 9, "not calibrated"),
        (1, "encoding", "rgb8", "not one of 16UC1"),
        (1, "width", 3, "align depth"),
        (0, "encoding", "jpeg", "cannot read a 'jpeg' image"),
        (0, "data", array("B", b"short"), "does not fit its size"),
    ],
)
def test_a_faulty_camera_is_explained(index, field, value, complaint):
    parts = messages()
    setattr(parts[index], field, value)
    with pytest.raises(ValueError, match=complaint):
        frame_from_msgs(*parts)


@pytest.mark.parametrize("reliability", ["RELIABLE", "BEST_EFFORT"])
def test_full_size_frames_cross_between_processes(reliability):
    frames = []
    command = [sys.executable, Path(__file__).with_name("camera_driver.py"), reliability]
    with private_domain() as domain, Client(domain=domain) as client:
        CameraSubscription(client.node, load_profile(robot_path("panda")).camera, frames.append)
        with subprocess.Popen(command, env=os.environ | {"ROS_DOMAIN_ID": str(domain)}) as driver:
            try:
                assert client.spin_until(lambda: len(frames) >= 10, 120)
            finally:
                driver.terminate()
    for frame in frames:
        sent = np.random.default_rng(int(frame.stamp)).integers(256, size=(480, 640, 3), dtype="u1")
        assert (frame.color == sent).all()
        assert np.abs(frame.depth - sent[..., 0] / 100).max() < 1e-6
