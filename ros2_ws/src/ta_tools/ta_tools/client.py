"""Talks to running nodes, as `ros2 action send_goal` does."""

import os
import time
import uuid
from collections.abc import Callable
from typing import Any, Self

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from ta_bringup.arguments import discovery_environment
from ta_core.errors import ErrorCode, TaskError
from ta_interfaces.action import ExecuteTask
from ta_ros.action_client import SentGoal, task_goal
from ta_ros.dds import dds_profile

_POLL = 0.02
_PATIENCE = 600.0
"""Seconds for a service's answer. The first may have a model to download."""


class Client:
    """A context with one node of its own."""

    def __init__(
        self,
        namespace: str = "/",
        domain: int | None = None,
        discovery: str = "localhost",
        peers: str = "",
        watch: Callable[[], None] = lambda: None,
    ) -> None:
        """`watch` is called throughout every wait, and may raise to end it."""
        os.environ.update(discovery_environment(discovery, peers))
        self._watch, self._context = watch, rclpy.Context()
        rclpy.init(
            args=[],
            context=self._context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        with dds_profile("client", reads_images=True):
            self.node = rclpy.create_node(
                f"ta_client_{uuid.uuid4().hex[:8]}",
                namespace=namespace,
                context=self._context,
                start_parameter_services=False,
            )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._services: dict[str, Any] = {}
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
        return SentGoal(self._tasks, task_goal(task, dry_run), "The planner")

    def call(self, kind: Any, name: str, wait: float, /, **fields: Any) -> Any:
        """A service's response. Raises TaskError if it is not there within `wait`, or goes away."""
        if name not in self._services:
            self._services[name] = self.node.create_client(kind, name)
        service = self._services[name]
        if self.spin_until(service.service_is_ready, wait):
            reply = service.call_async(kind.Request(**fields))
            self.spin_until(lambda: reply.done() or not service.service_is_ready(), _PATIENCE)
            if reply.done():
                return reply.result()
        raise TaskError(ErrorCode.NO_RESPONSE, self.absent(name))

    def absent(self, name: str) -> str:
        return (
            f"nothing answers `{name}` in {self.node.get_namespace()}; `./ta up` starts the nodes"
        )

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
