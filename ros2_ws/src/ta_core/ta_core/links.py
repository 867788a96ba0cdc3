"""A URDF as a tree of links that can be measured and edited. Poses are 4x4."""

from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from scipy.spatial.transform import Rotation

from ta_core.documents import DocumentError
from ta_core.signals import Array


def rigid(position: Iterable[float], rpy: Iterable[float] = (0, 0, 0)) -> Array:
    """A pose from a URDF's `xyz` and `rpy`."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_euler("xyz", list(rpy)).as_matrix(), list(position)
    return pose


@dataclass(frozen=True)
class Joint:
    """A view of one `<joint>`. Raises DocumentError where that is malformed."""

    element: Element

    @property
    def name(self) -> str:
        return self.element.get("name", "")

    @property
    def kind(self) -> str:
        return self.element.get("type", "")

    @property
    def parent(self) -> str:
        return self._text("parent", "link", "")

    @property
    def child(self) -> str:
        return self._text("child", "link", "")

    @property
    def leader(self) -> str:
        """The joint that this one mimics, or else its own name."""
        return self._text("mimic", "joint", self.name)

    @property
    def origin(self) -> Array:
        return rigid(*(self._numbers("origin", key, "0 0 0") for key in ("xyz", "rpy")))

    @property
    def axis(self) -> Array:
        axis = self._numbers("axis", "xyz", "1 0 0")
        return np.asarray(axis / max(float(np.linalg.norm(axis)), 1e-9))

    @property
    def range(self) -> tuple[float, float]:
        """A joint that turns without end is kept to one turn each way."""
        if self.kind == "continuous":
            return -2 * np.pi, 2 * np.pi
        return self._number("limit", "lower", 0), self._number("limit", "upper", 0)

    @property
    def max_velocity(self) -> float:
        return self._number("limit", "velocity", 0) or np.inf

    def following(self, positions: Array) -> Array:
        """Its own positions while its leader is at `positions`."""
        ratio, offset = self._number("mimic", "multiplier", 1), self._number("mimic", "offset", 0)
        return ratio * positions + offset

    def poses(self, positions: Array) -> Array:
        """(positions, 4, 4): the child in the parent's frame."""
        motions, moves = np.tile(np.eye(4), (len(positions), 1, 1)), np.outer(positions, self.axis)
        if self.kind == "prismatic":
            motions[:, :3, 3] = moves
        else:
            motions[:, :3, :3] = Rotation.from_rotvec(moves).as_matrix()
        return np.asarray(self.origin @ motions)

    def set_origin(self, pose: Array) -> None:
        # Unlike scipy's angles, these stay exact where the pitch is a right angle.
        yaw = np.arctan2(pose[1, 0], pose[0, 0])
        rest = rigid((0, 0, 0), (0, 0, -yaw)) @ pose
        rpy = np.arctan2(-rest[1, 2], rest[1, 1]), np.arctan2(-rest[2, 0], rest[0, 0]), yaw
        self._write("origin", xyz=pose[:3, 3], rpy=rpy)

    def set_axis(self, axis: Array) -> None:
        self._write("axis", xyz=axis)

    def set_range(self, lower: float, upper: float) -> None:
        if self.kind == "continuous":
            self.element.set("type", "revolute")
        self._write("limit", lower=[lower], upper=[upper])

    def _text(self, tag: str, key: str, default: str) -> str:
        part = self.element.find(tag)
        return default if part is None else part.get(key, default)

    def _numbers(self, tag: str, key: str, default: str) -> Array:
        text = self._text(tag, key, default)
        try:
            return np.asarray_chkfinite(text.split(), float).reshape(len(default.split()))
        except ValueError:
            raise DocumentError(f"joint {self.name}: cannot read {tag} {key}={text!r}") from None

    def _number(self, tag: str, key: str, default: float) -> float:
        return float(self._numbers(tag, key, str(default))[0])

    def _write(self, tag: str, **values: Iterable[float]) -> None:
        part = self.element.find(tag)
        part = SubElement(self.element, tag) if part is None else part
        for key, numbers in values.items():
            part.set(key, " ".join(f"{number:.12g}" for number in numbers))


class LinkTree:
    """Edits change `robot` itself. Raises DocumentError unless its links form one tree."""

    def __init__(self, robot: Element) -> None:
        self.robot = robot
        self.links = {link.get("name", ""): link for link in robot.findall("link")}
        loose = [Joint(element) for element in robot.findall("joint")]
        roots = self.links.keys() - {joint.child for joint in loose}
        if len(roots) != 1:
            raise DocumentError(f"needs one root link, and has {len(roots)}")
        self.root = roots.pop()
        self.joints: dict[str, Joint] = {}
        """Each comes after the one that carries it."""
        reached = [self.root]
        for link in reached:
            for joint in (j for j in loose if j.parent == link and j.child not in reached):
                self.joints[joint.name] = joint
                reached.append(joint.child)
        if len(self.joints) != len(loose) or set(reached) != self.links.keys():
            raise DocumentError("its joints do not join its links into one tree")

    def chain(self, link: str) -> list[Joint]:
        """The joints from the root to `link`."""
        chain = []
        for joint in reversed(self.joints.values()):
            if joint.child == link:
                chain.append(joint)
                link = joint.parent
        return chain[::-1]

    def below(self, link: str) -> list[str]:
        """`link`, and all that it carries."""
        links = [link]
        for joint in self.joints.values():
            if joint.parent in links:
                links.append(joint.child)
        return links

    def poses(self, frame: str) -> dict[str, Array]:
        """Every link in the frame of the link `frame`, with all joints at zero."""
        poses = {self.root: np.eye(4)}
        for joint in self.joints.values():
            poses[joint.child] = poses[joint.parent] @ joint.origin
        inverse = np.linalg.inv(poses[frame])
        return {link: inverse @ pose for link, pose in poses.items()}


def add_fixed_joint(robot: Element, parent: str, child: str, pose: Array) -> None:
    element = SubElement(robot, "joint", name=f"{parent}-{child}", type="fixed")
    SubElement(element, "parent", link=parent)
    SubElement(element, "child", link=child)
    Joint(element).set_origin(pose)
