"""The clients of a driver's actions, against servers that answer as they are told."""

import time

import numpy as np
import pytest
import rclpy
from rclpy.action import ActionServer, GoalResponse
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future
from ta_core.profile.driver import Driver
from ta_core.signals import Trajectory
from trajectory_msgs.msg import JointTrajectory

kinds = pytest.importorskip("control_msgs.action", reason="ROS 2's wheels have no control_msgs")
actions = pytest.importorskip("ta_low_level.driver.actions")


class Wire:
    def __init__(self, context):
        self.node = rclpy.create_node("wire", namespace=f"t{time.monotonic_ns()}", context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        self.goals, self.answer = [], GoalResponse.ACCEPT

    def serve(self, kind, client):
        async def execute(goal):
            self.goals.append((goal, result := Future(executor=self.executor)))
            return await result

        assert "Nothing serves the action command" in client.fault
        ActionServer(self.node, kind, "command", execute, goal_callback=lambda _: self.answer)
        self.spin_until(lambda: not client.fault)

    def abort(self, result):
        goal, future = self.goals[-1]
        goal.abort()
        future.set_result(result)

    def spin_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            self.executor.spin_once(0.01)


@pytest.fixture
def wire():
    context = rclpy.Context()
    context.init()
    wire = Wire(context)
    yield wire
    wire.node.destroy_node()
    context.shutdown()


def to(position):
    return Trajectory(("jaw",), np.zeros(1), np.array([[position]]), np.zeros((1, 1)))


@pytest.mark.parametrize("gripper", ["gripper_command", "parallel_gripper_command", "franka"])
def test_a_gripper_gets_its_goals_in_order_and_an_abort_is_no_fault(wire, gripper):
    parallel = gripper == "parallel_gripper_command"
    kind = kinds.ParallelGripperCommand if parallel else kinds.GripperCommand
    client = actions.GripperAction(wire.node, Driver(gripper=gripper, gripper_name="command"), 20.0)
    wire.serve(kind, client)
    client.send(to(0.0))
    wire.spin_until(lambda: wire.goals)
    client.send(to(0.03))
    if gripper == "franka":
        for _ in range(20):
            wire.executor.spin_once(0.005)
        assert len(wire.goals) == 1
    wire.abort(kind.Result(stalled=True))
    wire.spin_until(lambda: len(wire.goals) == 2)
    command = wire.goals[1][0].request.command
    sent = (
        [*command.position, *command.effort] if parallel else [command.position, command.max_effort]
    )
    assert sent == [0.03, 20.0] and not client.fault


def test_the_arms_goal_says_why_it_ended(wire):
    kind, client = (
        kinds.FollowJointTrajectory,
        actions.ArmAction(wire.node, Driver(arm_action="command")),
    )
    wire.serve(kind, client)
    client.send(JointTrajectory())
    assert client.pending
    wire.spin_until(lambda: wire.goals and not client.pending)
    wire.abort(kind.Result(error_string="Aborted due to path tolerance violation"))
    wire.spin_until(lambda: client.fault)
    assert "path tolerance violation" in client.fault
    client.forget()
    wire.answer = GoalResponse.REJECT
    assert not client.fault
    client.send(JointTrajectory())
    wire.spin_until(lambda: client.fault)
    assert "rejected a goal" in client.fault
