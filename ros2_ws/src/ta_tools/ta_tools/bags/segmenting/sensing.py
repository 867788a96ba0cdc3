"""A bag's messages as the nodes would have had them: joint states, and frames with their joints."""

import math
import struct
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

from builtin_interfaces.msg import Time
from rosbags.serde import SerdeError
from ta_core.documents import DocumentError
from ta_core.instruction import Progress
from ta_core.profile import Profile, with_driver_urdf
from ta_core.signals import Frame, JointState
from ta_ros.clocks import ForeignClock
from ta_ros.conversions import from_seconds, progress_from_msg
from ta_ros.frames.transforms import needs_tf
from ta_ros.joints import JointMerger
from zstandard import ZstdError

from ta_tools.bags import topics
from ta_tools.bags.messages import SHOWN_TASK, BagError, Message, decoded, is_little_endian
from ta_tools.bags.reading import Bag, payload
from ta_tools.bags.segmenting.posing import RecordedCamera, RecordedTf

SKIPPED = "A frame was skipped"
_VIEW_PERIOD, _SOONEST_VIEW = 0.2, 0.16
"""The world model steps at the first. A frame that comes sooner than the second is not decoded."""
_JOINT_PERIOD = 0.015
_HISTORY = 4.0
"""Seconds: how far apart in the bag an image and the joint state of its moment may lie."""
_STALE = 0.25
_JUMP = 1.0
_SKEW = 0.1
"""Seconds. Clocks that seem closer than this are taken to agree."""
_SIMULATED = 1e9
"""A smaller stamp is of a simulator's time, since a real clock counts from 1970."""
_KINDS = {
    "joints": ("sensor_msgs/msg/JointState",),
    "color": ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"),
    "depth": ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"),
    "info": ("sensor_msgs/msg/CameraInfo",),
    "depth_info": ("sensor_msgs/msg/CameraInfo",),
    "tf": ("tf2_msgs/msg/TFMessage",),
    "description": ("std_msgs/msg/String",),
    "progress": ("ta_interfaces/msg/TaskProgress",),
    "shown": ("std_msgs/msg/String",),
}
_UNREADABLE = (ValueError, OverflowError, SerdeError, ZstdError, struct.error)


@dataclass(frozen=True)
class View:
    frame: Frame
    joints: JointState
    profile: Profile
    """With the calibrations of the camera and the arm."""


class _Stamped(NamedTuple):
    stamp: float
    message: Message


class Sensing:
    """Iterate over it once. A `str` is a sentence that the user said was being shown."""

    def __init__(self, bag: Bag, profile: Profile, namespace: str, camera_pose: str) -> None:
        self.faults: Counter[str] = Counter()
        """What was wrong, and how often."""
        self._bag, self._profile, self._namespace = bag, profile, namespace
        roles = dict.fromkeys(topics.joint_topics(profile), "joints")
        for role, topic in topics.camera_topics(profile).items():
            roles |= dict.fromkeys(topics.forms_of(topic), role)
        roles |= {
            "progress": "progress",
            SHOWN_TASK: "shown",
            profile.arm.description_topic: "description",
        }
        if camera_pose == "tf" or needs_tf(profile.camera):
            roles |= dict.fromkeys(("tf", "tf_static", "/tf", "/tf_static"), "tf")
        self._roles = {topics.absolute(topic, namespace): role for topic, role in roles.items()}
        self._merger, self._joint_names = JointMerger(profile), set[str]()
        self._joints: deque[JointState] = deque(maxlen=round(_HISTORY / _JOINT_PERIOD))
        self._colors: deque[_Stamped] = deque(maxlen=64)
        self._depths: deque[_Stamped] = deque()
        self._infos: dict[str, Message] = {}
        self._tf, self._camera_pose = RecordedTf(), camera_pose
        self._description = ""
        self._camera: RecordedCamera | None = None
        self._clocks = {"joints": ForeignClock(), "depth": ForeignClock(profile.camera.latency)}
        self._shift, self._due = 0.0, -math.inf
        self._first_stamp = math.inf

    def __iter__(self) -> Iterator[JointState | View | Progress | str]:
        """Raises BagError at the end if there were no joint states."""
        for message in self._bag:
            if role := self._roles.get(message.topic):
                try:
                    if news := self._take(role, message):
                        yield news
                except _UNREADABLE:
                    self.faults[f"A message on {message.topic} is damaged"] += 1
                yield from self._views()
        yield from self._views(last=True)
        self._check_joints()

    def missing(self) -> list[str]:
        """The camera's topics that the bag lacks."""
        found = {self._roles.get(topic) for topic in self._bag.contents.counts}
        wanted = topics.camera_topics(self._profile)
        return [topics.absolute(wanted[r], self._namespace) for r in wanted if r not in found]

    def _take(self, role: str, message: Message) -> JointState | Progress | str | None:
        if message.kind not in _KINDS[role]:
            self.faults[f"{message.topic} is a {message.kind}, not a {_KINDS[role][0]}"] += 1
            return None
        message = message._replace(data=payload(message))
        if role in self._clocks:
            self._clocks[role].local(_stamp(message), message.nanoseconds / 1e9)
        match role:
            case "joints":
                return self._take_joints(message)
            case "progress":
                return progress_from_msg(decoded(message))
            case "shown":
                return str(decoded(message).data)
            case "description":
                self._description = decoded(message).data
            case "tf":
                self._tf.add(decoded(message))
            case "info" | "depth_info":
                self._infos[role] = message
            case "color":
                self._colors.append(_Stamped(_stamp(message) + self._shift, message))
            case "depth":
                stamp = _stamp(message) + self._shift
                if not self._due - _JUMP < stamp < self._due:
                    self._depths.append(_Stamped(stamp, message))
                    self._due = stamp + _SOONEST_VIEW
        return None

    def _take_joints(self, message: Message) -> JointState | None:
        state, stamp = decoded(message), _stamp(message) + self._shift
        newest = self._joints[-1].stamp if self._joints else -math.inf
        if stamp < newest - _JUMP and self._profile.arm.joints[0] in state.name:
            self.faults["Time jumps back, and what follows is counted on from there"] += 1
            self._shift += newest + _JUMP - stamp
            stamp = newest + _JUMP
        state.header.stamp = from_seconds(Time, stamp)
        self._joint_names.update(state.name)
        self._first_stamp = min(self._first_stamp, stamp)
        joints = self._merger.add(state)
        if not joints and stamp > self._first_stamp + _JUMP:
            self._stand_in_for_the_gripper(state.header)
        if not joints or joints.stamp < newest + _JOINT_PERIOD:
            return None
        self._joints.append(joints)
        return joints

    def _stand_in_for_the_gripper(self, header: Any) -> None:
        """The arm's motion is still worth having."""
        if absent := [j for j in self._profile.gripper.joints if j not in self._joint_names]:
            self.faults[f"{', '.join(absent)} did not report, and counted as at 0"] = 1
            zeros = [0.0] * len(absent)
            self._merger.add(SimpleNamespace(header=header, name=absent, position=zeros))

    def _views(self, last: bool = False) -> Iterator[View]:
        """A depth image waits until the colour and the joints of its moment can have come."""
        while self._depths:
            stamp, joints, colors = self._depths[0].stamp, self._joints, self._colors
            has_color = self._infos and colors and colors[-1].stamp >= stamp
            has_joints = joints and joints[-1].stamp >= stamp + self._skew
            if not (
                last or (has_color and has_joints) or len(self._depths) > _HISTORY / _VIEW_PERIOD
            ):
                return
            if not self._camera:
                self._open_camera(simulated=(joints[-1].stamp if joints else stamp) < _SIMULATED)
            try:
                yield self._view(self._depths.popleft())
            except _UNREADABLE as error:
                self.faults[f"{SKIPPED}: {error}"] += 1

    def _open_camera(self, simulated: bool) -> None:
        profile = self._profile
        if self._description and not simulated:
            try:
                profile = with_driver_urdf(profile, self._description)
            except DocumentError as error:
                self.faults[f"The bag's robot_description is not used: {error}"] = 1
        self._camera = RecordedCamera(profile, self._tf, self._camera_pose, simulated)
        if self._camera.note:
            self.faults[self._camera.note] = 1

    @property
    def _skew(self) -> float:
        """What turns a stamp of the camera's into one of the robot's."""
        skew = self._clocks["depth"].offset - self._clocks["joints"].offset
        return skew if abs(skew) > _SKEW and self._first_stamp > _SIMULATED else 0.0

    def _view(self, depth: _Stamped) -> View:
        stamp = depth.stamp + self._skew
        index = bisect_left(self._joints, stamp, key=attrgetter("stamp"))
        around = [self._joints[k] for k in (index - 1, index) if 0 <= k < len(self._joints)]
        joints = min(around, key=lambda state: abs(state.stamp - stamp), default=None)
        color = min(self._colors, key=lambda image: abs(image.stamp - depth.stamp), default=None)
        infos = [self._infos.get(role) for role in list(topics.camera_topics(self._profile))[2:]]
        if not all(infos):
            raise ValueError("no camera_info came before it")
        if not color or abs(color.stamp - depth.stamp) > _VIEW_PERIOD / 2:
            raise ValueError("no colour image has its stamp")
        if not joints or abs(joints.stamp - stamp) > _STALE:
            raise ValueError("no joint state has its stamp")
        while self._colors[0] is not color:
            self._colors.popleft()
        assert self._camera
        messages = [
            decoded(message) for message in (color.message, depth.message, *infos) if message
        ]
        return View(self._camera.frame(messages, joints, stamp), joints, self._camera.profile)

    def _check_joints(self) -> None:
        if self._joints:
            return
        contents, profile = self._bag.contents, self._profile
        wanted = " or ".join(t for t, role in self._roles.items() if role == "joints")
        absent = [
            j for j in (*profile.arm.joints, *profile.gripper.joints) if j not in self._joint_names
        ]
        if not any(self._roles.get(topic) == "joints" for topic in contents.counts):
            fault = f"has no {wanted}. It has {contents.listing()}. Check --robot and --namespace."
        elif self._joint_names and absent:
            fault = (
                f"has no joint {', '.join(absent)} of the profile {profile.name}. It has "
                f"{', '.join(sorted(self._joint_names))}. Check --robot."
            )
        else:
            fault = f"has no usable joint state on {wanted}." + "".join(
                f" {f}." for f in self.faults
            )
        raise BagError(" ".join([f"{self._bag.path} {fault}", *contents.losses]))


def _stamp(message: Message) -> float:
    """That of the header, with which every sensor's message begins; if unset, the recorder's."""
    seconds, nanoseconds = struct.unpack_from(
        "<iI" if is_little_endian(message) else ">iI", message.data, 4
    )
    return float(seconds + nanoseconds / 1e9) or message.nanoseconds / 1e9
