"""Whole joint states, on this machine's clock, out of the partial ones that drivers publish."""

import math
from collections import defaultdict, deque

from rclpy.node import Node
from sensor_msgs.msg import JointState as JointStateMsg
from ta_core.profile import Profile
from ta_core.profile.driver import driver_of
from ta_core.signals import JointState

from ta_ros.conversions import to_seconds
from ta_ros.qos import Arrival, MatchedSubscription

CLOCK_JUMP = 0.05
"""Seconds by which a clock must change at once for that to count as a jump."""

_PERIOD = 0.01
"""On hardware, each publisher's states are thinned out to one in this many seconds."""
_BACKLOG, _FEWEST_KEPT = 0.5, 200
"""Seconds of states that are kept for a busy node, and how many at least."""
_NAMES = slice(12, 76)
"""The bytes after an encoded state's stamp. With its length they tell publishers apart."""
_SKEW_SECONDS = 10
_NAN_GRACE, _SILENCE = 0.1, 0.5


class Skew:
    """How far a publisher's clock is ahead of ours, less the shortest delay of its messages."""

    def __init__(self) -> None:
        self._best: deque[float] = deque(maxlen=_SKEW_SECONDS)
        """That of the quickest message in each of the last seconds that had any."""
        self._second: int | None = None
        self._stamp = -math.inf

    @property
    def seconds(self) -> float:
        return max(self._best, default=0.0)

    def add(self, stamp: float, received: float) -> None:
        if stamp < self._stamp - CLOCK_JUMP:
            self._best.clear()
        if not self._best or int(received) != self._second:
            self._best.append(-math.inf)
        self._best[-1] = max(self._best[-1], stamp - received)
        self._second, self._stamp = int(received), stamp


class JointMerger:
    """Arm and gripper may come from different publishers, in any order, with extra joints."""

    def __init__(self, profile: Profile) -> None:
        self._arm = profile.arm.joints
        self._names = (*profile.arm.joints, *profile.gripper.joints)
        self._positions: dict[str, float] = {}
        self._stamps: dict[str, float] = {}
        self._spoiled: set[str] = set()
        self._skews: dict[str, Skew] = defaultdict(Skew)
        """By the first of the joints that a publisher reports."""

    @property
    def skew(self) -> float:
        """What to add to a time of ours, to have it on the clock of the arm's driver."""
        return self._skews[self._arm[0]].seconds

    def add(self, message: JointStateMsg, received: float | None = None) -> JointState | None:
        """The state so far, as old as the arm's oldest joint; None until every joint is known.

        Given the time at which the message was `received`, stamps are put on that clock.
        """
        reported = dict(zip(message.name, message.position, strict=False))
        known = [name for name in self._names if math.isfinite(reported.get(name, math.nan))]
        self._spoiled = (self._spoiled | reported.keys()).intersection(self._names) - set(known)
        stamp = to_seconds(message.header.stamp)
        if known and received is not None:
            stamp, skew = stamp or received, self._skews[known[0]]
            skew.add(stamp, received)
            stamp -= skew.seconds
        for name in known:
            self._positions[name], self._stamps[name] = reported[name], stamp
        if len(self._positions) < len(self._names):
            return None
        stamp = min(self._stamps[name] for name in self._arm)
        return JointState(stamp, {name: self._positions[name] for name in self._names})

    def fault(self, now: float) -> str:
        """What is wrong with a joint that the state holds an old value of; empty if nothing."""
        ages = {name: now - self._stamps.get(name, -math.inf) for name in self._names}
        for name, age in ages.items():
            if name in self._spoiled and age > _NAN_GRACE:
                return f"The position of {name} is not a number"
        oldest = max(ages, key=ages.__getitem__)
        if min(ages.values()) < _SILENCE / 2 and ages[oldest] > _SILENCE:
            return f"No joint state has arrived for {oldest} in the last {_SILENCE} s"
        return ""


class JointInbox:
    """The driver's joint states, for a node that fetches them when it needs them."""

    def __init__(self, node: Node, profile: Profile, hardware: bool) -> None:
        driver = driver_of(profile, hardware)
        self.merger, self._hardware = JointMerger(profile), hardware
        depth = max(math.ceil(driver.joint_state_rate * _BACKLOG), _FEWEST_KEPT)
        self._subscriptions = [
            MatchedSubscription(node, JointStateMsg, topic, None, depth)
            for topic in driver.joint_state_topics
        ]

    def take(self) -> list[JointState]:
        """The states since the last call, oldest first."""
        arrivals = [arrival for source in self._subscriptions for arrival in source.take()]
        states = [
            self.merger.add(arrival.message, arrival.time if self._hardware else None)
            for arrival in (_thinned(arrivals) if self._hardware else arrivals)
        ]
        return [state for state in states if state]


def _thinned(arrivals: list[Arrival]) -> list[Arrival]:
    """Not for the plain simulator, whose states come in bursts when it outruns the clock."""
    newest = {(len(a.data), a.data[_NAMES], int(a.time / _PERIOD)): a for a in arrivals}
    return sorted(newest.values(), key=lambda arrival: arrival.time)
