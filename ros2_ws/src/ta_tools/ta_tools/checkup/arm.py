"""The arm's joint states, its clock and its reach."""

from collections.abc import Iterator
from itertools import chain, repeat

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import JointState
from ta_core.documents import DocumentError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.profile.driver import Driver
from ta_low_level.routes import reach
from ta_low_level.routes.collision import CollisionModel
from ta_low_level.routes.pace import pace_of

from ta_tools.checkup.findings import Finding, failure, fine, warning
from ta_tools.checkup.streams import Stream

_ENOUGH_RATE = 100.0
"""Hertz. The stack thins out what is faster."""
_GRIPPER_RATE = 5.0
_SKEW = 0.05
_BEYOND_LIMIT = 0.05
"""Radians."""


def joint_streams(node: Node, driver: Driver) -> list[Stream]:
    """The first topic is taken to be the arm's."""
    rates = chain([min(driver.joint_state_rate, _ENOUGH_RATE)], repeat(_GRIPPER_RATE))
    return [
        Stream(node, "joint states", "driver.joint_state_topics", JointState, topic, rate)
        for topic, rate in zip(driver.joint_state_topics, rates, strict=False)
    ]


def check_clock(streams: list[Stream], driver: Driver) -> Iterator[Finding]:
    stream = streams[0]
    if len(stream.stamps) < 2 or not all(stream.stamps):
        return
    lag = float(stream.lags.min())
    jitter = float(np.quantile(stream.lags, 0.9)) - lag
    text = f"states arrive {1000 * lag:+.0f} ms from their stamps; jitter {1000 * jitter:.0f} ms"
    if len(set(stream.stamps)) == 1:
        yield failure("arm clock", "the joint states' stamps stand still", "Restart the driver.")
    elif jitter > driver.latency / 2:
        remedy = "Use a cable and an idle machine, or raise driver.latency, which slows the arm."
        yield warning("arm clock", text, remedy)
    elif abs(lag) > _SKEW:
        way = "behind" if lag > 0 else "ahead of"
        text = (
            f"stamps are {abs(lag):.2f} s {way} this machine's clock, and are shifted to match it"
        )
        yield warning("arm clock", text, "Synchronise the machines with chrony.")
    else:
        yield fine("arm clock", text)


def check_joints(streams: list[Stream], profile: Profile) -> Iterator[Finding]:
    messages = [message for stream in streams for message in stream.messages]
    if not messages:
        return
    positions = {n: x for m in messages for n, x in zip(m.name, m.position, strict=False)}
    names, kinematics = (*profile.arm.joints, *profile.gripper.joints), Kinematics(profile)
    if missing := [name for name in names if name not in positions]:
        others = ", ".join(sorted(positions.keys() - set(names))) or "no others"
        yield failure(
            "joints",
            f"no position of {', '.join(missing)}; the driver reports {others}",
            "Add their topic to driver.joint_state_topics, or map the names with `rename`.",
        )
        return
    if spoilt := [name for name in names if not np.isfinite(positions[name])]:
        text = f"the position of {', '.join(spoilt)} is not a number"
        yield failure("joints", text, "Power the arm, and check its link to the driver.")
        return
    limits = zip(profile.arm.joints, kinematics.lower, kinematics.upper, strict=True)
    for name, low, high in limits:
        if not low - _BEYOND_LIMIT <= positions[name] <= high + _BEYOND_LIMIT:
            yield failure(
                "joints",
                f"{name} is at {positions[name]:.2f}, outside {low:.2f} to {high:.2f}",
                "Check that the driver reports radians and is zeroed, or move the joint back.",
            )
            return
    opening = 1000 * kinematics.fingers.opening(positions)
    yield fine("joints", f"all {len(names)} are within limits; the hand is {opening:.0f} mm open")


def check_reach(profile: Profile) -> Iterator[Finding]:
    try:
        reach.check_reach(profile, Kinematics(profile), CollisionModel(profile))
        pace_of(profile, hardware=True)
    except DocumentError as error:
        yield failure("reach", str(error), "Mend that field of the profile.")
    else:
        yield fine(
            "reach", "home is clear, and the hand points down at every corner of the work area"
        )
