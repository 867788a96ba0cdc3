"""Strokes that take the hand in a straight line. Each is None where the arm cannot follow it."""

from dataclasses import replace

import numpy as np
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.signals import Array

from ta_low_level.routes.timing import Stroke

_SPEED, _ACCELERATION = 0.6, 2.5
_SPACING = 0.03
"""Metres between waypoints, at a scale of 1."""
_BEND_SHARE = 0.4
_LEAN = 1.0
"""Radians by which an arm of five joints may tilt its hand, to rise higher than it can upright."""


class Lines:
    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self._kinematics, self._spacing = kinematics, _SPACING * profile.workspace.scale
        self._for_bends = _BEND_SHARE * np.array(profile.arm.max_acceleration)

    def along(
        self, start: Array, shift: Array, speed: float = _SPEED, acceleration: float = _ACCELERATION
    ) -> Stroke | None:
        """By `shift` (3,), without turning."""
        pose, length = self._kinematics.forward(start), float(np.linalg.norm(shift))
        waypoints, steps = [start], int(length / self._spacing) + 2
        for _ in range(steps):
            pose[:3, 3] += shift / steps
            positions = self._kinematics.inverse(pose, waypoints[-1], _LEAN)
            if positions is None:
                return None
            waypoints.append(positions)
        rate = speed / length
        if self._kinematics.can_lean:
            # The path bends where the hand begins to lean. That must not slow the whole motion.
            bends = np.abs(np.diff(waypoints, 2, axis=0)) * steps**2 / self._for_bends
            rate = min(rate, float(bends.max() + 1e-9) ** -0.5)
        return Stroke(np.array(waypoints), rate, acceleration / length)

    def rise(self, start: Array, height: float, corner: float) -> list[Stroke] | None:
        """Straight up through `height` and on round the corner; no stroke if it is that high."""
        climb = height - self._kinematics.forward(start)[2, 3]
        if climb <= 0:
            return []
        line = self.along(start, np.array([0, 0, climb + corner]))
        return [replace(line, lead_out=corner / (climb + corner))] if line else None

    def sidestep(self, start: Array, distance: float) -> Stroke | None:
        """Along the closing axis. A positive distance takes a fixed jaw toward the other."""
        fingers = self._kinematics.fingers
        inward = np.sign(fingers.middle(fingers.widest)[1, 3])
        return self.along(start, distance * inward * self._kinematics.forward(start)[:3, 1])
