"""Whole joint states out of the partial ones that drivers publish."""

import math
from collections.abc import Callable

from rclpy.node import Node
from sensor_msgs.msg import JointState as JointStateMsg
from ta_core.profile import Profile
from ta_core.signals import JointState

from ta_ros.conversions import to_seconds
from ta_ros.qos import MatchedSubscription


class JointMerger:
    """Arm and gripper may come from different publishers, in any order, with extra joints."""

    def __init__(self, profile: Profile) -> None:
        self._arm = profile.arm.joints
        self._names = (*profile.arm.joints, *profile.gripper.joints)
        self._positions: dict[str, float] = {}
        self._stamps: dict[str, float] = {}

    def add(self, message: JointStateMsg) -> JointState | None:
        """The state so far, as old as the arm's oldest joint; None until every joint is known."""
        for name, position in zip(message.name, message.position, strict=False):
            if name in self._names and math.isfinite(position):
                self._positions[name] = position
                self._stamps[name] = to_seconds(message.header.stamp)
        if len(self._positions) < len(self._names):
            return None
        stamp = min(self._stamps[name] for name in self._arm)
        return JointState(stamp, {name: self._positions[name] for name in self._names})


def subscribe_to_joints(
    node: Node, profile: Profile, callback: Callable[[JointState], None], depth: int
) -> None:
    merger = JointMerger(profile)

    def merge(message: JointStateMsg) -> None:
        if joints := merger.add(message):
            callback(joints)

    MatchedSubscription(node, JointStateMsg, profile.arm.joint_state_topic, merge, depth)
