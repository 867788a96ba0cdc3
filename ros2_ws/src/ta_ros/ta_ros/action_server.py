"""An action server for a component that is stepped, and does one thing at a time."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.task import Future
from ta_core.instruction import Outcome

_FLOOD = 200
"""Requests that may wait. One that is pushed out of the queue gets no answer at all."""
_RESULTS_KEPT = 10
"""Seconds. Jazzy's default is 900, in which goals pile up."""


class SingleGoalServer:
    """Rejects a goal while another runs. Nothing blocks, so cancel requests are never starved.

    The action's result has the fields of an `Outcome`, and `success`.
    """

    def __init__(
        self,
        node: Node,
        action: Any,
        name: str,
        start: Callable[[Any], None],
        cancel: Callable[[], None],
    ) -> None:
        self._node, self._action, self._start, self._cancel = node, action, start, cancel
        self._goal: ServerGoalHandle | None = None
        self._result: Future = Future()
        self._closed = False
        ActionServer(
            node,
            action,
            name,
            self._await_result,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            goal_service_qos_profile=QoSProfile(depth=_FLOOD),
            result_timeout=_RESULTS_KEPT,
        )

    @property
    def active(self) -> bool:
        return self._goal is not None

    def feedback(self, **fields: Any) -> None:
        if self._goal is not None:
            self._goal.publish_feedback(self._action.Feedback(**fields))

    def finish(self, outcome: Outcome, **fields: Any) -> None:
        """End the running goal, if there is one. `fields` are the rest of the result."""
        goal, self._goal = self._goal, None
        if goal is None:
            return
        if outcome.success:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        self._result.set_result(
            self._action.Result(
                success=outcome.success,
                error_code=int(outcome.code),
                message=outcome.message,
                decided_by=outcome.decided_by,
                vetoes=outcome.vetoes,
                **fields,
            )
        )

    def close(self, outcome: Outcome) -> None:
        """End the running goal, so that its client does not wait for ever, and take no other."""
        self._closed = True
        self.finish(outcome)

    def _on_goal(self, _: Any) -> GoalResponse:
        if self.active:
            self._node.get_logger().warning(
                "Rejected a goal, since another is running.", throttle_duration_sec=1
            )
        return GoalResponse.REJECT if self.active or self._closed else GoalResponse.ACCEPT

    def _on_accepted(self, goal: ServerGoalHandle) -> None:
        self._goal, self._result = goal, Future(executor=self._node.executor)
        goal.execute()
        self._start(goal.request)

    def _on_cancel(self, goal: ServerGoalHandle) -> CancelResponse:
        if goal is not self._goal:
            return CancelResponse.REJECT
        self._cancel()
        return CancelResponse.ACCEPT

    async def _await_result(self, _: ServerGoalHandle) -> Any:
        return await self._result
