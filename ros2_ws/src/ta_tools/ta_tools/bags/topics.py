"""The topics that a profile names, as they are called in a bag."""

from ta_core.profile import Profile
from ta_core.profile.driver import driver_of

_TRANSPORTS = ("/compressed", "/compressedDepth")


def absolute(topic: str, namespace: str) -> str:
    """`namespace` is absolute."""
    return topic if topic.startswith("/") else f"{namespace.rstrip('/')}/{topic}"


def joint_topics(profile: Profile) -> list[str]:
    """The simulator's, and the real driver's."""
    drivers = (driver_of(profile, hardware) for hardware in (False, True))
    return list(dict.fromkeys(topic for d in drivers for topic in d.joint_state_topics))


def camera_topics(profile: Profile) -> dict[str, str]:
    """By what each carries."""
    return dict(zip(("color", "depth", "info", "depth_info"), profile.camera.topics, strict=False))


def command_topics(profile: Profile) -> list[str]:
    drivers = [driver_of(profile, hardware) for hardware in (False, True)]
    grippers = [d.gripper_name for d in drivers if not d.gripper_is_action]
    return list(dict.fromkeys([d.arm_topic for d in drivers] + grippers))


def forms_of(topic: str) -> list[str]:
    """A recorder may have kept an image topic raw or compressed."""
    for transport in _TRANSPORTS:
        topic = topic.removesuffix(transport)
    return [topic, *(topic + transport for transport in _TRANSPORTS)]
