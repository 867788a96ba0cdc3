"""Puts a profile's robot together: arm, gripper, calibration, grasp point and work frame."""

import os
import sys
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ta_core.documents import DocumentError, within
from ta_core.driver_urdf import adopt_kinematics, adopt_riders
from ta_core.links import LinkTree, add_fixed_joint

if TYPE_CHECKING:
    from ta_core.profile import Profile

_NAMING = {"link": "name", "joint": "name", "parent": "link", "child": "link", "mimic": "joint"}


def assemble(profile: "Profile") -> LinkTree:
    """The whole robot, with absolute mesh paths. Its root is where the work frame is.

    Each call gives a copy of its own. Raises DocumentError, naming the profile's field.
    """
    return LinkTree(deepcopy(_assembled(profile)))


@lru_cache(maxsize=8)
def _assembled(profile: "Profile") -> Element:
    arm, gripper = profile.arm, profile.gripper
    tree = _read("urdf", profile.urdf, profile.rename)
    if gripper.urdf and gripper.mount:
        _require_link(tree, "gripper.mount.link", gripper.mount.link)
        hand = _read("gripper.urdf", gripper.urdf, profile.rename)
        if shared := sorted(hand.links.keys() & tree.links.keys()):
            raise DocumentError(f"gripper.urdf: the arm's URDF has a link {shared[0]!r} already")
        tree.robot.extend(hand.robot)
        add_fixed_joint(tree.robot, gripper.mount.link, hand.root, gripper.mount.pose)
        tree = LinkTree(tree.robot)
    _check_names(tree, profile)
    if arm.tool_offset:
        SubElement(tree.robot, "link", name=arm.tool)
        add_fixed_joint(tree.robot, arm.tool_frame, arm.tool, arm.tool_offset.pose)
        tree = LinkTree(tree.robot)
    if profile.driver_urdf:
        tree = _adopt_driver_urdf(tree, profile)
    _narrow_ranges(tree, profile)
    root = np.linalg.inv(profile.table.pose) @ tree.poses(profile.base_frame)[tree.root]
    if not np.allclose(root, np.eye(4), atol=1e-9):
        SubElement(tree.robot, "link", name="work_frame")
        add_fixed_joint(tree.robot, "work_frame", tree.root, root)
    return tree.robot


def _read(field: str, path: Path, names: dict[str, str]) -> LinkTree:
    try:
        robot = _parse(path.read_bytes())
        for part in robot.iter():
            if (key := _NAMING.get(part.tag)) and part.get(key) in names:
                part.set(key, names[part.attrib[key]])
        for link in robot.findall("link"):
            _locate_meshes(link, path)
        return LinkTree(robot)
    except (DocumentError, OSError) as error:
        raise DocumentError(f"{field}: {path}: {error}") from None


def _parse(text: str | bytes) -> Element:
    """Only what describes the robot's body: no transmissions, plug-ins or controllers."""
    try:
        whole = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise DocumentError(f"not valid XML: {error}") from None
    if any("xacro}" in part.tag for part in whole.iter()):
        raise DocumentError("holds xacro macros. Expand it with `xacro` first")
    robot = Element("robot", name=whole.get("name", "robot"))
    robot.extend(part for part in whole if part.tag in ("link", "joint", "material"))
    return robot


def _adopt_driver_urdf(tree: LinkTree, profile: "Profile") -> LinkTree:
    with within("robot_description"):
        theirs = LinkTree(_parse(profile.driver_urdf.strip()))
        twins = adopt_kinematics(tree, theirs, profile)
        for link in adopt_riders(tree, theirs, twins):
            _locate_meshes(link, profile.urdf)
        return LinkTree(tree.robot)


def _require_link(tree: LinkTree, field: str, name: str) -> None:
    if name not in tree.links:
        raise DocumentError(f"{field}: the URDF has no {name!r}")


def _check_names(tree: LinkTree, profile: "Profile") -> None:
    arm, gripper = profile.arm, profile.gripper
    for old, new in profile.rename.items():
        if new not in tree.links and new not in tree.joints:
            raise DocumentError(f"rename: the URDF has no {old!r}")
    _require_link(tree, "base_frame", profile.base_frame)
    _require_link(tree, "arm.tool_frame", arm.tool_frame)
    for index, pad in enumerate(gripper.pads or ()):
        _require_link(tree, f"gripper.pads[{index}].link", pad.link)
    moving = [name for name, joint in tree.joints.items() if joint.kind != "fixed"]
    for field, names in (("arm.joints", arm.joints), ("gripper.joints", gripper.joints)):
        for name in (name for name in names if name not in moving):
            known = ", ".join(moving)
            raise DocumentError(f"{field}: the URDF has no {name!r} that moves, only {known}")
    if shared := sorted(set(arm.joints) & set(gripper.joints)):
        raise DocumentError(f"gripper.joints: {shared[0]!r} is one of arm.joints")
    if any(joint.kind != "fixed" for joint in tree.chain(profile.base_frame)):
        raise DocumentError(f"base_frame: {profile.base_frame!r} moves with the arm")
    chain = [joint.name for joint in tree.chain(arm.tool_frame) if joint.kind != "fixed"]
    if set(chain) != set(arm.joints):
        raise DocumentError(f"arm.joints: those that move arm.tool_frame are [{', '.join(chain)}]")


def _narrow_ranges(tree: LinkTree, profile: "Profile") -> None:
    arm = profile.arm
    for index, joint in enumerate(tree.joints[name] for name in arm.joints):
        ends = list(joint.range)
        for end, field in enumerate(("min_position", "max_position")):
            if (values := getattr(arm, field)) is None:
                continue
            if not ends[0] - 1e-3 <= values[index] <= ends[1] + 1e-3:
                raise DocumentError(
                    f"arm.{field}[{index}]: {values[index]:g} is outside the range of "
                    f"{joint.name}, {ends[0]:.4g} to {ends[1]:.4g} radians"
                )
            ends[end] = values[index]
        joint.set_range(*ends)


def _locate_meshes(link: Element, urdf: Path) -> None:
    """A shape that is only for show is dropped if its mesh is missing."""
    for shape in list(link):
        for mesh in shape.iter("mesh"):
            name = mesh.get("filename", "")
            if path := next((p for p in _mesh_paths(name, urdf) if p.is_file()), None):
                mesh.set("filename", str(path))
            elif shape.tag == "visual":
                link.remove(shape)
            else:
                raise DocumentError(
                    f"cannot find the mesh {name} of the link {link.get('name')}. "
                    "Source the workspace that holds it"
                )


def _mesh_paths(name: str, urdf: Path) -> list[Path]:
    """A package may be above the URDF, in a sourced workspace, or in a wheel such as cmeel's."""
    if not name.startswith("package://"):
        return [urdf.parent / unquote(name.removeprefix("file://"))]
    prefixes = [Path(p) for p in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if p]
    prefixes += [Path(p, "cmeel.prefix") for p in sys.path if p.endswith("-packages")]
    folders = [*urdf.parents, *(prefix / "share" for prefix in prefixes)]
    return [folder / name.removeprefix("package://") for folder in folders]
