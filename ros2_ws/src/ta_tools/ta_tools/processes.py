"""Runs the table of nodes as child processes, where there is no `ros2 launch`."""

import json
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Self

from ta_bringup.nodes import DISPENSABLE, REMAPPINGS, Stack

_GRACE = 10.0
"""Seconds that the nodes get to stop before they are killed."""
_DOMAINS = range(1, 102)
"""Those whose ports lie below Linux's ephemeral ones, without the default domain."""


class NodeDied(RuntimeError):
    """The message names the node."""


class Processes:
    """A context in which the nodes run."""

    def __init__(self, stack: Stack, domain: int | None = None, log: IO | None = None) -> None:
        """Left out, the domain and the output are those of this process."""
        self.by_package: dict[str, subprocess.Popen] = {}
        self._stack, self._log = stack, log
        self._environment = os.environ | stack.environment
        if domain is not None:
            self._environment["ROS_DOMAIN_ID"] = str(domain)

    def __enter__(self) -> Self:
        for package in self._stack.nodes:
            self.start(package)
        return self

    def start(self, package: str) -> None:
        """Starts one node, or starts it again once it has ended."""
        self.by_package[package] = subprocess.Popen(
            _command(self._stack, package),
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
        )

    def __exit__(self, *_: object) -> None:
        for process in reversed(self.by_package.values()):
            process.terminate()
        deadline = time.monotonic() + _GRACE
        for process in self.by_package.values():
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def check(self) -> None:
        """Raises NodeDied if a node has ended that the others need."""
        for package, process in self.by_package.items():
            if process.poll() is not None and package not in DISPENSABLE:
                raise NodeDied(f"{package} ended with status {process.returncode}")


def _command(stack: Stack, package: str) -> list[str]:
    command = [*stack.prefix(package), sys.executable, "-P", "-m", f"{package}.node", "--ros-args"]
    for old, new in (("__ns", stack.namespace), *REMAPPINGS):
        command += ["-r", f"{old}:={new}"]
    for name, value in stack.nodes[package].items():
        # ROS reads a value as YAML, in which JSON's quotes keep any path a string.
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return command


@contextmanager
def private_domain() -> Iterator[int]:
    """A DDS domain that nothing on this machine uses, so that no goal can reach another arm."""
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        # DDS gives a domain 250 ports. Its participants fill them from the tenth up, so the last
        # one is free to serve as a reservation.
        first = 7400 + 250 * domain
        with socket.socket(type=socket.SOCK_DGRAM) as reservation:
            try:
                reservation.bind(("127.0.0.1", first + 249))
                for port in range(first, first + 249):
                    with socket.socket(type=socket.SOCK_DGRAM) as probe:
                        probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            yield domain
            return
    raise OSError("every DDS domain is in use: stop some ROS nodes")
