import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation
from ta_bringup.data import robot_path
from ta_core.calibration import (
    Calibration,
    NotCalibrated,
    calibrated,
    calibration_path,
    other_camera,
    save_calibration,
    with_camera,
)
from ta_core.documents import DocumentError, validate
from ta_core.mount import CameraMount
from ta_core.poses import from_rpy, pose_matrix, to_rpy
from ta_core.profile import Camera, load_profile
from ta_core.profile.arm import Table

PANDA = load_profile(robot_path("panda"))
SAVED = {
    "version": 1,
    "parent_frame": "panda_link0",
    "camera_frame": "camera_color_optical_frame",
    "position": [1.0, 0.02, 0.85],
    "rpy": [-145.0, 1.0, 88.0],
    "fov": 42.5,
    "depth_correction": 1.01,
    "residual_mm": 0.4,
    "uncertainty_mm": 0.6,
    "views": 14,
}


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    calibration_path(PANDA).parent.mkdir(parents=True)
    return calibration_path(PANDA)


def test_the_profiles_own_pose_is_used_only_by_choice():
    with pytest.raises(NotCalibrated, match="ta calibrate"):
        calibrated(PANDA)
    assert calibrated(PANDA, "profile").camera.position == PANDA.camera.position
    assert calibrated(with_camera(PANDA, pose_from="tf")).camera.pose_from == "tf"
    with pytest.raises(DocumentError, match=r"absent\.yaml: cannot be read"):
        calibrated(PANDA, "absent.yaml")


def test_a_saved_calibration_is_used_and_the_one_before_is_kept(path):
    path.write_text("earlier")
    save_calibration(Calibration(**SAVED), path)
    profile = calibrated(PANDA)
    assert profile.camera.pose == pytest.approx(from_rpy(SAVED["position"], SAVED["rpy"]))
    assert profile.camera.depth_scale == 1.01
    assert path.with_name("panda.yaml.previous").read_text() == "earlier"
    assert not other_camera(profile, 42.6) and "this camera's is 58.0" in other_camera(profile, 58)


def test_it_outlives_a_change_to_the_table(path):
    path.write_text(yaml.safe_dump(SAVED))
    lower = PANDA.model_copy(update={"table": Table(height=-0.1)})
    assert calibrated(lower).camera.position == pytest.approx((1.0, 0.02, 0.95))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_one_saved_on_windows_reads_the_same(path, encoding):
    path.write_bytes(yaml.safe_dump(SAVED).replace("\n", "\r\n").encode(encoding))
    assert calibrated(PANDA).camera.position == pytest.approx(SAVED["position"])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("version", 2),
        ("parent_frame", "panda_hand"),
        ("camera_frame", "camera_link"),
        ("position", [1000, 20, 850]),
        ("position", [100, 2, 85]),
        ("position", [1.0, 0.02, -0.85]),
        ("position", [1.0, float("nan"), 0.85]),
        ("position", [1.0, 0.02]),
        ("rpy", np.radians(SAVED["rpy"]).tolist()),
        ("fov", 0.74),
        ("depth_correction", 1000),
        ("postion", [1, 0, 1]),
    ],
)
def test_a_wrong_field_is_named(path, field, value):
    path.write_text(yaml.safe_dump(SAVED | {field: value}))
    with pytest.raises(DocumentError, match=rf"panda\.yaml: {field}") as caught:
        calibrated(PANDA)
    assert not isinstance(caught.value, NotCalibrated) and "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"position": [1030, 0, 900]}, "position: .* in metres"),
        ({"depth_info_topic": "info", "depth_position": [15, 0, 0]}, "depth_position: .* metres"),
        ({"depth_position": [0.015, 0, 0]}, "needs depth_info_topic"),
        ({"color_topic": "camera/color image"}, "color_topic: "),
        ({"fov": 0.66}, "fov: "),
        ({"latency": 60}, "latency: "),
    ],
)
def test_a_wrong_camera_section_is_named(changes, complaint):
    with pytest.raises(DocumentError, match=complaint):
        validate(Camera, PANDA.camera.model_dump() | changes)


def test_a_mount_must_be_a_link():
    with pytest.raises(DocumentError, match=r"camera\.mount: the robot has no link 'wrist'"):
        CameraMount(with_camera(PANDA, mount="wrist"))


def test_angles_come_back_at_any_pitch():
    locked = Rotation.from_euler("xyz", [(30, 90, 10), (-100, -90, 45)], degrees=True)
    for turn in (*Rotation.random(50, np.random.default_rng(0)), *locked):
        pose = pose_matrix((1, 2, 3), turn)
        assert from_rpy((1, 2, 3), to_rpy(pose)) == pytest.approx(pose, abs=1e-9)
