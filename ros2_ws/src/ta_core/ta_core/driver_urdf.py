"""Takes over what only a driver's `robot_description` knows: the calibration, and extra parts.

The shapes stay those of the profile's URDF, which the `hand` was measured from. So the driver's
meshes need not be installed, and its description may stop at the flange.
"""

from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from ta_core.documents import DocumentError
from ta_core.links import Joint, LinkTree
from ta_core.signals import Array

if TYPE_CHECKING:
    from ta_core.profile import Profile

_MOST_SHIFT, _MOST_TURN = 0.015, 0.05
"""Metres and radians. A link that lies further from its nominal place belongs to another model."""


def adopt_kinematics(ours: LinkTree, theirs: LinkTree, profile: "Profile") -> dict[str, str]:
    """Move our joints to where theirs are. Returns our names for the links that both have."""
    arm, base = profile.arm, profile.base_frame
    if base not in theirs.links:
        raise DocumentError(f"has no link {base!r}, which base_frame names")
    for name in (n for n in arm.joints if n not in theirs.joints):
        moving = ", ".join(n for n, joint in theirs.joints.items() if joint.kind != "fixed")
        raise DocumentError(f"has no joint {name!r}, which arm.joints names, only {moving}")
    nominal, actual = ours.poses(base), theirs.poses(base)
    carried = ours.below(ours.joints[_first(ours, arm.joints)].child)
    twins = {link: link for link in carried if link in theirs.links}
    twins |= {j.child: theirs.joints[n].child for n, j in ours.joints.items() if n in arm.joints}
    # The grasp point and the fingers are as `hand` and `gripper` describe them.
    hand = {link for name in _fingers(ours, profile) for link in ours.below(name)}
    poses = dict(nominal)
    for name, joint in ours.joints.items():
        if joint.child in twins and joint.child not in hand:
            poses[joint.child] = actual[twins[joint.child]]
            joint.set_origin(np.linalg.inv(poses[joint.parent]) @ poses[joint.child])
        else:
            poses[joint.child] = poses[joint.parent] @ joint.origin
        if name in arm.joints:
            _require_alike(joint, theirs.joints[name], nominal[joint.child], poses[joint.child])
            joint.set_axis(theirs.joints[name].axis)
            joint.set_range(*theirs.joints[name].range)
    return {their: our for our, their in twins.items() if our not in hand}


def adopt_riders(ours: LinkTree, theirs: LinkTree, twins: dict[str, str]) -> list[Element]:
    """Add the links that only they have, and that are fixed to the arm: a camera's mount, say."""
    added, names = [], dict(twins)
    for joint in theirs.joints.values():
        # Franka's `_sc` links are padded capsules for its own self-collision test.
        new = joint.child not in ours.links and not joint.child.endswith("_sc")
        if new and joint.kind == "fixed" and joint.parent in names and joint.child not in names:
            for parent in joint.element.findall("parent"):
                parent.set("link", names[joint.parent])
            joint.element.set("name", f"{joint.parent}-{joint.child}")
            names[joint.child] = joint.child
            added.append(theirs.links[joint.child])
            ours.robot.extend([added[-1], joint.element])
    return added


def _first(tree: LinkTree, joints: tuple[str, ...]) -> str:
    return next(name for name in tree.joints if name in joints)


def _fingers(tree: LinkTree, profile: "Profile") -> list[str]:
    """The links of the fingers, and the grasp point."""
    arm = profile.arm
    links = [
        j.child for j in tree.joints.values() if j.kind != "fixed" and j.name not in arm.joints
    ]
    return [*links, arm.tool]


def _require_alike(ours: Joint, theirs: Joint, nominal: Array, actual: Array) -> None:
    error = np.linalg.inv(nominal) @ actual
    shift = np.linalg.norm(error[:3, 3])
    turn = Rotation.from_matrix(error[:3, :3]).magnitude()
    turn = max(turn, np.arccos(np.clip(ours.axis @ theirs.axis, -1, 1)))
    if shift > _MOST_SHIFT or turn > _MOST_TURN:
        raise DocumentError(
            f"has {ours.name} {1000 * shift:.0f} mm and {np.degrees(turn):.0f} degrees from where "
            "the profile's urdf has it. Use this model's profile, or set urdf to the driver's file"
        )
