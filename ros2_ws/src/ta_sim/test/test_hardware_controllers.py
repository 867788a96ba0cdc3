"""The models of the drivers' controllers, against what their sources do."""

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from scipy.interpolate import BPoly
from ta_ros.conversions import from_seconds, header
from ta_sim.hardware.controller import Ending, JointTrajectoryController, Tolerances
from ta_sim.hardware.course import Course
from ta_sim.hardware.gripper import FrankaGripper, GripperController, Result
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

JOINTS, NOW, REST = ("a", "b"), 100.0, np.zeros((2, 2))


def point(time, positions=(1.0, -2.0), **fields):
    due = from_seconds(Duration, time)
    return JointTrajectoryPoint(time_from_start=due, positions=positions, **fields)


def message(*points, joints=JOINTS, stamp=0.0):
    return JointTrajectory(header=header(stamp), joint_names=joints, points=points)


def following(command, state=REST, report=None):
    controller = JointTrajectoryController(JOINTS, REST, Tolerances(0.2, 0.1))
    assert controller.rejection(NOW, command) == ""
    controller.follow(NOW, command, state, report)
    return controller


def after(controller, seconds):
    return controller.run(np.array([seconds]))[0]


def standing(*positions):
    return np.array([positions, np.zeros(len(positions))])


@pytest.mark.parametrize("derivatives", [0, 1, 2])
def test_the_fields_of_the_points_choose_the_spline(derivatives):
    rng = np.random.default_rng(derivatives)
    times, values = np.array([0, 0.3, 1, 1.2]), rng.normal(size=(4, derivatives + 1, 2))
    names = ("positions", "velocities", "accelerations")
    points = [
        point(t, **dict(zip(names, v.tolist(), strict=False)))
        for t, v in zip(times, values, strict=True)
    ]
    course, asked = Course(message(*points), JOINTS, NOW, REST), rng.uniform(0, 1.2, 30)
    assert course.sample(asked) == pytest.approx(BPoly.from_derivatives(times, values)(asked))


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (message(), "empty"),
        (message(point(1, [0.0]), joints=["a"]), "joints"),
        (message(point(1), joints=["a", "c"]), "joints"),
        (message(point(1, velocities=[1e-4, 0.0])), "last velocity"),
        (message(point(1, [0.0])), "one value"),
        (message(point(1, accelerations=[0.0])), "one value"),
        (message(point(1, effort=[0.0, 0.0])), "efforts"),
        (message(point(1), point(1)), "rise"),
        (message(point(1), stamp=NOW - 1.01), "past"),
    ],
)
def test_what_is_rejected(command, reason):
    assert reason in following(message(point(1))).rejection(NOW, command)


@pytest.mark.parametrize("positions", [[np.nan, 0.0], [1e6, 0.0]])
def test_nan_and_wild_positions_pass(positions):
    reached = after(following(message(point(0.001, positions))), 1)
    assert reached == pytest.approx(positions, nan_ok=True)


def test_it_starts_from_the_measured_state_and_joins_an_overdue_trajectory_midway():
    measured = standing(0.5, 0)
    assert after(following(message(point(1)), measured), 0.5) == pytest.approx([0.75, -1])
    overdue = message(point(0, [0.0, 0.0]), point(2), joints=("b", "a"), stamp=NOW - 1)
    assert after(following(overdue, measured), 0) == pytest.approx([-1, 0.5])


def test_a_goal_ends_by_its_tolerances_a_newer_goal_or_a_restart():
    endings = []
    command = message(point(1))

    def report(ending, _):
        endings.append(ending)

    controller = following(command, report=report)
    after(controller, 0.5)
    controller.supervise(standing(0.5, -0.79))
    assert endings == [Ending.PATH_TOLERANCE_VIOLATED]
    assert after(controller, 1) == pytest.approx([0.5, -0.79])

    controller.follow(NOW, command, REST, report)
    controller.follow(NOW, command, REST, report)
    after(controller, 60)
    controller.supervise(standing(1, -1.89))
    assert endings[1:] == [Ending.INVALID_GOAL]
    controller.supervise(standing(1, -1.91))
    assert endings[2:] == [Ending.SUCCESSFUL]

    controller.follow(NOW, command, REST, report)
    controller.switch(False, standing(0.1, 0.2))
    assert endings[3:] == [Ending.INVALID_GOAL]
    assert "not active" in controller.rejection(NOW, command)
    assert after(controller, 1) == pytest.approx([0.1, 0.2])


def test_a_good_grasp_comes_back_stalled_and_goes_on_pressing():
    results, gripper = [], GripperController(("jaw",), standing(0))
    gripper.command(0.8, standing(0), results.append)
    for seconds, expected in ((0.9, []), (0.2, [Result(0.4, stalled=True)])):
        after(gripper, seconds)
        gripper.supervise(standing(0.4))
        assert results == expected
    assert after(gripper, 1) == [0.8]


@pytest.mark.parametrize(("asked", "reached"), [(0.018, True), (0.017, False), (0.0, False)])
def test_frankas_hand_closes_until_contact_and_then_compares_widths(asked, reached):
    results, gripper = [], FrankaGripper(JOINTS, standing(0.04, 0.04), 0.08)
    gripper.command(asked, standing(0.04, 0.04), results.append)
    assert after(gripper, 0.2).tolist() == [0, 0]
    gripper.supervise(standing(0.02, 0.02))
    assert results == [Result(0.04, reached)]
    assert after(gripper, 0.2)[0] == (0 if reached else 0.02)
