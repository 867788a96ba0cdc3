"""The checks of `./ta doctor`, in the order in which their faults are best mended."""

import os
import time
from collections.abc import Iterator

from ta_core.documents import DocumentError
from ta_core.profile import Profile
from ta_core.profile.driver import driver_of

from ta_tools.checkup import arm, streams
from ta_tools.checkup.controllers import Controllers
from ta_tools.checkup.findings import Finding, failure, fine
from ta_tools.checkup.streams import Stream
from ta_tools.checkup.vision import Eye
from ta_tools.robot_node import RobotNode

_SETTLING = 1.0
"""Seconds in which DDS finds what is there, and subscriptions match their QoS."""


def examine(
    robot: RobotNode, profile: Profile, camera_pose: str, wait: float, seconds: float
) -> Iterator[Finding]:
    node = robot.node
    _discover(robot, profile.camera.color_topic, wait)
    if not streams.other_nodes(node):
        yield failure(
            "network",
            f"no ROS node is in sight, in domain {os.environ.get('ROS_DOMAIN_ID') or 0}",
            "Start the drivers, with the same ROS_DOMAIN_ID. If they run on another machine, "
            "pass --peers ADDRESS. `./ta up hardware-sim` stands in for them.",
        )
        yield from arm.check_reach(profile)
        return
    hardware = not streams.is_plain_simulator(node)
    if hardware:
        profile, finding = _describe(robot, profile, wait)
        yield finding
    else:
        yield fine("simulator", "this is `./ta up`, which needs no description or calibration")

    driver = driver_of(profile, hardware)
    joints = arm.joint_streams(node, driver)
    cameras = streams.camera_streams(node, profile.camera)
    controllers = Controllers(node, driver)
    eye = Eye(node, profile, camera_pose, hardware)
    # The plain simulator runs in slow motion on a busy machine, so its rates mean nothing.
    timed = seconds if hardware else None
    _listen(robot, [*joints, *cameras, *controllers.streams], wait, timed)

    heard = all(stream.times for stream in (*joints, *cameras))
    robot.spin_until(lambda: not heard or eye.sees, wait)
    sights = list(eye.check(heard))  # Now, while the frames are fresh.
    for stream in (*joints, *cameras):
        yield from streams.check_stream(stream, timed)
    if hardware:
        yield from arm.check_clock(joints, driver)
        yield from streams.check_camera_clock(cameras[0], profile.camera)
    yield from arm.check_joints(joints, profile)
    yield from controllers.check()
    yield from arm.check_reach(profile)
    yield from sights


def _discover(robot: RobotNode, topic: str, wait: float) -> None:
    """Until `topic` has a publisher, and no more nodes or topics turn up."""
    node, deadline = robot.node, time.monotonic() + wait

    def known() -> int:
        return len(node.get_node_names()) + len(node.get_topic_names_and_types())

    robot.spin_until(lambda: node.count_publishers(topic) and streams.other_nodes(node), wait)
    count = 0
    while count < known() and time.monotonic() < deadline:
        count = known()
        robot.spin_until(lambda: False, _SETTLING)


def _describe(robot: RobotNode, profile: Profile, wait: float) -> tuple[Profile, Finding]:
    try:
        profile = robot.described(profile, wait)
    except DocumentError as error:
        if robot.node.count_publishers(profile.arm.description_topic):
            remedy = "Make the profile agree with the driver's URDF; `rename` maps their names."
        else:
            remedy = "If it runs, set that field to the topic of its robot_state_publisher."
        return profile, failure("description", str(error), remedy)
    source = "the driver's URDF, which agrees with" if profile.driver_urdf else "the URDF of"
    return profile, fine("description", f"kinematics come from {source} the profile")


def _listen(robot: RobotNode, heard: list[Stream], wait: float, seconds: float | None) -> None:
    def fetch() -> bool:
        for stream in heard:
            stream.fetch()
        return False

    def all_flow() -> bool:
        fetch()
        return all(stream.times or not stream.publishers for stream in heard)

    robot.spin_until(all_flow, wait)
    if seconds:
        for stream in heard:
            stream.restart()
        robot.spin_until(fetch, seconds)
