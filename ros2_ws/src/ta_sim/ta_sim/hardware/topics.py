"""A robot on trajectory topics alone, for where there is no control_msgs, as in ROS 2's wheels."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from ta_core.documents import write_document
from ta_core.profile import Profile

NO_ACTIONS = "control_msgs is not installed, so trajectory topics stand in for the actions."


def has_actions() -> bool:
    return find_spec("control_msgs") is not None


def on_topics(profile: Profile) -> Profile:
    changes = {"arm_action": ""}
    if profile.driver.gripper_is_action:
        changes |= {"gripper": "trajectory", "gripper_name": profile.gripper.command_topic}
    return profile.model_copy(update={"driver": profile.driver.model_copy(update=changes)})


def save_on_topics(profile: Profile, folder: Path) -> Path:
    """The profile with which the stack drives that robot. Raises OSError."""
    fields = on_topics(profile).model_dump(mode="json", exclude_defaults=True)
    path = folder / f"{quote(profile.name, safe='')}-on-topics.yaml"
    write_document(path, fields)
    return path
