"""Clients of a driver's actions. Only this module needs control_msgs."""

from collections import deque
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future
from ta_core.profile.driver import Driver
from ta_core.signals import Trajectory
from trajectory_msgs.msg import JointTrajectory


class _Client:
    """Follows one goal at a time. It never cancels: a gripper would let go, and an arm jolt."""

    def __init__(self, node: Node, kind: Any, name: str) -> None:
        self._client: ActionClient = ActionClient(node, kind, name)
        self._name = name
        self._open: Future | None = None
        self._refusal = ""

    @property
    def fault(self) -> str:
        """Why the controller does not do as it is told; empty if it does."""
        if not self._client.server_is_ready():
            return f"Nothing serves the action {self._name}. Start the robot's driver."
        return self._refusal

    def forget(self) -> None:
        """Whatever becomes of the goals so far no longer matters."""
        self._open, self._refusal = None, ""

    def _send(self, goal: Any) -> None:
        self._open = self._client.send_goal_async(goal)
        self._open.add_done_callback(self._on_response)

    def _on_response(self, sent: Future) -> None:
        handle: Any = sent.result()
        if handle.accepted:
            handle.get_result_async().add_done_callback(partial(self._on_result, sent))
        elif sent is self._open:
            self._refusal = (
                f"{self._name} rejected a goal. Check that its controller is active and has not "
                "restarted, and that the robot is not in a protective stop."
            )

    def _on_result(self, sent: Future, result: Future) -> None:
        if sent is self._open:
            self._open = None
            self._ended(result.result())

    def _ended(self, response: Any) -> None:
        raise NotImplementedError


class ArmAction(_Client):
    """Carries the first command of each motion, so that the controller reports on the motion.

    The topic carries the others: they replace the goal's trajectory, and leave the goal open.
    Fifty goals a second would flood the driver's log and its status topic.
    """

    def __init__(self, node: Node, driver: Driver) -> None:
        super().__init__(node, FollowJointTrajectory, driver.arm_action)

    @property
    def pending(self) -> bool:
        """Whether the goal is still on its way, and would replace later commands on arrival."""
        return self._open is not None and not self._open.done()

    def send(self, command: JointTrajectory) -> None:
        self._send(FollowJointTrajectory.Goal(trajectory=command))

    def _ended(self, response: Any) -> None:
        if response.status != GoalStatus.STATUS_SUCCEEDED:
            reason = response.result.error_string.rstrip(".") or "it was cancelled"
            self._refusal = (
                f"The arm's controller gave up the motion: {reason}. "
                "It may have restarted, or the robot may be in a protective stop."
            )


class GripperAction(_Client):
    """Results are ignored: a good grasp comes back as aborted, or stalled, or neither."""

    def __init__(self, node: Node, driver: Driver, force: float) -> None:
        self._kind, self._force = driver.gripper, force
        parallel = driver.gripper == "parallel_gripper_command"
        super().__init__(
            node, ParallelGripperCommand if parallel else GripperCommand, driver.gripper_name
        )
        self._waiting: deque[Any] = deque()

    def send(self, command: Trajectory) -> None:
        """Take the gripper's first joint to the command's last position."""
        position = float(command.positions[-1, 0])
        if self._kind == "parallel_gripper_command":
            goal = ParallelGripperCommand.Goal()
            goal.command.name = [command.joints[0]]
            goal.command.position, goal.command.effort = [position], [self._force]
        else:
            goal = GripperCommand.Goal()
            goal.command.position, goal.command.max_effort = position, self._force
        # Franka's driver does not preempt a goal. It would run both at once.
        if self._kind == "franka" and self._open is not None:
            self._waiting.append(goal)
        else:
            self._send(goal)

    def forget(self) -> None:
        super().forget()
        self._waiting.clear()

    def _ended(self, response: Any) -> None:
        if self._waiting:
            self._send(self._waiting.popleft())
