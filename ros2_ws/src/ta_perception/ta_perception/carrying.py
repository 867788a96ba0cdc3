"""Follows an object through the hand, where the camera cannot, from the joint states."""

from dataclasses import dataclass, replace

import numpy as np

from ta_perception.arm import Gripper
from ta_perception.solids import CONVEX, Solid
from ta_perception.tracking import Tracker
from ta_perception.view import Optics

_GRIP = 0.005
"""Fingers hold an object while their opening is this close to its width."""


@dataclass(frozen=True)
class Load:
    """An object, and the gripper when it was around it."""

    id: int
    solid: Solid
    gripper: Gripper

    def fits(self, gripper: Gripper) -> bool:
        return abs(gripper.opening - self.solid.width) < _GRIP

    def moved_with(self, gripper: Gripper) -> Solid:
        """Closing fingers centre what they take, and square it up."""
        x, y, z = gripper.pose[:3, 3].tolist()
        z += self.solid.centre[2] - float(self.gripper.pose[2, 3])
        pose = np.array([x, y, z, self.solid.width, gripper.yaw])
        turned = Solid.from_pose(self.solid.label, self.solid.color, pose)
        return replace(turned, extents=self.solid.extents)


class Carrier:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._between_fingers: Load | None = None
        self._load: Load | None = None

    def update(self, gripper: Gripper, optics: Optics) -> tuple[int, Solid] | None:
        """The id and the pose of what the hand holds, if anything."""
        if load := self._load:
            if not load.fits(gripper):
                self._load = None
                if gripper.opening > load.solid.width:
                    self._tracker.put(load.id, load.moved_with(gripper), optics)
                else:
                    self._tracker.lose(load.id, load.moved_with(gripper))
        else:
            # Between two frames the fingers may close and the hand lift, so the last one counts.
            around = self._around(gripper)
            candidate, self._between_fingers = around or self._between_fingers, around
            if candidate and candidate.fits(gripper):
                self._load, self._between_fingers = candidate, None
                self._tracker.take(candidate.id)
        return (self._load.id, self._load.moved_with(gripper)) if self._load else None

    def _around(self, gripper: Gripper) -> Load | None:
        tool = gripper.pose[:3, 3:]
        solids = {i: s for i, s in self._tracker.solids.items() if s.label in CONVEX}
        inside = [Load(i, s, gripper) for i, s in solids.items() if s.distance(tool)[0] < 0]
        return inside[-1] if inside else None
