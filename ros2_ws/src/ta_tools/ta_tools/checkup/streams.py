"""Whether a topic is there, of the right type, and fast enough."""

from collections import deque
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo
from ta_core.profile import Camera
from ta_ros.clocks import ForeignClock
from ta_ros.dds import PROFILE_VARIABLE, profile_path
from ta_ros.frames import stamp_of
from ta_ros.frames.messages import image_type
from ta_ros.qos import MatchedSubscription

from ta_tools.checkup.findings import Finding, failure, fine, warning

_SLOW, _TOO_SLOW = 0.7, 0.25
"""Shares of the rate that is wanted."""


class Stream:
    """A topic that the profile names in `field`, and what has arrived on it."""

    def __init__(
        self, node: Node, subject: str, field: str, kind: type, topic: str, rate: float = 0
    ) -> None:
        """With no `rate` one message is enough."""
        self.node, self.subject, self.field, self.kind, self.rate = node, subject, field, kind, rate
        self.topic = node.resolve_topic_name(topic)
        self.times: list[float] = []
        self.stamps: list[float] = []
        self.is_image = kind.__name__.endswith("Image")
        self.messages: deque[Any] = deque(maxlen=1 if self.is_image else None)
        self._subscription = MatchedSubscription(
            node, kind, topic, None, 10 if self.is_image else 500
        )

    @property
    def publishers(self) -> list[Any]:
        return list(self.node.get_publishers_info_by_topic(self.topic))

    @property
    def lags(self) -> np.ndarray:
        """Seconds from each message's stamp to its arrival."""
        return np.subtract(self.times, self.stamps)

    def fetch(self) -> None:
        for arrival in self._subscription.take():
            self.messages.append(message := arrival.message)
            self.times.append(arrival.time)
            self.stamps.append(stamp_of(message) if hasattr(message, "header") else 0.0)

    def restart(self) -> None:
        """Count from now on."""
        if self.rate:
            self.times, self.stamps = [], []


def camera_streams(node: Node, camera: Camera) -> list[Stream]:
    """In the order of `camera.topics`."""
    subjects = ("colour", "depth", "camera info", "depth info")
    fields = ("color_topic", "depth_topic", "info_topic", "depth_info_topic")
    return [
        Stream(node, subject, f"camera.{field}", CameraInfo, topic)
        if "info" in field
        else Stream(node, subject, f"camera.{field}", image_type(topic), topic, camera.rate)
        for subject, field, topic in zip(subjects, fields, camera.topics, strict=False)
    ]


def other_nodes(node: Node) -> list[str]:
    return [name for name in node.get_node_names() if not name.startswith("ta_client_")]


def is_plain_simulator(node: Node) -> bool:
    clocks = node.get_publishers_info_by_topic(node.resolve_topic_name("clock"))
    return any(clock.node_name == "sim" for clock in clocks)


def type_name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def suggestion(node: Node, field: str, wanted: str, kind: str, suffix: str = "") -> str:
    """Names the topics of that type which others use, most alike first, without `suffix`."""
    topics = [
        topic.removesuffix(suffix)
        for topic, kinds in node.get_topic_names_and_types()
        if kind in kinds and topic.endswith(suffix) and topic != wanted + suffix
    ]
    if close := get_close_matches(wanted, topics, 3, 0.3):
        return f"Start its driver, or set {field}. There is {', '.join(close)}."
    return f"Start its driver, or set {field}."


def check_stream(stream: Stream, seconds: float | None) -> Iterator[Finding]:
    """Rates are judged only given the `seconds` for which the stream was heard."""
    subject, topic, kind = stream.subject, stream.topic, type_name(stream.kind)
    publishers = stream.publishers
    lossy = any(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in publishers)
    if not publishers:
        remedy = suggestion(stream.node, stream.field, topic, kind)
        if "aligned" in topic:
            remedy += " A RealSense needs align_depth.enable:=true."
        yield failure(subject, f"nothing publishes {topic}", remedy)
    elif all(p.topic_type != kind for p in publishers):
        remedy = suggestion(stream.node, stream.field, topic, kind)
        yield failure(subject, f"{topic} is a {publishers[0].topic_type}, not a {kind}", remedy)
    elif stream.is_image and len(publishers) > 1:
        names = " and ".join(p.node_name for p in publishers)
        yield failure(subject, f"{names} both publish {topic}", "Stop one, or give it a namespace.")
    elif not stream.times:
        yield failure(subject, f"{topic} has a publisher, but is silent", _faster(stream, lossy))
    else:
        rate = len(stream.times) / seconds if seconds and stream.rate else None
        facts = [
            f"{rate:.1f} Hz" if rate else "",
            _format(stream.messages[-1]),
            "best effort" if lossy else "reliable",
        ]
        text = f"{topic}: {', '.join(filter(None, facts))}"
        if rate is None or rate >= _SLOW * stream.rate:
            yield fine(subject, text)
        else:
            level = warning if rate >= _TOO_SLOW * stream.rate else failure
            yield level(subject, f"{text}; {stream.rate:g} Hz are wanted", _faster(stream, lossy))


def check_camera_clock(color: Stream, camera: Camera) -> Iterator[Finding]:
    if len(color.stamps) < 2:
        return
    clock = ForeignClock(camera.latency)
    for stamp, arrival in zip(color.stamps, color.times, strict=True):
        clock.local(stamp, arrival)
    lag = float(color.lags.min())
    if not any(color.stamps):
        text = "images have no stamps, so their times are guessed from camera.latency"
        yield warning("camera clock", text, "Have the driver stamp them.")
    elif np.mean(np.diff(color.stamps) > 0) < 0.5:
        yield failure("camera clock", "the images' stamps do not rise", "Restart the driver.")
    elif clock.offset:
        yield warning(
            "camera clock",
            f"stamps are {abs(lag):.2f} s {'behind' if lag > 0 else 'ahead of'} this machine's "
            "clock, and are shifted to match it",
            "Synchronise the machines with chrony, and turn use_sim_time off. "
            "If images really take that long, say so in camera.latency.",
        )
    else:
        yield fine("camera clock", f"images arrive {1000 * lag:.0f} ms after their stamps")


def _format(message: Any) -> str:
    if hasattr(message, "encoding"):
        return f"{message.width}x{message.height} {message.encoding}"
    return str(getattr(message, "format", ""))


def _faster(stream: Stream, lossy: bool) -> str:
    if stream.is_image and lossy:
        return (
            "Best effort loses large images. Make the driver reliable, or start it with "
            f"{PROFILE_VARIABLE} set to {profile_path('large_images')}."
        )
    if stream.is_image:
        return (
            "Check the cable (USB 3) and the driver's log, choose a smaller or compressed image, "
            "or lower camera.rate. In Docker, pass --ipc=host."
        )
    return "Check the driver's log, and that its broadcaster is active. In Docker, pass --ipc=host."
