"""Joint states from drivers with clocks of their own, at any rate."""

import math
import time

import numpy as np
import pytest
import rclpy
from sensor_msgs.msg import JointState
from ta_bringup.data import robot_path
from ta_core.profile import load_profile
from ta_ros.conversions import header
from ta_ros.joints import JointInbox, JointMerger, Skew

PROFILE = load_profile(robot_path("panda"))
ARM, FINGERS = PROFILE.arm.joints, PROFILE.gripper.joints


def state(stamp, names, value):
    return JointState(header=header(stamp), name=names, position=[value] * len(names))


def feed(skew, start, seconds, ahead, rng):
    for now in np.arange(start, start + seconds, 0.01):
        skew.add(now + ahead, now + rng.uniform(0.001, 0.03))


@pytest.mark.parametrize("ahead", [0.0, 0.01, -0.15, 3600.0])
def test_skew_is_found_through_jitter_and_follows_a_jump_at_once(ahead):
    skew, rng = Skew(), np.random.default_rng(0)
    feed(skew, 100, 2, ahead, rng)
    assert skew.seconds == pytest.approx(ahead, abs=0.002)
    for start, jump in ((102, -5), (102.01, 0)):
        feed(skew, start, 0.005, ahead + jump, rng)
        assert skew.seconds == pytest.approx(ahead + jump, abs=0.031)


def test_a_backlog_is_not_taken_for_skew():
    skew = Skew()
    feed(skew, 100, 3, 0, np.random.default_rng(0))
    for stamp in np.arange(103, 110, 0.01):
        skew.add(stamp, 120.0)
    assert skew.seconds == pytest.approx(0, abs=0.002)


def test_each_publisher_has_its_own_clock_and_its_faults_are_named():
    merger = JointMerger(PROFILE)
    merger.add(state(0, FINGERS, 0.01), received=50.0)
    assert merger.add(state(7.0, ARM, 0.1), received=50.0).stamp == 50.0
    assert merger.skew == -43.0 and not merger.fault(50.2)
    merger.add(state(7.6, ARM, 0.1), received=50.6)
    assert "No joint state has arrived for panda_finger_joint1" in merger.fault(50.6)
    merger.add(state(0, FINGERS, 0.01), received=50.6)
    merger.add(state(7.62, ARM[2:3], math.nan), received=50.62)
    assert not merger.fault(50.62)
    assert merger.fault(50.75) == "The position of panda_joint3 is not a number"


def test_a_flood_from_the_arm_is_thinned_and_does_not_crowd_out_the_gripper():
    driver = PROFILE.driver.model_copy(update={"joint_state_topics": ("flooded_joints",)})
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node("joints", namespace=f"test_{time.monotonic_ns()}", context=context)
    try:
        inbox = JointInbox(node, PROFILE.model_copy(update={"driver": driver}), hardware=True)
        arm, hand = (node.create_publisher(JointState, "flooded_joints", 400) for _ in range(2))
        states, deadline = [], time.monotonic() + 30
        while not (arm.get_subscription_count() and hand.get_subscription_count()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        hand.publish(state(1.0, FINGERS, 0.02))
        for message in [state(1 + k / 1000, ARM, k / 300) for k in range(301)]:
            arm.publish(message)
        while not (states and states[-1].positions[ARM[0]] == 1):
            assert time.monotonic() < deadline
            states += inbox.take()
        assert len(states) < 300 and states[-1].positions[FINGERS[0]] == 0.02
        assert states[-1].stamp == pytest.approx(time.time(), abs=30)
    finally:
        node.destroy_node()
        context.shutdown()
