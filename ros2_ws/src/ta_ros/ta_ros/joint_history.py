"""Where the arm was at a recent moment, such as that of an image."""

from collections import deque
from collections.abc import Callable

from rclpy.node import Node
from ta_core.profile import Profile
from ta_core.signals import JointState

from ta_ros.joints import JointInbox
from ta_ros.timers import every

KEPT = 2.0
"""Seconds: how far back a moment may lie."""
_LONGEST_GAP = 0.25
"""Seconds between two joint states, over which the arm's path is not guessed."""
_SOON, _SELDOM = 10_000_000, 300_000_000
"""Nanoseconds until states are fetched: for somebody who waits, and before the inbox overflows."""


class JointHistory:
    """Fetches the driver's states when it is asked, so that they do not wake the node."""

    def __init__(
        self, node: Node, profile: Profile, hardware: bool, on_news: Callable[[], None]
    ) -> None:
        """`on_news` is called whenever states have been fetched unasked."""
        self._inbox, self._on_news = JointInbox(node, profile, hardware), on_news
        self._states: deque[JointState] = deque()
        self._timer = every(node, _SELDOM / 1e9, self._on_timer)

    def at(self, stamp: float) -> JointState:
        """Raises ValueError if the states before and after that moment are not both here."""
        self._fetch()
        after = None
        for before in reversed(self._states):
            if before.stamp == stamp:
                return before
            if before.stamp < stamp:
                if after and after.stamp - before.stamp <= _LONGEST_GAP:
                    return _between(before, after, stamp)
                break
            after = before
        raise ValueError("there are no joint states from the moment of the camera's images")

    def age_of(self, stamp: float) -> float:
        """Seconds from that moment to the newest state."""
        self._fetch()
        return self._states[-1].stamp - stamp if self._states else 0.0

    def expect_news(self) -> None:
        """Have `on_news` called soon."""
        self._fetch_in(_SOON)

    def _on_timer(self) -> None:
        self._fetch()
        self._on_news()

    def _fetch(self) -> None:
        states = self._states
        for joints in self._inbox.take():
            while states and states[-1].stamp >= joints.stamp:
                states.pop()
            states.append(joints)
        while states and states[0].stamp < states[-1].stamp - KEPT:
            states.popleft()
        self._fetch_in(_SELDOM)

    def _fetch_in(self, nanoseconds: int) -> None:
        self._timer.timer_period_ns = nanoseconds
        self._timer.reset()


def _between(before: JointState, after: JointState, stamp: float) -> JointState:
    share = (stamp - before.stamp) / (after.stamp - before.stamp)
    positions = {k: x + share * (after.positions[k] - x) for k, x in before.positions.items()}
    return JointState(stamp, positions)
