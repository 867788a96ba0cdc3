"""What every node of the stack has: a robot profile, parameters, two clocks and diagnostics."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.node import Node
from rclpy.publisher import Publisher
from ta_core.profile import load_profile

from ta_ros.conversions import header
from ta_ros.description import with_description
from ta_ros.qos import QUEUED
from ta_ros.timers import every

_Value = TypeVar("_Value", str, int, float, bool)
_DRIVER_PATIENCE = 60.0


class SetupError(Exception):
    """A node cannot start. The message is one line, and names the parameter or file at fault."""


class StackNode(Node):
    def __init__(self, name: str, described: bool = True) -> None:
        """On hardware, a node that is `described` first waits for the driver's description."""
        super().__init__(name)
        robot = self.parameter("robot", "", "The path of a robot profile.")
        if not robot:
            raise SetupError("robot: set this parameter to the path of a robot profile")
        viewpoint = self.parameter("viewpoint", "viewer", "Whose left and right are meant.")
        self.hardware = self.parameter("hardware", False, "The robot is real, or behaves so.")
        self.profile = load_profile(robot, viewpoint)
        if self.hardware and described:
            with _ended_by_signals():
                self.profile = with_description(self, self.profile, _DRIVER_PATIENCE)
        self._cycles: list[float] = []
        """Wall seconds that each has taken, since the last diagnostics."""
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", QUEUED)
        every(self, 1.0, self._publish_diagnostics)

    def parameter(self, name: str, default: _Value, description: str) -> _Value:
        """Declare a parameter that is read once. Raises SetupError if its type is wrong."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        try:
            return cast(_Value, self.declare_parameter(name, default, descriptor).value)
        except InvalidParameterTypeException:
            raise SetupError(f"{name}: must be of type {type(default).__name__}") from None

    def create_publisher(self, *args: Any, **options: Any) -> Publisher:
        """Without rclpy's event handlers, which the executor would poll at every spin."""
        options.setdefault("event_callbacks", PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*args, **options)

    def now(self) -> float:
        """Seconds of ROS time, which is the simulator's under `use_sim_time`."""
        return float(self.get_clock().now().nanoseconds / 1e9)

    @contextmanager
    def cycle(self, since: float | None = None) -> Iterator[None]:
        """Around the node's recurring work, so that `/diagnostics` shows how long it takes.

        `since` is when the work began, by `time.perf_counter`, if that was earlier.
        """
        start = time.perf_counter() if since is None else since
        yield
        self._cycles.append(time.perf_counter() - start)

    def problem(self) -> str:
        """What keeps this node from its job, for `/diagnostics`; empty if nothing does."""
        return ""

    def close(self) -> None:
        """The last thing that the node does. What it publishes here is still delivered."""

    def _publish_diagnostics(self) -> None:
        problem = self.problem()
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
            name=self.get_fully_qualified_name(),
            message=problem or "ok",
            hardware_id=self.profile.name,
        )
        if self._cycles:
            milliseconds = " ".join(f"{1e3 * seconds:.2f}" for seconds in self._cycles)
            status.values, self._cycles = [KeyValue(key="cycles_ms", value=milliseconds)], []
        self._diagnostics.publish(DiagnosticArray(header=header(self.now()), status=[status]))


@contextmanager
def _ended_by_signals() -> Iterator[None]:
    """Until a node has started it has nothing to finish, so Ctrl-C need not wait."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = [signal.signal(number, lambda *_: sys.exit(0)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
