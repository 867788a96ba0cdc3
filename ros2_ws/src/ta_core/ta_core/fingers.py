"""The gripper as one number: the opening, in metres between the pads."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ta_core.assembly import assemble
from ta_core.documents import DocumentError
from ta_core.links import LinkTree
from ta_core.signals import Array

if TYPE_CHECKING:
    from ta_core.profile import Profile

_SAMPLES = 65
_STILL = 1e-3
"""A pad that moves less than this, in metres, is a fixed jaw."""


class Fingers:
    """Sliding fingers, a linkage with mimic joints, or one jaw that swings against another.

    It is measured from the URDF once, so keep it. Raises DocumentError, naming the field.
    """

    def __init__(self, profile: "Profile", tree: LinkTree | None = None) -> None:
        tree, gripper = tree or assemble(profile), profile.gripper
        self.joints = gripper.joints
        """Those that are commanded."""
        leaders = {tree.joints[name].leader for name in self.joints}
        linked = [joint for joint in tree.joints.values() if joint.leader in leaders]
        strokes = {name: np.linspace(*tree.joints[name].range, _SAMPLES) for name in leaders}
        table = {j.name: j.following(strokes[j.leader]) for j in linked}
        pads = _pad_paths(profile, tree, table)
        pads = pads[np.argsort(pads.mean(axis=1))]
        rows = _rising(pads[1] - pads[0])
        gaps = (pads[1] - pads[0])[rows]
        self.narrowest, self.widest = float(gaps[0]), float(gaps[-1])
        """Where the joints' ranges end. The first is negative if the pads could overlap."""
        # Fingers that stop just short of each other count as closed there.
        left = max(self.narrowest, 0.0)
        self._openings: Array = gaps - np.interp(gaps, [left, 4 * left], [left, 0.0])
        self._middles: Array = pads.mean(axis=0)[rows]
        self._table = {name: positions[rows] for name, positions in table.items()}
        self.has_fixed_jaw = bool(np.ptp(pads, axis=1).min() <= _STILL)
        self.speed = gripper.speed * (1 if self.has_fixed_jaw else 2)
        """At which the opening changes."""
        widest = min(profile.hand.max_opening, self.widest)
        travel = max(float(np.abs(self.command(widest) - self.command(0.0)).sum()), 1e-9)
        self.lever = widest / travel
        """Metres of opening for each metre or radian of one commanded joint, on average."""
        self.joint_speed = self.speed / self.lever / len(self.joints)
        self.joint_effort = gripper.force * self.lever
        """The force or the torque of each commanded joint at which the pads press in full."""

    def opening(self, positions: Mapping[str, float]) -> float:
        """From joint positions by name. NaN if none of `joints` is there, or one is not finite."""
        openings = [self._opening(n, positions[n]) for n in self.joints if n in positions]
        return sum(openings) / len(openings) if openings else np.nan

    def positions(self, opening: float) -> dict[str, float]:
        """Every joint of the gripper, with those that mimic another."""
        return {n: float(np.interp(opening, self._openings, q)) for n, q in self._table.items()}

    def command(self, opening: float) -> Array:
        """The positions of `joints`."""
        return np.array([np.interp(opening, self._openings, self._table[n]) for n in self.joints])

    def middle(self, opening: float) -> Array:
        """(4, 4): the point between the pads, in the tool frame. Only a fixed jaw shifts it."""
        pose = np.eye(4)
        pose[1, 3] = np.round(np.interp(opening, self._openings, self._middles), 6)
        return pose

    def _opening(self, joint: str, position: float) -> float:
        column = self._table[joint]
        sense = 1 if column[-1] > column[0] else -1
        opening = np.interp(sense * position, sense * column, self._openings)
        return float(opening) if np.isfinite(position) else np.nan


def _pad_paths(profile: "Profile", tree: LinkTree, table: dict[str, Array]) -> Array:
    """(2, samples): where the pads are along the tool frame's y, as the joints run their range."""
    tool, pads = profile.arm.tool, profile.gripper.pads
    poses = tree.poses(tool)
    if pads is None:
        joints = [tree.joints[name] for name in table]
        if any(joint.kind != "prismatic" for joint in joints):
            raise DocumentError("gripper.pads: missing. Fingers that do not slide need them")
        if any(abs(poses[joint.child][1, :3] @ joint.axis) < 0.99 for joint in joints):
            raise DocumentError("arm.tool_frame: the fingers must close along its y axis")
        half = np.abs(list(table.values())).sum(axis=0) / 2
        return np.array([-half, half])
    paths = []
    for pad in pads:
        chain = tree.chain(pad.link)
        first = next((i for i, joint in enumerate(chain) if joint.name in table), len(chain))
        path = np.tile(poses[chain[first - 1].child], (_SAMPLES, 1, 1))
        for joint in chain[first:]:
            path = path @ joint.poses(table.get(joint.name, np.zeros(_SAMPLES)))
        paths.append(path[:, 1] @ pad.pose[:, 3])
    return np.array(paths)


def _rising(openings: Array) -> list[int]:
    """The rows from the narrowest opening to the widest. Past that, a jaw swings back."""
    first, last = int(openings.argmin()), int(openings.argmax())
    return list(range(first, last + 1) if first <= last else range(first, last - 1, -1))
