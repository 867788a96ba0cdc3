"""The real launch's nodes against the simulator's hardware mode, under the monitor's eye."""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64
from std_srvs.srv import Trigger
from ta_bringup.nodes import Stack, hardware_sim_stack, real_stack
from ta_core.profile.driver import driver_of
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_interfaces.srv import DisturbSim, InjectFault, ResetSim
from ta_ros.conversions import scene_from_msg, to_seconds
from ta_ros.qos import LATCHED, UNSERVED, Arrival, take
from ta_sim.hardware.cell import INTRUDER
from ta_sim.hardware.flaws import as_built
from ta_sim.hardware.topics import has_actions, save_on_topics
from trajectory_msgs.msg import JointTrajectory

from ta_tools.client import Client
from ta_tools.processes import NodeDied, Processes, private_domain
from ta_tools.robustness.monitor import Monitor

AT_REST = 0.02
"""Radians a second, of every joint."""

_SERVICES = {
    "stop": Trigger,
    "resume": Trigger,
    "sim/reset": ResetSim,
    "sim/fault": InjectFault,
    "sim/disturb": DisturbSim,
}
_NEEDED = ("perception", "low_level", "language_planner")
_BACKLOG = 1000
_START_UP, _RETRY = 120.0, 2.0
_SETTLED, _FIRST_VIEW = 0.3, 5.0
"""Seconds after a reset from which a view counts, and for which one is awaited."""
_LIFTED = 0.01


class Rig:
    """Its waits raise NodeDied if a node ends that was not killed, and TimeoutError for a hang."""

    def __init__(self, stack: Stack, processes: Processes, domain: int) -> None:
        self.profile, self._processes = stack.profile, processes
        self.client = Client(stack.namespace, domain, watch=self._read)
        self.monitor = Monitor(as_built(stack.profile))
        self.truth = Scene(())
        self.time = self.last_moved = 0.0
        """Of the newest true joint state, and of the newest one in motion."""
        self.rested = 0.0
        """When the arm was first seen at rest after that."""
        self.moving_for = 0.0
        """Seconds of motion since the start."""
        self._killed: set[str] = set()
        self._commands: list[Arrival] = []
        """Each waits for the joint state of the moment at which it came."""
        self._reports: dict[str, tuple[float, str]] = {}
        node, driver = self.client.node, driver_of(stack.profile, hardware=True)
        self._services: dict[str, Any] = {
            n: node.create_client(kind, n) for n, kind in _SERVICES.items()
        }
        topics = {driver.arm_topic, "sim/goals"}
        if driver.gripper == "trajectory":
            topics.add(driver.gripper_name)

        def inbox(kind: type, topic: str, qos: QoSProfile | int = _BACKLOG) -> Subscription:
            return node.create_subscription(
                kind, topic, lambda _: None, qos, callback_group=UNSERVED
            )

        self._commands_in = [inbox(JointTrajectory, topic) for topic in topics]
        self._joints_in = inbox(JointState, "sim/joints")
        self._skew_in = inbox(Float64, "sim/skew", LATCHED)
        self._truth_in = inbox(msg.Scene, "sim/truth")
        self._scene_in = inbox(msg.Scene, "scene", 1)
        self._reports_in = inbox(DiagnosticArray, "/diagnostics")
        self.monitor.stop(-math.inf)

    @property
    def moving(self) -> bool:
        return self.last_moved == self.time

    @property
    def carrying(self) -> bool:
        return any(o.bottom > _LIFTED and not self.truth.support(o) for o in self.truth)

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        return self.client.spin_until(until, seconds)

    def call(self, name: str, /, **fields: Any) -> Any:
        """Asks again if there is no answer: a request to a node that has just started is lost."""
        service, deadline = self._services[name], time.monotonic() + _START_UP
        while time.monotonic() < deadline:
            if self.wait(_RETRY, service.service_is_ready):
                response = service.call_async(_SERVICES[name].Request(**fields))
                if self.wait(_RETRY, response.done):
                    return response.result()
                service.remove_pending_request(response)
        raise TimeoutError(f"`{name}` does not answer")

    def stop(self) -> None:
        self.monitor.stop(time.time())
        self.call("stop")

    def resume(self) -> None:
        self.monitor.resume()
        deadline = time.monotonic() + _START_UP
        while not (response := self.call("resume")).success:
            if time.monotonic() > deadline:
                raise TimeoutError(f"`resume` is refused: {response.message}")
            self.wait(0.2)

    def await_nodes(self) -> None:
        """Resume, and wait until the nodes that a task needs report that all is well."""
        since = time.time()

        def problems() -> list[str]:
            reports = {name: self._reports.get(name, (0.0, "")) for name in _NEEDED}
            return [f"{n}: {p or 'silent'}" for n, (t, p) in reports.items() if p or t < since]

        while time.time() < since + _START_UP:
            # Again and again, since the low level stops itself when the planner stays silent.
            self.resume()
            if self.wait(_RETRY, lambda: not problems() and self.client.ready()):
                return
        raise TimeoutError(f"the nodes are not ready: {'; '.join(problems())}")

    def reset(self, scene: Path | None = None, seed: int = 0) -> None:
        """As an owner would: stop, lay the table anew, wait until it is seen, and resume."""
        self.stop()
        self.wait(_RETRY, lambda: not self.moving)
        response = self.call("sim/reset", scene=str(scene or ""), seed=seed)
        if not response.success:
            raise ValueError(response.message)
        since = time.time() + _SETTLED

        def is_seen() -> bool:
            views = (arrival.message for arrival in take(self._scene_in))
            return any(view.arm_clear and to_seconds(view.header.stamp) > since for view in views)

        self.wait(_FIRST_VIEW, is_seen)
        self.resume()

    def signal(self, package: str, number: signal.Signals) -> None:
        if number == signal.SIGKILL:
            self._killed.add(package)
        self._processes.by_package[package].send_signal(number)

    def restart(self, package: str) -> None:
        self._processes.by_package[package].wait()
        self._processes.start(package)
        self._killed.discard(package)
        if package == "ta_low_level":
            # It must come up stopped, and stay so until it is told otherwise.
            self.monitor.stop(time.time())
            self._reports.pop("low_level", None)
            self.wait(_START_UP, lambda: "low_level" in self._reports)
        if package.removeprefix("ta_") in _NEEDED:
            self.await_nodes()

    def _read(self) -> None:
        """Throughout every wait. A callback for each message would cost three times as much."""
        self._commands += (arrival for inbox in self._commands_in for arrival in take(inbox))
        self._commands.sort(key=lambda arrival: arrival.time)
        for arrival in take(self._skew_in):
            self.monitor.see_skew(arrival.time, arrival.message.data)
        for arrival in take(self._truth_in)[-1:]:
            self._on_truth(arrival.message)
        for arrival in take(self._joints_in):
            self._on_joints(arrival.message)
        for arrival in take(self._reports_in):
            self._on_diagnostics(arrival.message)
        for package, process in self._processes.by_package.items():
            if package not in self._killed and process.poll() is not None:
                raise NodeDied(f"{package} ended with status {process.returncode}")

    def _on_joints(self, message: JointState) -> None:
        now, state = (
            to_seconds(message.header.stamp),
            np.array([message.position, message.velocity]),
        )
        if np.abs(state[1, : len(self.profile.arm.joints)]).max() > AT_REST:
            self.moving_for += min(now - self.time, 0.1)
            self.last_moved = now
        elif self.moving:
            self.rested = now
        self.time = now
        self.monitor.observe(now, state)
        while self._commands and self._commands[0].time <= now:
            arrival = self._commands.pop(0)
            self.monitor.command(arrival.time, arrival.message)

    def _on_truth(self, message: msg.Scene) -> None:
        scene = scene_from_msg(message)
        intruder = next((o for o in scene if o.label == INTRUDER), None)
        self.truth = scene.without(intruder.id) if intruder else scene
        self.monitor.see_intruder(intruder)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            well = status.level == DiagnosticStatus.OK or "tasks run without it" in status.message
            problem = "" if well else status.message
            self._reports[status.name.strip("/")] = (to_seconds(message.header.stamp), problem)


@contextmanager
def launched(robot: str, log: Path) -> Iterator[Rig]:
    """On a DDS domain of its own. The camera counts as calibrated at the profile's pose."""
    if not has_actions():
        robot = str(save_on_topics(real_stack({"robot": robot}).profile, log.parent))
    arguments = {"robot": robot}
    real = real_stack(arguments | {"camera_pose": "profile"})
    stack = replace(real, nodes=hardware_sim_stack(arguments).nodes | real.nodes)
    with private_domain() as domain, log.open("a") as file, Processes(stack, domain, file) as nodes:
        rig = Rig(stack, nodes, domain)
        try:
            with rig.client:
                rig.await_nodes()
                yield rig
        finally:
            for process in nodes.by_package.values():
                process.send_signal(signal.SIGCONT)
