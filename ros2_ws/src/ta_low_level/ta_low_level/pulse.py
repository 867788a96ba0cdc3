"""Whether the planner is alive, judged by when its heartbeats arrive."""

from collections import deque

_BEATS, _USUAL = 100, 0.9
"""Of this many gaps between beats, this share is no longer than the usual one."""
_FIRST_GAP = 0.1


class Pulse:
    """What counts as late adapts to the link, so a lossy one does not keep halting the arm."""

    def __init__(self) -> None:
        self._last: float | None = None
        self._gaps: deque[float] = deque(maxlen=_BEATS)

    def beat(self, time: float) -> None:
        if self._last is not None:
            self._gaps.append(max(time - self._last, 0.0))
        self._last = time

    def forget(self) -> None:
        self._last = None

    def silence(self, now: float) -> float:
        """Seconds since the last beat. A planner that has never been heard is not missed."""
        return 0.0 if self._last is None else now - self._last

    def is_late(self, now: float) -> bool:
        usual = sorted(self._gaps)[int(len(self._gaps) * _USUAL)] if self._gaps else _FIRST_GAP
        return self.silence(now) > 2 * usual
