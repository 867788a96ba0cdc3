"""Whether a profile agrees with its URDF. The low level makes the checks that need a solver."""

from dataclasses import fields
from typing import TYPE_CHECKING

import numpy as np

from ta_core.assembly import assemble
from ta_core.documents import DocumentError
from ta_core.fingers import Fingers
from ta_core.links import LinkTree

if TYPE_CHECKING:
    from ta_core.profile import Profile

_FEWEST_JOINTS = 5
_LARGEST_HAND = 0.5
_ROUNDING = 0.002


def check_agreement(profile: "Profile") -> None:
    """Raises DocumentError, naming the field."""
    tree = assemble(profile)
    _check_joints(profile, tree)
    _check_hand(profile, Fingers(profile, tree))
    _check_length(profile, tree)


def _check_joints(profile: "Profile", tree: LinkTree) -> None:
    arm = profile.arm
    if len(arm.joints) < _FEWEST_JOINTS:
        raise DocumentError(f"arm.joints: grasping from above takes {_FEWEST_JOINTS} or more")
    for index, joint in enumerate(tree.joints[name] for name in arm.joints):
        (lower, upper), home, speed = joint.range, arm.home[index], arm.max_velocity[index]
        if not lower <= home <= upper:
            raise DocumentError(
                f"arm.home[{index}]: {home:g} is outside the range of {joint.name}, "
                f"{lower:.4g} to {upper:.4g} radians"
            )
        if speed > joint.max_velocity + _ROUNDING:
            raise DocumentError(
                f"arm.max_velocity[{index}]: {speed:g} is over the URDF's limit for "
                f"{joint.name}, {joint.max_velocity:g} rad/s"
            )


def _check_hand(profile: "Profile", fingers: Fingers) -> None:
    hand = profile.hand
    for name in (field.name for field in fields(hand)):
        if not 0 <= (value := getattr(hand, name)) <= _LARGEST_HAND:
            raise DocumentError(
                f"hand.{name}: {value:g} is not from 0 to {_LARGEST_HAND:g}; give it in metres"
            )
    if not 0 < hand.slack < hand.max_opening:
        raise DocumentError("hand.slack: must be over 0, and less than max_opening")
    if fingers.narrowest > hand.slack:
        raise DocumentError(
            f"gripper.pads: they come no closer than {fingers.narrowest:.3f} m "
            "along the tool frame's y axis"
        )
    if hand.max_opening > fingers.widest + _ROUNDING:
        raise DocumentError(
            f"hand.max_opening: in the URDF the fingers open only {fingers.widest:.3f} m"
        )


def _check_length(profile: "Profile", tree: LinkTree) -> None:
    """The arm cannot reach further than its links laid end to end."""
    chain = tree.chain(profile.arm.tool)
    while chain[0].kind == "fixed":
        chain.pop(0)
    shoulder = tree.poses(tree.root)[chain[0].child][:3, 3]
    length = sum(float(np.linalg.norm(joint.origin[:3, 3])) for joint in chain[1:])
    length += sum(np.abs(joint.range).max() for joint in chain if joint.kind == "prismatic")
    for x, y in ((x, y) for x in profile.workspace.x for y in profile.workspace.y):
        if np.linalg.norm(shoulder - (x, y, 0)) > length:
            raise DocumentError(
                f"workspace: its corner ({x:g}, {y:g}) is out of reach of an arm "
                f"{length:.2f} m long. Make it smaller, or check table.height"
            )
