import math

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState as JointStateMsg
from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode
from ta_core.instruction import Instruction, Progress, Subgoal, SubgoalState, Target
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Trajectory
from ta_interfaces import msg
from ta_interfaces.action import ExecuteTask
from ta_ros import conversions
from ta_ros.joints import JointMerger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


def test_constants_match_the_enums():
    result = type(ExecuteTask.Result)
    assert {n for n in vars(result) if n.isupper() and n[0] != "_"} == set(ErrorCode.__members__)
    assert all(getattr(ExecuteTask.Result, code.name) == code for code in ErrorCode)
    assert all(getattr(msg.Subgoal, state.name) == state for state in SubgoalState)


def test_a_stamp_that_rounds_up_carries_into_the_seconds():
    assert conversions.from_seconds(Time, 1.9999999999) == Time(sec=2, nanosec=0)


@pytest.mark.parametrize("seed", range(5))
def test_scene_survives(seed):
    rng = np.random.default_rng(seed)
    position, extents, yaw = tuple(rng.normal(size=3)), tuple(rng.random(3)), rng.uniform(-3, 3)
    item = SceneObject(np.int64(7), "mug", "teal", position, extents, yaw, visible=np.False_)
    message = over_the_wire(conversions.scene_to_msg(Scene((item,), 12.34, False), "base"))
    scene = conversions.scene_from_msg(message)
    assert (message.header.frame_id, scene.stamp, scene.arm_clear) == ("base", 12.34, False)
    assert scene[7] == SceneObject(7, "mug", "teal", position, extents, pytest.approx(yaw), False)


def test_progress_survives_with_and_without_targets():
    aimed = Instruction("put it there", "on(#3, #1)", Target((0.5, 0, 0.06)), "push")
    subgoals = (Subgoal(aimed, 3, SubgoalState.DONE), Subgoal(Instruction("a", "b"), 1))
    progress = Progress("stack them", "on(red, blue)", subgoals)
    message = over_the_wire(conversions.progress_to_msg(progress))
    assert conversions.progress_from_msg(message) == progress


def test_trajectory_survives():
    positions, velocities = np.random.default_rng(0).normal(size=(2, 3, 2))
    sent = Trajectory(("a", "b"), np.array([0, 0.01, 1.5]), positions, velocities, start=7.25)
    got = conversions.trajectory_from_msg(over_the_wire(conversions.trajectory_to_msg(sent)))
    assert (got.joints, got.start, got.times.tolist()) == (("a", "b"), 7.25, [0, 0.01, 1.5])
    assert (got.positions == positions).all() and (got.velocities == velocities).all()


def test_trajectory_may_omit_velocities_but_not_positions():
    message = JointTrajectory(joint_names=["a", "b"])
    message.points = [JointTrajectoryPoint(positions=[1.0, 2.0])]
    assert conversions.trajectory_from_msg(message).velocities.tolist() == [[0, 0]]
    message.points = [JointTrajectoryPoint(positions=[1.0])]
    with pytest.raises(ValueError, match="each of 2 joints"):
        conversions.trajectory_from_msg(message)


def test_joint_states_merge_across_publishers_and_nan_does_not_count_as_news():
    profile = load_profile(robot_path("panda"))
    arm, fingers, merger = profile.arm.joints, profile.gripper.joints, JointMerger(profile)

    def add(stamp, names, values):
        head = conversions.header(stamp)
        return merger.add(JointStateMsg(header=head, name=names, position=values))

    assert add(1.0, ["wheel", *reversed(arm)], [9.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0]) is None
    state = add(1.1, fingers, [0.01, 0.02])
    assert state.positions == dict(zip(arm + fingers, [*range(7), 0.01, 0.02], strict=True))
    state = add(2.0, arm, [math.nan, *[0.5] * 6])
    assert (state.stamp, state.positions[arm[0]], state.positions[arm[1]]) == (1.0, 0.0, 0.5)
