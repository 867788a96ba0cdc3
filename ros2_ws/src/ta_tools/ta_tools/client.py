"""Talks to running nodes, as `ros2 action send_goal` does."""

import os
import time
from collections.abc import Callable
from typing import Self

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from ta_bringup.arguments import discovery_environment
from ta_interfaces.action import ExecuteTask
from ta_ros.action_client import SentGoal

_POLL = 0.05
_PATIENCE = 30.0


class Client:
    """A context with one node of its own."""

    def __init__(
        self,
        namespace: str = "/",
        domain: int | None = None,
        discovery: str = "localhost",
        watch: Callable[[], None] = lambda: None,
    ) -> None:
        """`watch` is called throughout every wait, and may raise to end it."""
        os.environ.update(discovery_environment(discovery))
        self._watch, self._context = watch, rclpy.Context()
        rclpy.init(
            args=[],
            context=self._context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.node = rclpy.create_node(
            f"ta_client_{os.getpid()}", namespace=namespace, context=self._context
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._tasks: ActionClient = ActionClient(self.node, ExecuteTask, "execute_task")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self._tasks.destroy()
        self.node.destroy_node()
        self._context.shutdown()

    def ready(self) -> bool:
        """Whether the stack takes tasks."""
        return bool(self._tasks.server_is_ready())

    def send(self, task: str, dry_run: bool = False) -> SentGoal:
        # A shell can pass bytes that are not text, and a ROS string cannot hold those.
        goal = ExecuteTask.Goal(task=task.encode(errors="replace").decode(), dry_run=dry_run)
        return SentGoal(self._tasks, goal, "The planner", _PATIENCE)

    def spin_once(self) -> None:
        self._watch()
        self._executor.spin_once(_POLL)

    def spin_until(self, condition: Callable[[], object], timeout: float) -> bool:
        """Returns whether `condition` came true in time."""
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() >= deadline:
                return False
            self.spin_once()
        return True
