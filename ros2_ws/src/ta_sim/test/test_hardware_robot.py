"""The robot of the hardware mode, in MuJoCo, with time handed to it."""

from functools import partial

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from ta_bringup.data import robot_path
from ta_core.kinematics import Kinematics
from ta_core.profile import load_profile
from ta_core.profile.driver import driver_of
from ta_ros.conversions import from_seconds
from ta_sim.hardware.cell import INTRUDER, Cell
from ta_sim.hardware.controller import Ending
from ta_sim.hardware.flaws import as_built
from ta_sim.hardware.robot import Robot
from ta_sim.scenes import random_scene
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

START = 1000.0


def build(name):
    profile, rng = load_profile(robot_path(name)), np.random.default_rng(0)
    cell = Cell(profile, random_scene(rng, profile.workspace, 3))
    return Robot(cell, driver_of(profile, hardware=True), START, rng)


def turn(robot, angle=0.2):
    """The first joint, steadily, in a second."""
    goal = robot.state_of(robot.arm)[0]
    goal[0] += angle
    point = JointTrajectoryPoint(positions=goal, time_from_start=from_seconds(Duration, 1))
    message = JointTrajectory(joint_names=robot.arm.joints, points=[point])
    robot.deliver(robot.time, partial(robot.follow, robot.arm, message))


def turned_after(robot, seconds):
    for until in robot.time + np.arange(0.01, seconds + 0.005, 0.01):
        robot.advance(until)
    return robot.cell.state()[0, 0] - robot.cell.profile.arm.home[0]


@pytest.mark.parametrize("name", ["panda", "ur5", "so101"])
def test_the_arm_trails_its_command_by_the_drivers_lag_and_play(name):
    robot = build(name)
    driver = robot.driver
    turn(robot)
    behind = 0.1 - turned_after(robot, 0.5)
    assert (
        0.2 * driver.servo_lag
        < behind
        < 0.2 * (driver.servo_lag + driver.latency) + driver.backlash
    )
    assert turned_after(robot, 1) == pytest.approx(0.2, abs=driver.backlash)


@pytest.mark.parametrize(
    ("kind", "meanwhile", "in_the_end"),
    [
        ("pause", 0.115, 0.2),
        ("slowdown", 0.145, 0.2),
        ("protective_stop", 0.09, 0.09),
        ("controller_restart", 0.09, 0.09),
        ("blocked", 0.09, 0.2),
    ],
)
def test_faults_of_the_arm(kind, meanwhile, in_the_end):
    robot = build("ur5")
    turn(robot)
    turned_after(robot, 0.5)
    robot.inject(kind, 0.5)
    assert turned_after(robot, 0.5) == pytest.approx(meanwhile, abs=0.01)
    assert turned_after(robot, 1) == pytest.approx(in_the_end, abs=0.01)


@pytest.mark.parametrize("angle", [np.nan, 2.8])
def test_a_command_that_it_cannot_follow_stops_the_robot(angle):
    robot = build("panda")
    turn(robot, angle)
    assert abs(turned_after(robot, 0.5)) < 0.2
    assert not robot.running


def test_faults_on_the_table():
    robot = build("panda")
    robot.inject("take_away", 0, "o1")
    robot.inject("intruder", 0.3, "o0")
    turned_after(robot, 0.2)
    first, second, _, forearm = robot.cell.truth()
    assert second.top < 0 < first.top < forearm.bottom and forearm.label == INTRUDER
    turned_after(robot, 0.2)
    assert len(robot.cell.truth().objects) == 3


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        (("fire", 1), "is not one of silent_camera"),
        (("blocked", np.nan), "seconds"),
        (("pause", 1), "no speed scaling"),
        (("slip", 1), "carries nothing"),
        (("take_away", 1, "o9"), "has: o0, o1, o2"),
    ],
)
def test_a_fault_that_would_have_no_effect_is_refused(asked, reason):
    with pytest.raises(ValueError, match=reason):
        build("panda").inject(*asked)


def test_the_robot_as_built_is_a_little_off_its_profile():
    nominal = load_profile(robot_path("panda"))
    built, home = as_built(nominal), np.array(nominal.arm.home)
    tool = Kinematics(built).forward(home) - Kinematics(nominal).forward(home)
    assert 0.0002 < np.linalg.norm(tool[:3, 3]) < 0.003
    assert np.linalg.norm((built.camera.pose - nominal.camera.pose)[:3, 3]) == pytest.approx(0.001)


def test_a_goal_that_is_on_its_way_during_a_reset_gets_its_result():
    robot, endings = build("panda"), []
    goal = robot.state_of(robot.arm)[0] + 0.1
    point = JointTrajectoryPoint(positions=goal, time_from_start=from_seconds(Duration, 1))
    message = JointTrajectory(joint_names=robot.arm.joints, points=[point])
    robot.deliver(START, partial(robot.follow, robot.arm, message, lambda e, _: endings.append(e)))
    robot.start_afresh(START)
    assert turned_after(robot, 0.3) == pytest.approx(0, abs=1e-3)
    assert endings == [Ending.INVALID_GOAL]
