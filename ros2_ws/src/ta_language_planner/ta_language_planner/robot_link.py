"""What the planner and the low level tell each other of time and of being alive."""

import threading
import time
from collections import deque

import rclpy
from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock
from ta_ros.conversions import from_seconds, to_seconds
from ta_ros.qos import LOSSY, UNSERVED, take
from ta_ros.stack_node import StackNode

_BEAT = 0.02
_WINDOW = 10
"""Of how many heartbeats the least delayed one sets the clock. At rest, five come a second."""


class RobotLink:
    """On hardware the planner may be on another machine, whose clock is not the camera's."""

    def __init__(self, node: StackNode) -> None:
        self._node = node
        self._offsets: deque[float] = deque(maxlen=_WINDOW)
        if node.hardware:
            node.create_subscription(Time, "heartbeat", self._on_heartbeat, LOSSY)
            self._out = node.create_publisher(Time, "planner_heartbeat", LOSSY)
            self._closed = threading.Event()
            self._beating = threading.Thread(target=self._beat, daemon=True)
            self._beating.start()
        else:
            # Under `use_sim_time`, each of its ticks would wake the node.
            self._clock = node.create_subscription(
                Clock, "/clock", lambda _: None, LOSSY, callback_group=UNSERVED
            )
            self._simulated = 0.0

    def now(self) -> float:
        """Seconds on the low level's clock; zero until that is known."""
        if self._node.hardware:
            return time.monotonic() + max(self._offsets) if self._offsets else 0.0
        for tick in take(self._clock):
            self._simulated = to_seconds(tick.message.clock)
        return self._simulated

    def close(self) -> None:
        if self._node.hardware:
            self._closed.set()
            self._beating.join()

    def _on_heartbeat(self, stamp: Time) -> None:
        self._offsets.append(to_seconds(stamp) - time.monotonic())

    def _beat(self) -> None:
        """In a thread of its own, since a planner that thinks is not dead."""
        while not self._closed.wait(_BEAT) and rclpy.ok():
            self._out.publish(from_seconds(Time, self._node.now()))
