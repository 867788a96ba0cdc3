"""The world model's side of the planner's node: `boundary` and `surprise` in, and `imagine`."""

import math
import time
from collections.abc import Callable, Sequence

from rclpy.client import Client
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from ta_core.errors import ErrorCode, TaskError
from ta_core.foresight import Belief, Prospect
from ta_core.instruction import Instruction
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_interfaces.srv import Imagine
from ta_ros.conversions import imagine_request, prospects_from_msg, to_seconds
from ta_ros.qos import QUEUED
from ta_ros.stack_node import StackNode

_LATE = 1.0
"""Seconds of ROS time by which the world model may be behind."""
_PATIENCE = 1.0
"""Wall seconds for which a decision waits for `imagine`."""
_GRUDGE = 5.0
"""Wall seconds for which `/diagnostics` tells of an answer that did not come."""


class WorldLink:
    def __init__(
        self, node: StackNode, notice: Callable[[Belief], None], clock: Callable[[], float]
    ) -> None:
        self._node, self._notice, self._clock = node, notice, clock
        self._heard = self._let_down = -math.inf
        node.create_subscription(msg.Boundary, "boundary", self._on_boundary, QUEUED)
        node.create_subscription(msg.Surprise, "surprise", self._on_surprise, QUEUED)
        # A decision is made inside a callback, so the answer needs a node that is spun apart.
        self._caller = caller = Node(
            f"_{node.get_name()}_imagine",
            namespace=node.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._client: Client = caller.create_client(Imagine, node.resolve_service_name("imagine"))
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(caller)

    def problem(self) -> str:
        """For `/diagnostics`."""
        unanswered = time.monotonic() - self._let_down < _GRUDGE
        fault = self._fault() or ("did not answer `imagine` in time" if unanswered else "")
        return fault and f"the world model {fault}; tasks run without it"

    def imagine(
        self, scene: Scene, instructions: Sequence[Instruction], alternatives: bool = False
    ) -> list[Prospect]:
        """As `ta_core.foresight.Imagination` has it."""
        if not self._fault():
            frame = self._node.profile.frame
            call = self._client.call_async(
                imagine_request(scene, frame, instructions, alternatives)
            )
            self._executor.spin_until_future_complete(call, _PATIENCE)
            if response := call.result():
                return prospects_from_msg(response)
            self._client.remove_pending_request(call)
            self._let_down = time.monotonic()
        raise TaskError(ErrorCode.NO_RESPONSE, self.problem())

    def close(self) -> None:
        self._executor.shutdown()
        self._caller.destroy_node()

    def _fault(self) -> str:
        if self._heard == -math.inf or not self._client.service_is_ready():
            return "is absent"
        behind = self._clock() - self._heard
        return f"is silent, or late by {behind:.0f} s" if behind > _LATE else ""

    def _on_boundary(self, message: msg.Boundary) -> None:
        stamp = to_seconds(message.header.stamp)
        self._notice(Belief(stamp, {}, boundaries=tuple(message.object_ids)))

    def _on_surprise(self, message: msg.Surprise) -> None:
        self._heard = to_seconds(message.header.stamp)
        if message.object_ids:
            self._notice(Belief(self._heard, {}, (), message.nats, tuple(message.object_ids)))
