"""Subscribes to topics as their publishers turn up, and hands their bytes to a bag undecoded."""

from collections.abc import Iterable
from dataclasses import dataclass

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from ta_ros.qos import UNSERVED, take

from ta_tools.bags.messages import message_class
from ta_tools.bags.writing import FLUSH_SECONDS, BagWriter

_DISCOVERY_PERIOD, _WRITING_PERIOD = 0.2, 0.04
_DEPTH, _IMAGE_DEPTH = 500, 30


@dataclass(frozen=True)
class _Inbox:
    subscription: Subscription
    kind: str
    offered: list[QoSProfile]


class Recorder:
    def __init__(self, node: Node, topics: Iterable[str], writer: BagWriter) -> None:
        self.unknown: dict[str, str] = {}
        """The topics whose types are not installed here, with those types."""
        self._node, self._topics, self._writer = node, list(dict.fromkeys(topics)), writer
        self._inboxes: dict[str, _Inbox] = {}
        node.create_timer(_DISCOVERY_PERIOD, self._discover)
        node.create_timer(_WRITING_PERIOD, self.write)
        node.create_timer(FLUSH_SECONDS, writer.flush)

    def write(self) -> None:
        """All that has arrived, each message at the time of its arrival."""
        inboxes = self._inboxes.items()
        arrivals = [(a, topic) for topic, inbox in inboxes for a in take(inbox.subscription)]
        for arrival, topic in sorted(arrivals, key=lambda pair: pair[0].time):
            if topic not in self._writer:
                inbox = self._inboxes[topic]
                self._writer.add_topic(topic, inbox.kind, inbox.offered)
            self._writer.write(topic, arrival.data, round(arrival.time * 1e9))

    def _discover(self) -> None:
        for topic in self._topics:
            publishers = self._node.get_publishers_info_by_topic(topic)
            if publishers and topic not in self.unknown:
                self._match(topic, publishers[0].topic_type, [p.qos_profile for p in publishers])

    def _match(self, topic: str, kind: str, offered: list[QoSProfile]) -> None:
        """Asks for the most that every publisher offers, even after one restarts."""
        qos = QoSProfile(depth=_IMAGE_DEPTH if kind.endswith("Image") else _DEPTH)
        if any(q.reliability != ReliabilityPolicy.RELIABLE for q in offered):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if all(q.durability == DurabilityPolicy.TRANSIENT_LOCAL for q in offered):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        old = self._inboxes.get(topic)
        if old and old.subscription.qos_profile == qos:
            return
        try:
            message_type = message_class(kind)
        except (ImportError, AttributeError):
            self.unknown[topic] = kind
            return
        if old:
            self.write()
            self._node.destroy_subscription(old.subscription)
        subscription = self._node.create_subscription(
            message_type,
            topic,
            lambda _: None,
            qos,
            callback_group=UNSERVED,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )
        self._inboxes[topic] = _Inbox(subscription, kind, offered)
