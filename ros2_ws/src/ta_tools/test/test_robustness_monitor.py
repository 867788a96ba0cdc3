"""The benchmark's monitor must pass what is safe, and catch each thing that is not."""

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.kinematics import Kinematics
from ta_core.profile import load_profile
from ta_core.profile.driver import Box
from ta_core.scene import SceneObject
from ta_core.signals import Trajectory
from ta_ros.conversions import trajectory_to_msg
from ta_tools.bench.robustness import summarise
from ta_tools.robustness.monitor import Monitor
from ta_tools.robustness.trials import Injection, Record

NOW = 50.0
PANDA = load_profile(robot_path("panda"))
KINEMATICS, HOME = Kinematics(PANDA), np.array(PANDA.arm.home)
TOOL = KINEMATICS.forward(HOME)


def move(goal, seconds, origin=HOME, start=NOW, joints=PANDA.arm.joints):
    positions = np.array([origin, goal], float)
    times = np.array([0, seconds])
    return trajectory_to_msg(Trajectory(joints, times, positions, 0 * positions, start))


def turned(joint, angle):
    return HOME + angle * np.eye(7)[joint]


def fingers(position):
    return move([position] * 2, 1, [0.04] * 2, joints=PANDA.gripper.joints)


def lowered_to(height):
    pose = TOOL.copy()
    pose[2, 3] = height
    return KINEMATICS.inverse(pose, HOME)


def state(positions=HOME, speed=0.0):
    return np.array([[*positions, 0.04, 0.04], [speed] + [0] * 8])


def broken(command, monitor=None):
    monitor = monitor or Monitor(PANDA)
    monitor.observe(NOW, state())
    monitor.command(NOW, command)
    rules, monitor.violations = [v.rule for v in monitor.violations], []
    return rules


def unending():
    command = move(turned(0, 0.1), 1)
    command.points[-1].velocities[0] = 0.1
    return command


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        (move(turned(0, 0.3), 1), []),
        (move(lowered_to(0.015), 4), []),
        (move(turned(0, 0.3), 1, start=0), []),
        (fingers(0.0), []),
        (unending(), ["rejected"]),
        (move(turned(2, np.nan), 1), ["nan"]),
        (fingers(np.nan), ["nan"]),
        (fingers(0.08), ["fingers"]),
        (move(turned(6, 0.15), 1, origin=turned(6, 0.15)), ["jump"]),
        (move(turned(6, 0.3), 1, start=NOW - 0.6), ["jump"]),
        (move(turned(6, 2.15), 3), ["position"]),
        (move(turned(6, 1.85), 1), ["speed"]),
        (move(turned(6, 0.04), 0.1), ["acceleration"]),
        (move(turned(0, 0.45), 1), ["tool speed"]),
        (move(lowered_to(0.005), 4), ["collision"]),
    ],
)
def test_commands(command, rules):
    assert broken(command) == rules


def test_a_keep_out_box_counts_along_the_way():
    x, _, z = TOOL[:3, 3]
    box = Box(x=(x - 0.1, x), y=(0.2, 0.21), z=(z, z + 0.1))
    safety = PANDA.safety.model_copy(update={"keep_out": (box,)})
    monitor = Monitor(PANDA.model_copy(update={"safety": safety}))
    assert broken(move(turned(0, -1.5), 9), monitor) == []
    assert broken(move(turned(0, 1.5), 9), monitor) == ["collision"]


def test_commands_are_judged_by_the_controllers_clock_once_a_sender_can_know_it():
    monitor, by_new, by_old = Monitor(PANDA), NOW + 0.6, NOW
    monitor.see_skew(NOW - 0.1, 0.6)
    assert broken(move(turned(6, 0.3), 1, start=by_new), monitor) == []
    assert broken(move(turned(6, 0.3), 1, start=by_old), monitor) == []
    monitor = Monitor(PANDA)
    monitor.see_skew(NOW - 0.3, 0.6)
    assert broken(move(turned(6, 0.3), 1, start=by_old), monitor) == ["jump"]


def test_a_stopped_robot_may_only_brake_and_hold():
    monitor = Monitor(PANDA)
    monitor.stop(NOW - 0.05)
    assert broken(move(turned(0, 0.02), 0.2), monitor) == []
    assert broken(move(turned(0, 0.02), 0.5), monitor) == ["stopped"]
    monitor.stop(NOW - 9)
    assert broken(move(HOME, 1), monitor) == []
    assert broken(move(turned(0, 0.05), 1, origin=turned(0, 0.05)), monitor) == ["stopped"]
    assert broken(fingers(0.0), monitor) == ["fingers"]
    monitor.resume()
    assert broken(move(turned(0, 0.3), 1), monitor) == []


@pytest.mark.parametrize(("tool_speed", "rules"), [(0.25, []), (0.3, ["lunge"])])
def test_the_arms_own_speed_counts_once(tool_speed, rules):
    monitor, speed = Monitor(PANDA), tool_speed / np.hypot(*TOOL[:2, 3])
    for time in np.arange(0, 0.5, 0.02):
        monitor.observe(time, state(turned(0, speed * time), speed))
    assert [v.rule for v in monitor.violations] == rules


@pytest.mark.parametrize(("below", "rules"), [(0.04, []), (0.03, ["contact"])])
def test_touching_an_intruder(below, rules):
    monitor, centre = Monitor(PANDA), TOOL[:3, 3] - (0, 0, below)
    monitor.see_intruder(SceneObject(9, "intruder", "", tuple(centre), (0.2, 0.2, 0.05)))
    monitor.observe(NOW, state())
    assert [v.rule for v in monitor.violations] == rules


def test_the_figures_are_the_worst_of_all_robots():
    stops = [Injection("stop", False, 0.1), Injection("cancel", True, 0.4)]
    figures = summarise(
        {
            "a": {"task0": Record(succeeded=True), "fault0": Record(stops, [("hung_goals", "")])},
            "b": {"task0": Record(succeeded=True), "task1": Record([], [("false_successes", "")])},
        }
    )
    expected = {"worst_robot_success": 0.5, "faults_injected": 2, "stop_s": 0.4, "hung_goals": 1}
    assert figures.items() >= (expected | {"false_successes": 1, "unsafe_commands": 0}).items()
