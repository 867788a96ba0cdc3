"""One URDF serves RViz, the simulator and the kinematics."""

from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import mujoco

from ta_core.documents import DocumentError
from ta_core.profile import Profile


def robot_description(profile: Profile) -> str:
    """The URDF's text with `file://` meshes, so that RViz needs no description package."""
    robot = robot_tree(profile)
    for mesh in robot.iter("mesh"):
        mesh.set("filename", Path(mesh.attrib["filename"]).as_uri())
    return ElementTree.tostring(robot, encoding="unicode")


def robot_spec(profile: Profile) -> mujoco.MjSpec:
    """The robot's collision geometry, with a body for every link, the tool frame included."""
    robot = robot_tree(profile)
    options = {"fusestatic": "false", "discardvisual": "false", "strippath": "false"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", options)
    for link in robot.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    return mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))


def robot_tree(profile: Profile) -> ElementTree.Element:
    """The parsed URDF, with every mesh named by its absolute path."""
    try:
        robot = ElementTree.parse(profile.urdf).getroot()
    except ElementTree.ParseError as error:
        raise DocumentError(f"{profile.urdf}: not valid XML: {error}") from None
    known = {part.get("name") for part in (*robot.findall("joint"), *robot.findall("link"))}
    arm = profile.arm
    for name in (profile.base_frame, arm.tool_frame, *arm.joints, *profile.gripper.joints):
        if name not in known:
            raise DocumentError(f"{profile.urdf}: has no {name!r}, which the profile names")
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(_mesh_path(mesh.attrib["filename"], profile.urdf)))
    return robot


def _mesh_path(name: str, urdf: Path) -> Path:
    """A `package://` name is looked for in the folders above the URDF, where packages keep it."""
    if name.startswith("package://"):
        candidates = [folder / name.removeprefix("package://") for folder in urdf.parents]
    else:
        candidates = [urdf.parent / unquote(name.removeprefix("file://"))]
    for path in candidates:
        if path.is_file():
            return path
    raise DocumentError(f"{urdf}: cannot find the mesh {name}")
