"""The fingers under command. A gripper's own verdicts are not trusted: only its measured width."""

import math

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import Profile

from ta_low_level.control.arm import ArmControl
from ta_low_level.control.feedback import Feedback
from ta_low_level.driver.adapter import Adapter
from ta_low_level.routes.collision import Grip

_ROUGHLY = 1.25
"""By how many of the hand's slacks an irregular thing may be narrower than it looked."""


class FingerControl:
    def __init__(
        self,
        profile: Profile,
        adapter: Adapter,
        feedback: Feedback,
        arm: ArmControl,
        hardware: bool,
    ) -> None:
        self.tolerance = 0.003 if hardware else 0.002
        """Metres from an opening at which they count as there."""
        self.grace = 1.0 if hardware else 0.1
        """Seconds by which they may be late. Franka's hand is slow to take up each command."""
        self.goal: float | None = None
        """The opening that they must have from `due` on; None if any will do."""
        self.due = -math.inf
        """On the controller's clock."""
        self._hand, self._adapter, self._feedback, self._arm = profile.hand, adapter, feedback, arm
        self._arrived = False

    @property
    def opening(self) -> float:
        return self._feedback.state.opening

    @property
    def at_goal(self) -> bool:
        return self.goal is None or abs(self.opening - self.goal) <= self.tolerance

    def open_to(self, opening: float) -> None:
        """Start to move them, with nothing to hold."""
        self._arm.filter.check_fingers(opening)
        self._move(self._adapter.stops(self.opening, opening))
        self.goal, self._arrived = opening, False

    def close_on(self, width: float, exact: bool = True) -> None:
        """Start to press on something that should be `width` wide, or else roughly so."""
        least = width if exact else width - _ROUGHLY * self._hand.slack
        self._move([self._adapter.grasp_opening(self.opening, width, least)])
        self.goal = None

    def hold(self, grip: Grip) -> bool:
        return self.met(grip) and abs(self.opening - grip.width) < self._adapter.grasp_window

    def met(self, grip: Grip) -> bool:
        """Whether they have stopped at the object, even if they do not press on it."""
        return self._hand.could_hold(grip.item, grip.width, self.opening)

    def supervise(self, now: float) -> None:
        """Raises TaskError if they are not at their goal when they should be."""
        late = self._arm.time - (now - self._feedback.state.stamp) - self.due
        if self.at_goal:
            self._arrived = True
        elif late > self.grace and not self._arm.paused:
            if self._arrived:
                message = "The open fingers ran into something. Let things settle and try again."
                raise TaskError(ErrorCode.GRASP_FAILED, message)
            raise TaskError(
                ErrorCode.NO_RESPONSE,
                f"The fingers do not move to an opening of {self.goal:.3f} m. Check that the "
                "gripper's controller is active and that nothing blocks them.",
            )

    def _move(self, stops: list[float]) -> None:
        adapter, arm = self._adapter, self._arm
        openings = [float(np.clip(self.opening, 0, self._hand.max_opening)), *stops]
        start = arm.time + adapter.driver.latency
        arm.outbox += adapter.move_fingers(start, openings)
        if adapter.driver.gripper == "arm_joint":
            arm.hold()
        self.due = start + adapter.travel_time(openings) + self.grace * max(len(stops) - 1, 0)
