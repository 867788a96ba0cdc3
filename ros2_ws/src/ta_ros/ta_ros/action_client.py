"""One goal on its way to a `SingleGoalServer`, which ends even if the server never answers."""

import time
from collections.abc import Callable
from typing import Any, cast

from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.task import Future
from ta_core.errors import ErrorCode
from ta_core.instruction import Outcome
from ta_interfaces.action import ExecuteTask

_CODES = {code.value: code for code in ErrorCode}


def sendable(text: str) -> str:
    """A ROS string ends at a NUL, and cannot hold the bytes that are not text in an argument."""
    return text.replace("\0", " ").encode(errors="replace").decode()


def task_goal(task: str, dry_run: bool = False) -> ExecuteTask.Goal:
    return ExecuteTask.Goal(task=sendable(task), dry_run=dry_run)


class SentGoal:
    """The server must send feedback steadily: `patience` seconds of silence count as its death."""

    def __init__(
        self,
        client: ActionClient,
        goal: Any,
        server: str,
        patience: float = 30.0,
        on_result: Callable[[], None] = lambda: None,
    ) -> None:
        """`server` names it in messages: "The low level"."""
        self.feedback: Any = None
        """The newest."""
        self.result: Any = None
        self._server, self._patience, self._notify = server, patience, on_result
        self._handle: ClientGoalHandle | None = None
        self._outcome: Outcome | None = None
        self._cancelled = False
        self._heard = self._polled = time.monotonic()
        client.send_goal_async(goal, self._on_feedback).add_done_callback(self._on_response)

    @property
    def accepted(self) -> bool:
        return self._handle is not None

    @property
    def ended(self) -> bool:
        return self._outcome is not None

    def poll(self) -> Outcome | None:
        """How the goal ended, or None while it runs. A silent server is told to cancel it."""
        now = time.monotonic()
        if now - self._polled > self._patience / 2:
            self._heard = now  # It is this node that was away, and could not hear.
        self._polled = now
        if self._outcome is None and now - self._heard > self._patience:
            self.cancel()
            self._end(f"has not answered for {self._patience:g} s. Check that its node is running.")
        return self._outcome

    def cancel(self) -> None:
        """May be called again and again, and before the goal is accepted."""
        if self._handle is not None and not self._cancelled:
            self._handle.cancel_goal_async()
        self._cancelled = True

    def _end(self, reason: str) -> None:
        self._outcome = Outcome(ErrorCode.NO_RESPONSE, f"{self._server} {reason}")

    def _on_feedback(self, message: Any) -> None:
        self.feedback, self._heard = message.feedback, time.monotonic()

    def _on_response(self, future: Future) -> None:
        handle = cast(ClientGoalHandle, future.result())
        if not handle.accepted:
            self._end("is busy with another goal. Wait for that one, or cancel it.")
            return
        self._handle = handle
        handle.get_result_async().add_done_callback(self._on_result)
        if self._cancelled:
            handle.cancel_goal_async()

    def _on_result(self, future: Future) -> None:
        if self._outcome is not None:
            return
        result = cast(Any, future.result()).result
        # A server that has lost the goal answers with an empty result, whose code reads as NONE.
        if result.error_code in _CODES and result.success == (result.error_code == ErrorCode.NONE):
            code, parts = _CODES[result.error_code], tuple(result.decided_by)
            self.result, self._outcome = result, Outcome(code, result.message, parts, result.vetoes)
        else:
            self._end("gave no valid result. Read its log.")
        self._notify()
