"""A node for commands that listen to a robot's drivers, whether or not the stack runs."""

import argparse
import math
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.node import Node
from ta_bringup.arguments import absolute_namespace
from ta_bringup.nodes import REMAPPINGS
from ta_core.profile import Profile
from ta_ros.description import with_description

from ta_tools.client import Client
from ta_tools.launch_arguments import add_launch_arguments


class RobotNode:
    """Its node sees the names that the stack's nodes would, tf's included."""

    def __init__(self, client: Client) -> None:
        self._client, own = client, client.node
        self.spin_until = client.spin_until
        self.node: Node = rclpy.create_node(
            f"{own.get_name()}_robot",
            namespace=own.get_namespace(),
            context=own.context,
            cli_args=["--ros-args", *(w for a, b in REMAPPINGS for w in ("-r", f"{a}:={b}"))],
        )
        self._join()

    def described(self, profile: Profile, wait: float) -> Profile:
        """With the driver's kinematics. Raises DocumentError."""
        try:
            return with_description(self.node, profile, wait)
        finally:
            self._join()

    def _join(self) -> None:
        assert self._client.node.executor is not None
        self._client.node.executor.add_node(self.node)


def add_robot_arguments(parser: argparse.ArgumentParser) -> None:
    add_launch_arguments(parser, ("robot", "namespace", "discovery", "peers"))
    parser.add_argument("--wait", type=positive, default=10, help="seconds to wait for the drivers")


def positive(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return number


@contextmanager
def robot_node(args: argparse.Namespace) -> Iterator[RobotNode]:
    """Raises ValueError for a bad argument."""
    namespace = absolute_namespace(args.namespace)
    with Client(namespace, discovery=args.discovery, peers=args.peers) as client:
        robot = RobotNode(client)
        try:
            yield robot
        finally:
            robot.node.destroy_node()
