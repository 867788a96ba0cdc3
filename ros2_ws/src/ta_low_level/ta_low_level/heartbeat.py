"""Whether the planner is alive, judged by when its heartbeats arrive."""

from collections import deque
from dataclasses import replace

from ta_core.errors import ErrorCode, TaskError

from ta_low_level.driver.status import DriverStatus

_BEATS, _USUAL = 100, 0.9
"""Of this many gaps between beats, this share is no longer than the usual one."""
_FIRST_GAP = 0.1


class PlannerHeartbeat:
    """What counts as late adapts to the link, so a lossy one does not keep halting the arm."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._last: float | None = None
        self._gaps: deque[float] = deque(maxlen=_BEATS)

    def beat(self, time: float) -> None:
        if self._last is not None:
            self._gaps.append(max(time - self._last, 0.0))
        self._last = time

    def restrict(self, now: float, status: DriverStatus) -> DriverStatus:
        """A silent planner could not cancel the move, so the arm waits, and in the end gives up.

        One that has never been heard is not missed.
        """
        if status.fault or self._last is None:
            return status
        if (silence := now - self._last) <= self._timeout:
            return replace(status, may_move=False) if silence > 2 * self._usual_gap else status
        self._last = None
        message = (
            f"The planner's heartbeat has stopped for {silence:.1f} s. "
            "Check its node, and the network if it runs on another machine."
        )
        return replace(status, fault=TaskError(ErrorCode.NO_RESPONSE, message))

    @property
    def _usual_gap(self) -> float:
        return sorted(self._gaps)[int(len(self._gaps) * _USUAL)] if self._gaps else _FIRST_GAP
