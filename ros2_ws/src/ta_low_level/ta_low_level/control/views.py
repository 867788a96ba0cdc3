"""What perception says, and whether it is fresh."""

from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import Profile
from ta_core.scene import Scene

_MAX_AGE = 2.0
"""Seconds, in the plain simulator."""
_AHEAD = 0.5
"""A scene from further in the future than this is from before a clock jumped back."""


class Views:
    def __init__(self, profile: Profile, hardware: bool) -> None:
        self.newest: Scene | None = None
        timeout = profile.safety.camera_timeout + 1 / profile.camera.rate
        self._max_age, self._now = timeout if hardware else _MAX_AGE, 0.0

    def update(self, now: float, view: Scene | None) -> None:
        self._now, self.newest = now, view or self.newest

    def taken_since(self, time: float) -> Scene | None:
        """The newest scene, if it is recent and was not taken before `time`."""
        view, earliest = self.newest, max(time, self._now - self._max_age)
        return view if view and earliest <= view.stamp <= self._now + _AHEAD else None

    def live(self) -> Scene:
        """The newest scene. Raises TaskError unless it is recent."""
        if (view := self.taken_since(self._now - self._max_age)) is None:
            raise self.stale()
        return view

    def stale(self) -> TaskError:
        cause = self.newest.fault if self.newest else ""
        if self.newest and self.newest.stamp > self._now + _AHEAD:
            cause = "Its clock is ahead of this machine's."
        cause = cause or "Check it and the perception node."
        return TaskError(ErrorCode.STALE_SENSOR, f"No fresh scene arrives from the camera. {cause}")
