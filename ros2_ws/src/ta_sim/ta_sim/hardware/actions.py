"""The controllers' actions. Only this module needs control_msgs."""

from collections.abc import Callable
from typing import Any

from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ta_sim.hardware.controller import Ending
from ta_sim.hardware.gripper import GripperController, Result
from ta_sim.hardware.robot import Robot

Echo = Callable[[JointTrajectory], None]
"""Shows a goal to a monitor, which cannot listen in on an action."""

_KEEP_RESULTS = 10


class _Server:
    """Takes every goal that `_accepts` lets by. It is for the controller to end the one before."""

    def __init__(self, node: Node, action: Any, name: str, robot: Robot, echo: Echo) -> None:
        self._node, self._action, self._robot, self._echo = node, action, robot, echo
        self._results: dict[bytes, Future] = {}
        self._newest: ServerGoalHandle | None = None
        ActionServer(
            node,
            action,
            name,
            self._await_result,
            goal_callback=lambda g: (
                GoalResponse.ACCEPT if self._accepts(g) else GoalResponse.REJECT
            ),
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            result_timeout=_KEEP_RESULTS,
        )

    def _accepts(self, request: Any) -> bool:
        raise NotImplementedError

    def _start(self, goal: ServerGoalHandle) -> None:
        raise NotImplementedError

    def _hold(self) -> None:
        raise NotImplementedError

    def _finish(self, goal: ServerGoalHandle, success: bool, result: Any) -> None:
        if not goal.is_active:
            return
        if success:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        self._results[bytes(goal.goal_id.uuid)].set_result(result)

    def _later(self, act: Callable[[], None]) -> None:
        self._robot.deliver(self._node.get_clock().now().nanoseconds / 1e9, act)

    def _on_accepted(self, goal: ServerGoalHandle) -> None:
        self._newest = goal
        self._results[bytes(goal.goal_id.uuid)] = Future(executor=self._node.executor)
        goal.execute()
        self._later(lambda: self._start(goal))

    def _on_cancel(self, goal: ServerGoalHandle) -> CancelResponse:
        def cancel() -> None:
            if goal.is_active:
                self._hold()
                self._finish(goal, False, self._action.Result())

        if goal is self._newest:
            self._later(cancel)
        return CancelResponse.ACCEPT

    async def _await_result(self, goal: ServerGoalHandle) -> Any:
        key = bytes(goal.goal_id.uuid)
        result = await self._results[key]
        del self._results[key]
        return result


class ArmServer(_Server):
    def __init__(self, node: Node, robot: Robot, echo: Echo) -> None:
        super().__init__(node, FollowJointTrajectory, robot.driver.arm_action, robot, echo)

    def _accepts(self, request: Any) -> bool:
        self._echo(request.trajectory)
        if fault := self._robot.arm.rejection(self._robot.clock, request.trajectory):
            self._node.get_logger().warning(f"Rejected a goal: {fault}.", throttle_duration_sec=1)
        return not fault

    def _start(self, goal: ServerGoalHandle) -> None:
        def report(ending: Ending, reason: str) -> None:
            result = FollowJointTrajectory.Result(error_code=int(ending), error_string=reason)
            self._finish(goal, ending == Ending.SUCCESSFUL, result)

        if fault := self._robot.follow(self._robot.arm, goal.request.trajectory, report):
            report(Ending.INVALID_GOAL, fault)

    def _hold(self) -> None:
        self._robot.arm.cancel(self._robot.state_of(self._robot.arm))


class GripperServer(_Server):
    def __init__(self, node: Node, robot: Robot, gripper: GripperController, echo: Echo) -> None:
        self._gripper = gripper
        self._parallel = robot.driver.gripper == "parallel_gripper_command"
        action = ParallelGripperCommand if self._parallel else GripperCommand
        super().__init__(node, action, robot.driver.gripper_name, robot, echo)

    def _positions(self, request: Any) -> list[float]:
        return list(request.command.position) if self._parallel else [request.command.position]

    def _accepts(self, request: Any) -> bool:
        joints, positions = list(self._gripper.joints), self._positions(request)
        point = JointTrajectoryPoint(positions=positions * len(joints))
        self._echo(JointTrajectory(joint_names=joints, points=[point]))
        return len(positions) == 1

    def _start(self, goal: ServerGoalHandle) -> None:
        def report(end: Result) -> None:
            result = self._action.Result(reached_goal=end.reached_goal, stalled=end.stalled)
            if self._parallel:
                result.state = JointState(position=[end.position], effort=[0.0])
            else:
                result.position = end.position
            self._finish(goal, end.reached_goal, result)

        state = self._robot.state_of(self._gripper)
        self._gripper.command(self._positions(goal.request)[0], state, report)

    def _hold(self) -> None:
        self._gripper.cancel(self._robot.state_of(self._gripper))
