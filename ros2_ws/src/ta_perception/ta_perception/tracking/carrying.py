"""Follows an object through the hand, where the camera cannot, from the joint states."""

from dataclasses import dataclass, replace

import numpy as np
from ta_core.clearance import Hand

from ta_perception.image.arm import Gripper
from ta_perception.image.optics import Optics
from ta_perception.solids.solid import CONVEX, Solid
from ta_perception.tracking.tracker import Tracker

_GRIP = 0.005
"""Fingers hold a plain shape while their opening is this close to its width."""
_ROUGH_GRIP = 0.014
"""A thing may be this much thinner between the fingers than its points say."""
_MOVED = 0.002
"""The least change in the opening that is no jitter."""
_SHUT = 0.0008


@dataclass(frozen=True)
class Load:
    """An object, and the gripper when it was around it."""

    id: int
    solid: Solid
    gripper: Gripper
    width: float
    """Of what is between the fingers."""
    offset: float = 0.0
    """Of the middle of that, along the closing axis."""

    def is_pinched(self, opening: float) -> bool:
        thinner = _ROUGH_GRIP if self.solid.body else _GRIP
        return max(self.width - thinner, _SHUT) < opening < self.width + _GRIP

    def moved_with(self, gripper: Gripper) -> Solid:
        """Closing fingers centre what they take, and square up a cube."""
        solid, before = self.solid, self.gripper
        x, y, z = gripper.pose[:3, 3].tolist()
        z += solid.centre[2] - float(before.pose[2, 3])
        if not solid.body:
            turned = Solid.from_pose(solid.label, solid.color, np.array([x, y, z, 0, gripper.yaw]))
            return replace(turned, extents=solid.extents)
        turn = np.exp(1j * (gripper.yaw - before.yaw))
        lever = np.subtract(solid.centre, before.pose[:3, 3] + self.offset * before.pose[:3, 1])
        spot = complex(x, y) + complex(*lever[:2]) * complex(turn)
        yaw = float(np.angle(np.exp(1j * solid.yaw) * turn))
        return replace(solid, centre=(spot.real, spot.imag, z), yaw=yaw)


class Carrier:
    def __init__(self, tracker: Tracker, hand: Hand) -> None:
        self._tracker, self._hand = tracker, hand
        self._between_fingers: Load | None = None
        self._load: Load | None = None
        self._before: Gripper | None = None
        self._opening = 0.0
        """In the last frame; with a load, the least since it was taken."""

    def update(self, gripper: Gripper, optics: Optics) -> tuple[int, Solid] | None:
        """The id and the pose of what the hand holds, if anything."""
        opening = gripper.opening
        if load := self._load:
            widest = self._opening + 2 * _MOVED if load.solid.body else load.width + _GRIP
            if opening >= widest:
                self._load = None
                self._tracker.put(load.id, load.moved_with(self._as_it_held(gripper)), optics)
            elif opening < load.width and not load.is_pinched(opening):
                self._load = None
                self._tracker.lose(load.id, load.moved_with(gripper))
            self._opening = min(self._opening, opening) if self._load else opening
        else:
            # Between two frames the fingers may close and the hand lift, so the last one counts.
            around = self._around(gripper)
            candidate, self._between_fingers = around or self._between_fingers, around
            closing, self._opening = opening < self._opening - _MOVED, opening
            if (
                candidate
                and candidate.is_pinched(opening)
                and (closing or not candidate.solid.body)
            ):
                self._load, self._between_fingers = candidate, None
                self._tracker.take(candidate.id)
        self._before = gripper
        return (self._load.id, self._load.moved_with(gripper)) if self._load else None

    def _as_it_held(self, gripper: Gripper) -> Gripper:
        """A jaw that opens on one side takes the middle with it, but not the object."""
        pose, before = gripper.pose.copy(), (self._before or gripper).pose
        if np.linalg.norm((before - pose)[:2, 3]) < self._hand.slack:
            pose[:2, 3] = before[:2, 3]
        return replace(gripper, pose=pose)

    def _around(self, gripper: Gripper) -> Load | None:
        """Of several, such as a box and what is in it, the fingers meet the widest first."""
        tool, loads = gripper.pose[:3, 3:], []
        for track_id, solid in self._tracker.solids.items():
            if solid.label in CONVEX and solid.distance(tool)[0] < 0:
                loads.append(Load(track_id, solid, gripper, solid.width))
            elif solid.body and solid.distance(tool)[0] < self._hand.finger_reach:
                x, y, z = gripper.pose[:3, :3].T @ (solid.skin() - tool)
                beside = np.abs(x) < max(self._hand.finger_width / 2, solid.body.spacing)
                level = (z < self._hand.finger_reach) & (z > -self._hand.palm_height / 2)
                y = y[
                    beside & level & (np.abs(y) < max(gripper.opening, self._opening) / 2 + _GRIP)
                ]
                if len(y) > 2:
                    middle = float(y.max() + y.min()) / 2
                    loads.append(Load(track_id, solid, gripper, float(np.ptp(y)), middle))
        return max(reversed(loads), key=lambda load: load.width, default=None)
