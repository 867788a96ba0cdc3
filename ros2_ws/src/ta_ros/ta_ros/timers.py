"""Timers on wall time, which runs on if `/clock` stops or the system's clock is set back."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer


def every(node: Node, seconds: float, callback: Callable[[], None], started: bool = True) -> Timer:
    steady = Clock(clock_type=ClockType.STEADY_TIME)
    return node.create_timer(seconds, callback, clock=steady, autostart=started)
