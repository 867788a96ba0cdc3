"""Joint states as drivers publish them: shuffled, in parts, at several rates."""

import math

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import JointState
from ta_ros.conversions import header
from ta_ros.qos import QUEUED

from ta_sim.hardware.robot import Robot

_FRANKA_GRIPPER_RATE, _GRIPPER_RATE = 15.0, 50.0


class Cadence:
    """Keeps to a rate on average, although it is asked at another."""

    def __init__(self, rate: float) -> None:
        self._period, self._due = 1 / rate, -math.inf

    def is_due(self, now: float) -> bool:
        if due := now >= self._due:
            self._due = max(self._due + self._period, now)
        return due


class JointPublishers:
    def __init__(self, node: Node, robot: Robot, rng: np.random.Generator) -> None:
        self._robot, self._rng = robot, rng
        driver, count = robot.driver, len(robot.cell.profile.arm.joints)
        topics, indices = driver.joint_state_topics, np.arange(len(robot.cell.joints))
        parts = [(topics[0], driver.joint_state_rate, indices[: len(robot.arm.joints)])]
        if robot.gripper:
            rate = _FRANKA_GRIPPER_RATE if driver.gripper == "franka" else _GRIPPER_RATE
            parts.append((topics[-1], rate, indices[count:]))
        self._parts = [
            (node.create_publisher(JointState, topic, QUEUED), Cadence(rate), rng.permutation(part))
            for topic, rate, part in parts
        ]
        self._state, self._count = robot.cell.state(), count

    def publish(self) -> None:
        robot, faults = self._robot, self._robot.faults
        if "silent_joints" in faults:
            return
        if "frozen_joints" not in faults:
            self._state = robot.cell.state()
        if "nan_joints" in faults:
            self._state[0, self._count // 2] = np.nan
        for publisher, cadence, order in self._parts:
            if cadence.is_due(robot.time):
                positions, velocities = self._state[:, order].tolist()
                publisher.publish(
                    JointState(
                        header=header(robot.clock),
                        name=[robot.cell.joints[k] for k in order],
                        position=positions,
                        velocity=velocities if order.min() < self._count else [],
                        effort=[math.nan] * len(order),
                    )
                )
