"""Subscribes to topics as their publishers turn up, and hands their bytes to a bag undecoded."""

import time
from collections.abc import Iterable
from functools import partial

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from ta_tools.bags.messages import message_class
from ta_tools.bags.writing import FLUSH_SECONDS, BagWriter

_DISCOVERY_PERIOD = 0.2
_DEPTH, _IMAGE_DEPTH = 500, 30


class Recorder:
    def __init__(self, node: Node, topics: Iterable[str], writer: BagWriter) -> None:
        self.unknown: dict[str, str] = {}
        """The topics whose types are not installed here, with those types."""
        self._node, self._topics, self._writer = node, list(dict.fromkeys(topics)), writer
        self._subscriptions: dict[str, Subscription] = {}
        node.create_timer(_DISCOVERY_PERIOD, self._discover)
        node.create_timer(FLUSH_SECONDS, writer.flush)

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
        if old := self._subscriptions.get(topic):
            if old.qos_profile == qos:
                return
            self._node.destroy_subscription(old)
        try:
            message_type = message_class(kind)
        except (ImportError, AttributeError):
            self.unknown[topic] = kind
            return
        self._subscriptions[topic] = self._node.create_subscription(
            message_type,
            topic,
            partial(self._write, topic, kind, offered),
            qos,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            raw=True,
        )

    def _write(self, topic: str, kind: str, offered: list[QoSProfile], data: bytes) -> None:
        if topic not in self._writer:
            self._writer.add_topic(topic, kind, offered)
        self._writer.write(topic, data, time.time_ns())
