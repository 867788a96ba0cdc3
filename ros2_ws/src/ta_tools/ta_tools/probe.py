"""Watches a simulated stack from outside, for scoring: the truth, the joints and the clock."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sensor_msgs.msg import JointState as JointStateMsg
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_interfaces.srv import ResetSim
from ta_ros.conversions import scene_from_msg, to_seconds
from ta_ros.qos import NEWEST

from ta_tools.client import Client

PATIENCE = 120.0
"""Wall seconds after which any wait counts as a hang."""


class Probe:
    def __init__(self, client: Client, profile: Profile) -> None:
        self.truth = Scene(())
        self.joints: tuple[float, ...] = ()
        self.time = 0.0
        """Simulated seconds."""
        self._client = client
        topic = profile.arm.joint_state_topic
        client.node.create_subscription(JointStateMsg, topic, self._on_joints, NEWEST)
        client.node.create_subscription(msg.Scene, "sim/truth", self._on_truth, NEWEST)

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        if not self._client.spin_until(condition, PATIENCE):
            raise TimeoutError(f"waited {PATIENCE:g} s for {what}")

    def let_pass(self, seconds: float) -> None:
        """Wait for simulated time, and for the truth at the end of it."""
        self.wait_for(lambda: self.joints, "joint states")
        end = self.time + seconds
        self.wait_for(lambda: self.truth.stamp >= end, "the simulator's clock")

    def call(self, kind: Any, name: str, /, **fields: Any) -> Any:
        return self._client.call(kind, name, PATIENCE, **fields)

    def reset(self, scene: Path | None = None, seed: int = 0) -> None:
        """Returns once perception has had time to see the new world."""
        response = self.call(ResetSim, "sim/reset", scene=str(scene or ""), seed=seed)
        if not response.success:
            raise ValueError(response.message)
        self.let_pass(2.0)

    def distance_from(self, joints: tuple[float, ...]) -> float:
        """How far the joint that has moved most is from its value in `joints`."""
        return max(abs(a - b) for a, b in zip(self.joints, joints, strict=True))

    def _on_joints(self, message: JointStateMsg) -> None:
        self.joints, self.time = tuple(message.position), to_seconds(message.header.stamp)

    def _on_truth(self, message: msg.Scene) -> None:
        self.truth = scene_from_msg(message)
