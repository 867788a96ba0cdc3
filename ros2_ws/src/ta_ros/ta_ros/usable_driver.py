"""The profile's driver, as far as this installation of ROS can speak to it."""

from importlib.util import find_spec

from ta_core.profile import Profile
from ta_core.profile.driver import Driver, driver_of

NO_ACTIONS = "control_msgs is not installed, so trajectory topics stand in for the actions."


def has_actions() -> bool:
    """ROS 2's PyPI wheels lack their types."""
    return find_spec("control_msgs") is not None


def usable_driver(profile: Profile, hardware: bool) -> Driver:
    """Without the actions, the gripper is on `gripper.command_topic`, as the simulator's is."""
    driver = driver_of(profile, hardware)
    if has_actions():
        return driver
    topics = {"arm_action": ""}
    if driver.gripper_is_action:
        topics |= {"gripper": "trajectory", "gripper_name": profile.gripper.command_topic}
    return driver.model_copy(update=topics)
