"""RGB-D frames out of a camera's topics."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from ta_core.profile import Camera
from ta_core.signals import Array, Frame

from ta_ros.clocks import ForeignClock
from ta_ros.frames.decoder import Decoder, stamp_of
from ta_ros.frames.messages import image_type
from ta_ros.qos import Gate, MatchedSubscription
from ta_ros.timers import every

_KEPT = 4
"""Images of each kind that wait for their partner."""
_SAME_MOMENT = 0.02
_SLACK = 0.9
"""The share of the period after which the next frame is taken, since stamps jitter."""


class CameraSubscription:
    """Pairs colour with depth, and decodes only `camera.rate` pairs a second.

    A slow consumer skips frames, and never lags.
    """

    def __init__(
        self,
        node: Node,
        camera: Camera,
        callback: Callable[[Frame], None],
        clock: ForeignClock | None = None,
        between: Callable[[str, str], Array] | None = None,
    ) -> None:
        """With a `clock`, frames are stamped in the node's time. `between` is the Decoder's."""
        self.fault = ""
        """Why the last pair could not be used, if it could not."""
        self.arrived = -math.inf
        """When the last good pair was here, not yet decoded, by `time.perf_counter`."""
        self._node, self._camera, self._callback, self._clock = node, camera, callback, clock
        self._decoder = Decoder(camera, between)
        self._images: dict[str, deque[Any]] = {t: deque(maxlen=_KEPT) for t in camera.topics[:2]}
        self._infos: dict[str, CameraInfo] = {}
        self._heard: dict[str, float] = {}
        self._stamps: dict[str, float] = {}
        self._period = math.inf
        """The shortest time between two images of one topic."""
        self._used = -math.inf
        self._gate = gate = Gate()
        self._opener = every(node, _SLACK / camera.rate, self._open_gate)
        self._open_gate()
        for topic in camera.topics[2:]:
            MatchedSubscription(node, CameraInfo, topic, partial(self._on_info, topic), group=gate)
        for topic in self._images:
            on_image = partial(self._on_image, topic)
            MatchedSubscription(node, image_type(topic), topic, on_image, group=gate)

    def silence(self, seconds: float) -> str:
        """Why no frame has come for that long, as far as the topics tell."""
        since = time.monotonic() - seconds
        silent = [topic for topic in self._images if self._heard.get(topic, -math.inf) < since]
        silent += [topic for topic in self._camera.topics[2:] if topic not in self._infos]
        if silent:
            return f"nothing arrives on {' or '.join(silent)}"
        return self.fault or "colour and depth are not stamped with the same moment"

    def _on_info(self, topic: str, message: CameraInfo) -> None:
        first, self._infos[topic] = topic not in self._infos, message
        if first:
            self._pair()

    def _on_image(self, topic: str, message: Any) -> None:
        stamp = stamp_of(message)
        if (step := stamp - self._stamps.get(topic, math.inf)) > 0:
            self._period = min(self._period, step)
        else:
            self._images[topic].clear()
        self._stamps[topic], self._heard[topic] = stamp, time.monotonic()
        self._images[topic].append(message)
        self._pair()

    def _pair(self) -> None:
        """Drivers that do not synchronise their streams are up to half a period apart."""
        colors, depths = self._images.values()
        if not (colors and depths and all(t in self._infos for t in self._camera.topics[2:])):
            return
        color, depth = min(product(reversed(colors), reversed(depths)), key=_gap)
        half = 0.5 * min(self._period, 1 / self._camera.rate) if self._period < math.inf else 0
        if _gap((color, depth)) > max(half, _SAME_MOMENT):
            return
        for queue, used in ((colors, color), (depths, depth)):
            while queue.popleft() is not used:
                pass
        self._deliver(color, depth)

    def _deliver(self, color: Any, depth: Any) -> None:
        stamp: float | None = stamp_of(color)
        if self._clock:
            now = self._node.get_clock().now().nanoseconds / 1e9
            stamp = self._clock.local(stamp_of(color), now)
        if stamp is None:
            self.fault = f"the stamps on {self._camera.color_topic} do not rise"
            return
        if 0 < stamp - self._used < _SLACK / self._camera.rate:
            return
        infos = [self._infos[topic] for topic in self._camera.topics[2:]]
        arrived = time.perf_counter()
        try:
            frame = self._decoder.frame(color, depth, *infos)
        except ValueError as error:
            self.fault = str(error)
            self._node.get_logger().error(self.fault, throttle_duration_sec=10)
        else:
            self.fault, self._used, self.arrived = "", stamp, arrived
            # Only a real camera's stamps are sure to keep pace with the wall clock.
            if self._clock and 2 * self._period < 1 / self._camera.rate:
                self._gate.is_open = False
                self._opener.reset()
            self._callback(replace(frame, stamp=stamp))

    def _open_gate(self) -> None:
        self._gate.is_open = True
        self._opener.cancel()


def _gap(pair: tuple[Any, Any]) -> float:
    return abs(stamp_of(pair[0]) - stamp_of(pair[1]))
