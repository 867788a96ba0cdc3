"""`execute_task` and `confirm` in; `follow_instruction`, `instruction` and `progress` out."""

import time
import traceback
from collections.abc import Callable

from rclpy.action import ActionClient
from std_srvs.srv import SetBool
from ta_core.errors import ErrorCode
from ta_core.foresight import Belief
from ta_core.instruction import Instruction, Outcome, Progress
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_interfaces.action import ExecuteTask, FollowInstruction
from ta_ros.action_client import SentGoal
from ta_ros.action_server import SingleGoalServer
from ta_ros.conversions import instruction_to_msg, progress_to_msg
from ta_ros.qos import LATCHED, QUEUED
from ta_ros.stack_node import StackNode
from ta_ros.timers import every

from ta_language_planner.executive import Executive

_PERIOD = 0.1
_AWAY = 1.0
_PATIENCE, _HARDWARE_PATIENCE = 10.0, 2.5
"""Seconds for which the low level, the camera or the clock may be silent. A simulated world slows
down on a busy machine, and a real one does not."""


def patience(node: StackNode) -> float:
    return _HARDWARE_PATIENCE if node.hardware else _PATIENCE


class TaskServer:
    """Carries goals to the executive, and its instructions to the low level."""

    def __init__(
        self,
        node: StackNode,
        new_executive: Callable[[], Executive],
        low_level: ActionClient,
        clock: Callable[[], float],
        on_task: Callable[[], None],
    ) -> None:
        self.scene: Scene | None = None
        self._node, self._low_level, self._clock = node, low_level, clock
        self._new_executive, self._on_task = new_executive, on_task
        self._executive = self._new_executive()
        self._sent: SentGoal | None = None
        self._progress = Progress()
        self._now = self._stalled = self._ticked = 0.0
        self._ticks = every(node, _PERIOD, self._tick, started=False)
        self._instruction_out = node.create_publisher(msg.Instruction, "instruction", QUEUED)
        self._progress_out = node.create_publisher(msg.TaskProgress, "progress", LATCHED)
        node.create_service(SetBool, "confirm", self._on_confirm)
        self._server = SingleGoalServer(
            node, ExecuteTask, "execute_task", self._submit, self._cancel
        )

    def notice(self, belief: Belief) -> None:
        self._executive.notice(belief)
        self.step()

    def step(self) -> None:
        if not self._server.active:
            return
        try:
            self._advance(self._clock())
        except Exception as error:  # A fault in one task must not take the whole stack down.
            self._node.get_logger().error(traceback.format_exc())
            self._fail(ErrorCode.NO_RESPONSE, f"Internal error in the planner: {error!r}")

    def close(self) -> None:
        self._abandon()
        self._server.close(Outcome(ErrorCode.STOPPED, "The planner was shut down."))

    def _tick(self) -> None:
        """While there is a goal. Ticks are counted, so a slow step is no stopped clock."""
        if not self._server.active:
            self._ticks.cancel()
            return
        away, self._ticked = time.monotonic() - self._ticked, time.monotonic()
        if away > _AWAY:
            return  # Views have piled up meanwhile, and must be read before any is missed.
        now = self._clock()
        self._stalled, self._now = self._stalled + _PERIOD if now == self._now else 0.0, now
        if self._stalled > _PATIENCE:
            self._fail(ErrorCode.STALE_SENSOR, "The clock stands still. Check the simulator.")
        self.step()
        # Even when nothing changes, or `ros2 action send_goal` would not pass Ctrl-C on.
        self._report()

    def _advance(self, now: float) -> None:
        executive = self._executive
        if self._sent and (outcome := self._sent.poll()):
            self._sent = None
            executive.finish_instruction(now, outcome)
        if instruction := executive.step(now, self.scene):
            self._send(instruction)
        if self._sent and executive.wants_cancel:
            self._sent.cancel()
        self._publish_progress()
        if result := executive.result:
            self._node.get_logger().info(result.message)
            self._server.finish(result, subgoals=result.subgoals)

    def _submit(self, goal: ExecuteTask.Goal) -> None:
        self._stalled, self._ticked = 0.0, time.monotonic()
        self._ticks.reset()
        self._on_task()
        self._executive.submit(self._clock(), goal.task, goal.dry_run)
        self._publish_progress()
        self.step()  # The task is read while the camera takes its next view.

    def _cancel(self) -> None:
        self._executive.cancel(self._clock())
        if self._sent:
            self._sent.cancel()

    def _on_confirm(self, request: SetBool.Request, _: SetBool.Response) -> SetBool.Response:
        if not (proposal := self._progress.proposal):
            return SetBool.Response(success=False, message="Nothing is waiting for a yes.")
        if request.data:
            self._executive.approve()
        else:
            self._cancel()
        self.step()
        return SetBool.Response(
            success=True, message=f"{'Yes' if request.data else 'No'}: {proposal}."
        )

    def _send(self, instruction: Instruction) -> None:
        message = instruction_to_msg(instruction)
        goal = FollowInstruction.Goal(instruction=message)
        self._sent = SentGoal(
            self._low_level, goal, "The low level", patience(self._node), self.step
        )
        self._instruction_out.publish(message)
        self._node.get_logger().info(f"Subgoal: {instruction.text}")

    def _publish_progress(self) -> None:
        if self._executive.progress != self._progress:
            self._progress = self._executive.progress
            self._progress_out.publish(progress_to_msg(self._progress))
            self._report()

    def _report(self) -> None:
        progress, current = self._progress, self._progress.current
        subgoal = progress.proposal or (current.instruction.text if current else "")
        self._server.feedback(
            goal=progress.goal,
            subgoal=subgoal,
            progress=progress.fraction,
            waiting=bool(progress.proposal),
        )

    def _fail(self, code: ErrorCode, message: str) -> None:
        self._abandon()
        self._server.finish(Outcome(code, message))

    def _abandon(self) -> None:
        if self._sent:
            self._sent.cancel()
        self._sent = None
        self._executive = self._new_executive()
        self._publish_progress()
