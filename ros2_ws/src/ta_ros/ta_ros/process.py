"""Starting and stopping a node's process."""

import gc
import os
import sys
import time
from collections.abc import Callable
from typing import NoReturn

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from ta_core.documents import DocumentError

from ta_ros.dds import Name, dds_profile
from ta_ros.stack_node import SetupError, StackNode
from ta_ros.stop_request import StopRequest

_FAREWELL = 0.15
"""Seconds of spinning after `close`, in which last commands and results go out."""


def run(
    make_node: Callable[[], StackNode], dds: Name | None = None, reads_images: bool = False
) -> NoReturn:
    """Spin a node until it is asked to stop. A bad parameter or file ends it with one line."""
    stop = StopRequest()
    # rclpy's own handlers would end the context before the node could send a last command.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with dds_profile(dds, reads_images):
            node = make_node()
    except (SetupError, DocumentError) as error:
        sys.exit(f"error: {error}")
    gc.freeze()  # What has been imported stays, and searching it would only halt the node.
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    status = 0
    try:
        while not stop.made:
            executor.spin_once()
    except SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        status = 1
    finally:
        _shut_down(node, executor)
        rclpy.shutdown()
    sys.stdout.flush()
    # Python's own exit would wait for a model that is still loading in another thread.
    os._exit(status)


def _shut_down(node: StackNode, executor: SingleThreadedExecutor) -> None:
    """Only actions and services are served after `close`, so nothing undoes its last command."""
    for timer in list(node.timers):
        node.destroy_timer(timer)
    for subscription in list(node.subscriptions):
        node.destroy_subscription(subscription)
    for guard in list(node.guards):
        node.destroy_guard_condition(guard)
    node.close()
    end = time.monotonic() + _FAREWELL
    while (left := end - time.monotonic()) > 0:
        executor.spin_once(left)
    # rclpy would leave these, and with them the process's files in /dev/shm.
    for action in [w for w in node.waitables if isinstance(w, ActionServer | ActionClient)]:
        action.destroy()
    node.destroy_node()
