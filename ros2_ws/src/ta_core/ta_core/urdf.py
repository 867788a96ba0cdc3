"""One URDF serves RViz, the simulator and the kinematics."""

from copy import deepcopy
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from ta_core.assembly import assemble
from ta_core.documents import DocumentError
from ta_core.profile import Profile

_COMPILER = {
    "fusestatic": "false",
    "discardvisual": "false",
    "strippath": "false",
    "balanceinertia": "true",
}


def robot_description(profile: Profile) -> str:
    """The URDF's text with `file://` meshes, so that RViz needs no description package."""
    robot = robot_tree(profile)
    for mesh in robot.iter("mesh"):
        mesh.set("filename", Path(mesh.attrib["filename"]).as_uri())
    return ElementTree.tostring(robot, encoding="unicode")


def robot_tree(profile: Profile) -> ElementTree.Element:
    """The whole robot, with absolute mesh paths. A link with no look shows its collision shapes."""
    robot = assemble(profile).robot
    for link in robot.findall("link"):
        if link.find("visual") is None:
            for shape in map(deepcopy, link.findall("collision")):
                shape.tag = "visual"
                material = ElementTree.SubElement(shape, "material", name="plain")
                ElementTree.SubElement(material, "color", rgba="0.85 0.85 0.85 1")
                link.append(shape)
    return robot


def robot_spec(profile: Profile) -> mujoco.MjSpec:
    """The robot's collision geometry in the work frame, with a body for every link.

    Raises DocumentError if MuJoCo cannot use it.
    """
    text, overlaps = _for_mujoco(profile)
    spec = mujoco.MjSpec.from_string(text)
    for one, other in overlaps:
        spec.add_exclude(bodyname1=one, bodyname2=other)
    return spec


@lru_cache(maxsize=8)
def _for_mujoco(profile: Profile) -> tuple[str, list[tuple[str, str]]]:
    """A URDF that is known to compile, and the pairs of links that may overlap."""
    tree = assemble(profile)
    ElementTree.SubElement(ElementTree.SubElement(tree.robot, "mujoco"), "compiler", _COMPILER)
    for link in tree.links.values():
        for visual in link.findall("visual"):
            link.remove(visual)
    text = ElementTree.tostring(tree.robot, encoding="unicode")
    try:
        mujoco.MjSpec.from_string(text).compile()
    except ValueError as error:
        raise DocumentError(f"urdf: {profile.urdf}: {' '.join(str(error).split())}") from None
    # MuJoCo lets neighbours overlap, but not if one is fixed to the world, or within a linkage.
    chain = [joint for joint in tree.chain(profile.arm.tool) if joint.kind != "fixed"]
    first, last = chain[0].child, chain[-1].child
    solid = [name for name, link in tree.links.items() if link.find("collision") is not None]
    base = [name for name in solid if name not in tree.below(first)]
    hand = [name for name in solid if name in tree.below(last)]
    return text, [*((name, first) for name in base), *combinations(hand, 2)]
