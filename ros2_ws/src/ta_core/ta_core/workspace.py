"""The work area, and what the words for directions and regions mean in it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ta_core.signals import Array

Viewpoint = Literal["viewer", "robot"]

SIDES = ("left", "right", "front", "back")
CORNERS = ("back left", "back right", "front left", "front right")
_VIEWER_AXES = {"left": (0, -1), "right": (0, 1), "front": (1, 0), "back": (-1, 0)}
_ROBOT_AXES = {"inner": (-1, 0), "outer": (1, 0)}
"""The sides nearest to and farthest from the robot, from any viewpoint."""
_OUTSKIRTS = 0.1
"""How far outside the work area the arm still fetches an object, in metres."""
_HALF_DEPTH = 0.2
"""Of the smallest work area that has room for regions of full size."""
_BORDER = (0.15, 0.2)


@dataclass(frozen=True)
class Workspace:
    """A rectangle of the table, in metres in the work frame."""

    x: tuple[float, float]
    y: tuple[float, float]
    viewpoint: Viewpoint = "viewer"
    """Whose left is meant: a viewer's across the table, facing the robot, or the robot's own."""
    scale: float = 1.0
    """Of the objects that suit the arm, and of what counts as near. At 1, a cube is 4 cm."""

    @property
    def centre(self) -> Array:
        return np.array([sum(self.x), sum(self.y)]) / 2

    @property
    def half_size(self) -> Array:
        return np.array([self.x[1] - self.x[0], self.y[1] - self.y[0]]) / 2

    @property
    def spread(self) -> float:
        """The scale of sides, corners and the middle, which must also fit a small area."""
        return min(self.scale, round(float(self.half_size.min()) / _HALF_DEPTH, 9))

    @property
    def table(self) -> "Workspace":
        """The part of a simulated table where objects may stand. The robot is behind it."""
        dx, dy = self.spread * np.array(_BORDER)
        ends = np.round(
            [self.x[0] - dx, self.x[1] + dx, self.y[0] - dy, self.y[1] + dy], 4
        ).tolist()
        return replace(self, x=(ends[0], ends[1]), y=(ends[2], ends[3]))

    def axis(self, direction: str) -> Array:
        """The unit vector toward a side ("left", "inner"), or diagonally ("back left")."""
        if direction in _ROBOT_AXES:
            return np.array(_ROBOT_AXES[direction], dtype=float)
        total = np.sum([_VIEWER_AXES[side] for side in direction.split()], axis=0)
        return np.asarray(total / np.linalg.norm(total) * (1 if self.viewpoint == "viewer" else -1))

    def to_edge(self, xy: Array, side: str) -> Array:
        """Distance from points (..., 2) to one side; negative beyond it."""
        axis = self.axis(side)
        return np.asarray(np.abs(axis) @ self.half_size - (xy - self.centre) @ axis)

    def inset(self, xy: Array) -> Array:
        """Distance from points (..., 2) to the nearest side; negative outside."""
        x, y = xy[..., 0], xy[..., 1]
        across = np.minimum(y - self.y[0], self.y[1] - y)
        return np.asarray(np.minimum(np.minimum(x - self.x[0], self.x[1] - x), across))

    def within_reach(self, xy: tuple[float, float]) -> bool:
        """Whether the arm fetches an object from there."""
        return bool(self.inset(np.array(xy)) >= -_OUTSKIRTS * self.spread)

    def landmark(self, region: str) -> Array:
        """The middle, the midpoint of a side, or a corner."""
        sides = [] if region == "middle" else region.split()
        return self.centre + sum((self.axis(side) * self.half_size for side in sides), np.zeros(2))
