"""Quality of service: the profiles in use, and subscribing at whichever a driver offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.callback_groups import CallbackGroup, ReentrantCallbackGroup
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription

from ta_ros.timers import every

NEWEST = QoSProfile(depth=1)
"""For a stream in which each message outdates the last."""
LOSSY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""The same, where nothing may be sent again, nor acknowledged."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For a state that a late subscriber needs too."""
QUEUED = QoSProfile(depth=10)

_MATCH_PERIOD = 0.5


class Gate(ReentrantCallbackGroup):
    """While it is shut, its messages wait in their queues, and cost no Python."""

    is_open = False

    def can_execute(self, entity: Any) -> Any:
        return self.is_open


UNSERVED = Gate()
"""The callback group of subscriptions that are read with `take`, and never wake the executor."""


@dataclass(frozen=True)
class Arrival:
    """A message that has not been decoded yet."""

    time: float
    """When it reached this process, by the system's clock."""
    data: bytes
    kind: type

    @property
    def message(self) -> Any:
        return deserialize_message(self.data, self.kind)


def take(subscription: Subscription) -> list[Arrival]:
    """All that has arrived, oldest first. At 1 kHz, a callback for each would use up a core."""
    arrivals, kind = [], subscription.msg_type
    with subscription.handle:
        while taken := subscription.handle.take_message(kind, True):
            arrivals.append(Arrival(taken[1]["received_timestamp"] / 1e9, taken[0], kind))
    return arrivals


class MatchedSubscription:
    """Subscribes reliably unless a publisher is best-effort, and follows a restarted driver.

    Neither choice is safe blindly: best effort loses large images that could be sent again, and
    a reliable subscriber hears nothing at all from a best-effort publisher.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callable[[Any], None] | None,
        depth: int = 1,
        group: CallbackGroup | None = None,
    ) -> None:
        """Without a callback, messages wait for `take`."""
        self._node, self._kind, self._callback, self._depth = node, kind, callback, depth
        self._group = group if callback else UNSERVED
        self._topic = node.resolve_topic_name(topic)
        self._subscription = self._subscribe(ReliabilityPolicy.RELIABLE)
        every(node, _MATCH_PERIOD, self._match)

    @property
    def reliability(self) -> ReliabilityPolicy:
        return self._subscription.qos_profile.reliability

    def take(self) -> list[Arrival]:
        return take(self._subscription)

    def _subscribe(self, reliability: ReliabilityPolicy) -> Subscription:
        qos = QoSProfile(depth=self._depth, reliability=reliability)
        # rclpy would warn of a mismatch that `_match` is about to mend.
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self._node.create_subscription(
            self._kind,
            self._topic,
            self._callback or (lambda _: None),
            qos,
            callback_group=self._group,
            event_callbacks=quiet,
        )

    def _match(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        lossy = any(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in publishers)
        wanted = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
        if wanted != self.reliability:
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe(wanted)
