"""Stamps from another machine's clock, as times on this one's."""

import math

_EARLY, _LATE = 0.02, 0.2
"""Seconds by which a message may seem to arrive before its stamp, or later than is usual."""
_DRIFT = 5e-4
"""The most that two clocks drift apart, in seconds a second. It is NTP's limit."""
_EVIDENCE = 3
"""Messages, before a clock is taken to be wrong."""


class ForeignClock:
    """Follows one stream. Its quickest message shows how far the two clocks are apart.

    Stamps that could be right are kept as they are. A stream that falls behind is not mistaken
    for a clock that has changed: its messages come out as old as they are.
    """

    def __init__(self, latency: float = 0.0) -> None:
        """`latency` is how long a message usually takes, which stamps alone cannot show."""
        self._latency = latency
        self._lag, self._count = math.inf, 0
        self._stamp = self._arrival = 0.0

    @property
    def offset(self) -> float:
        """What is added to a stamp; zero while the clocks seem to agree."""
        agree = self._count == 0 or -_EARLY <= self._lag <= self._latency + _LATE
        return 0.0 if agree else self._lag - self._latency

    def local(self, stamp: float, now: float) -> float | None:
        """When a message that arrives `now` was made. None for a repeat, and just after a jump."""
        if stamp == 0:  # Some drivers do not stamp at all.
            return now - self._latency
        last, self._stamp = self._stamp, stamp
        if stamp < last:
            self._lag, self._count = math.inf, 0
        if stamp <= last:
            return None
        self._lag = min(self._lag + _DRIFT * max(now - self._arrival, 0), now - stamp)
        self._arrival, self._count = now, self._count + 1
        return stamp + self.offset if self._count >= _EVIDENCE or not self.offset else None
