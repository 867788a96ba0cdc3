import re
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core import marker
from ta_core.calibration import calibration_path, with_camera
from ta_core.profile import load_profile
from ta_core.signals import Frame, JointState
from ta_sim.scenes import parse_scene
from ta_sim.simulator import Simulator
from ta_tools import cli
from ta_tools.calibration.printing import PAGE
from ta_tools.calibration.survey import BadFit, Survey
from ta_tools.calibration.trial import calibration_mm, error_at_table, guided_tour, misplaced
from ta_tools.calibration.views import Collector, find_marker
from ta_tools.processes import private_domain

PANDA = load_profile(robot_path("panda"))
TRUTH = misplaced(PANDA, np.random.default_rng(3))


@pytest.fixture(scope="module")
def tour():
    """Three frames in each of 15 poses."""
    with closing(Simulator(TRUTH, parse_scene({"objects": []}))) as sim:
        frames = guided_tour(sim, PANDA, np.random.default_rng(3))
        return [next(frames) for _ in range(45)]


def survey_of(views, profile=PANDA):
    survey = Survey(profile)
    for frame, joints in views:
        survey.add(frame, joints)
    return survey


def nudged(view, joint, radians):
    frame, joints = view
    return frame, JointState(
        joints.stamp, joints.positions | {joint: joints.positions[joint] + radians}
    )


def test_a_fixed_camera_is_found_with_an_honest_uncertainty(tour):
    calibration = survey_of(tour).result()
    error = 1000 * error_at_table(calibration, PANDA, TRUTH)
    assert error < 1.5 and error < 3 * calibration.uncertainty_mm and calibration.residual_mm < 0.6
    assert calibration.depth_correction == pytest.approx(TRUTH.camera.depth_scale, abs=0.002)


def test_a_wrist_camera_is_found():
    wrist = with_camera(PANDA, mount="panda_hand", position=(0.06, 0, 0.03), rpy=(0, 0, 90), fov=58)
    assert calibration_mm(wrist, 1) < 2


def test_one_spoilt_view_is_left_out(tour):
    survey = survey_of([nudged(view, "panda_joint2", 0.03) for view in tour[:3]] + tour[3:])
    assert survey.result().views == len(survey.collector.views) - 1
    assert error_at_table(survey.result(), PANDA, TRUTH) < 0.002


def test_bad_fits_are_refused(tour):
    slipped = tour[:21] + [nudged(view, "panda_joint7", 0.1) for view in tour[21:]]
    short = [(replace(frame, depth=frame.depth / 4), joints) for frame, joints in tour]
    for views, profile, complaint in (
        (tour[:15], PANDA, "it has 5 of 12 views"),
        (slipped, PANDA, "the views disagree by"),
        (tour, with_camera(PANDA, mount="panda_hand"), "the views disagree by"),
        (short, PANDA, "reads 2[456]% of the marker's distance"),
    ):
        with pytest.raises(BadFit, match=complaint):
            survey_of(views, profile).result()


def test_turns_about_one_axis_are_not_enough(tour):
    home = dict(zip(PANDA.arm.joints, PANDA.arm.home, strict=True))
    turned = [
        (frame, JointState(frame.stamp, home | {"panda_joint1": 0.2 * (k // 3) - 1.4}))
        for k, (frame, _) in enumerate(tour)
    ]
    with pytest.raises(BadFit, match="one axis only"):
        survey_of(turned).result()


def test_no_view_is_taken_while_the_arm_or_the_picture_moves(tour):
    collector, joints = Collector(PANDA), tour[0][1]
    for k in range(4):
        assert not collector.add(
            *nudged((replace(tour[0][0], stamp=k), joints), "panda_joint1", k / 50)
        )
    for frame, _ in tour[3:15:3]:
        assert not collector.add(frame, joints)


def test_the_printed_marker_is_true_to_scale(tmp_path):
    for name in ("marker.svg", "marker.PDF"):
        assert cli.main(["calibrate", "--marker", str(tmp_path / name)]) == 0
    box = re.search(rb"/MediaBox \[ ?0 0 (\S+) ([\d.]+)", (tmp_path / "marker.PDF").read_bytes())
    assert [float(points) * 25.4 / 72 for points in box.groups()] == pytest.approx(PAGE)
    svg = ElementTree.parse(tmp_path / "marker.svg").getroot()
    assert svg.get("width") == svg.get("viewBox").split()[2] + "pt"
    outline = max((path.get("d", "") for path in svg.findall(".//{*}path")), key=len)
    cells = np.array(re.findall(r"[\d.]+", outline), float).reshape(-1, 4, 2) * 25.4 / 72
    page = np.full((840, 1116, 3), 255, np.uint8)
    for (left, top), _, (right, bottom), _ in np.rint(4 * cells).astype(int):
        page[top:bottom, left:right] = 0
    metres = np.diag([4000.0, 4000, 1])
    view = find_marker(Frame(0, cv2.blur(page, (3, 3)), np.ones((840, 1116)), metres), np.eye(4))
    assert view.rays - view.rays[0] == pytest.approx(
        (marker.corners() - marker.corners()[0])[:, :2], abs=5e-5
    )


def test_a_failed_run_leaves_the_saved_calibration(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (path := calibration_path(PANDA)).parent.mkdir(parents=True)
    path.write_text("saved")
    with private_domain() as domain:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
        assert cli.main(["calibrate", "--wait", "0.2"]) == 2
    assert cli.main(["calibrate", "--marker", str(path)]) == 2
    first, second = capsys.readouterr().err.splitlines()
    assert "nothing arrives on /robot_description" in first and "not end in .pdf" in second
    assert [file.read_text() for file in path.parent.iterdir()] == ["saved"]
