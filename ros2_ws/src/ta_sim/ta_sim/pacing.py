"""When the simulator may take its next step."""

import math

_LONGEST_CATCH_UP = 0.1
"""Wall seconds. Time lost beyond this is given up, and not made good in a burst."""
_PATIENCE = 3.0
"""Wall seconds after which a silent follower is no longer waited for."""


class Pacer:
    """Keeps to wall time, or else runs free; either way it waits for followers that fall behind.

    A busy machine so gives slow motion, instead of late commands and stale scenes.
    """

    def __init__(self, step: float, real_time: bool) -> None:
        self._wall_step = step if real_time else 0.0
        self._due = -math.inf
        self._limits: dict[str, tuple[float, float]] = {}

    def allow(self, wall: float, follower: str, until: float) -> None:
        """`follower` can keep up until the simulated time `until`."""
        self._limits[follower] = (until, wall + _PATIENCE)

    def may_step(self, wall: float, simulated: float) -> bool:
        waiting = any(
            simulated > until + 1e-9 and wall < expiry for until, expiry in self._limits.values()
        )
        return wall >= self._due and not waiting

    def stepped(self, wall: float) -> None:
        self._due = max(self._due + self._wall_step, wall - _LONGEST_CATCH_UP)
