"""How a real robot's driver is reached and how it behaves, and the limits that keep it safe."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from ta_core.documents import Section
from ta_core.scene import SceneObject

if TYPE_CHECKING:
    from ta_core.profile import Profile

GripperKind = Literal[
    "trajectory", "arm_joint", "gripper_command", "parallel_gripper_command", "franka"
]
Name = Annotated[str, Field(pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")]
"""Of a topic or an action."""
_Metres = Annotated[float, Field(ge=-5, le=5)]


class Driver(Section):
    """Read on hardware only. Use `driver_of`, which fills in what is left out."""

    arm_topic: Name = ""
    """The trajectory controller's `joint_trajectory`. Left out, `arm.command_topic`."""
    arm_action: Name = ""
    """Its `follow_joint_trajectory`, through which it says that it is inactive or has given up."""
    gripper: GripperKind = "trajectory"
    """`arm_joint` is a jaw that belongs to the arm's controller. The last three are actions."""
    gripper_name: Name = ""
    """The gripper's topic or action. Left out, `gripper.command_topic`."""
    joint_state_topics: tuple[Name, ...] = ()
    """Left out, `arm.joint_state_topic`."""
    joint_state_rate: float = Field(default=0.0, ge=20, le=2000)
    """Of the arm's joints. Left out, `arm.joint_state_rate`."""
    speed_scaling_topic: Name = ""
    """A Float64: the percentage of full speed at which the controller runs trajectories."""
    running_topic: Name = ""
    """A latched Bool that is false while the robot takes no commands."""
    latency: float = Field(default=0.03, gt=0, le=0.2)
    """The longest that a joint state and a command take on their ways, together."""
    servo_lag: float = Field(default=0.03, ge=0, le=0.2)
    """By how many seconds the joints trail their set points."""
    backlash: float = Field(default=0.002, ge=0, le=0.1)
    """How many radians from its set point a joint may come to rest."""
    squeeze: float | None = Field(default=None, ge=0.01, le=0.2)
    """How far inside an object's width a grasp aims. Left out, it aims to close all the way."""

    @model_validator(mode="after")
    def _names_its_action(self) -> Self:
        if self.gripper_is_action and not self.gripper_name:
            raise ValueError(f"gripper_name must name the action of a {self.gripper} gripper")
        return self

    @property
    def gripper_is_action(self) -> bool:
        return self.gripper not in ("trajectory", "arm_joint")

    @property
    def needs_control_msgs(self) -> bool:
        return self.gripper_is_action or bool(self.arm_action)


class Box(Section):
    """Along the axes of the work frame."""

    name: str = "unnamed"
    x: tuple[_Metres, _Metres]
    y: tuple[_Metres, _Metres]
    z: tuple[_Metres, _Metres]

    @model_validator(mode="after")
    def _has_volume(self) -> Self:
        if any(low >= high for low, high in (self.x, self.y, self.z)):
            raise ValueError("x, y and z must each be [low, high]")
        return self

    @property
    def obstacle(self) -> SceneObject:
        """The box as collision checks take it."""
        x, y, z = (sum(side) / 2 for side in (self.x, self.y, self.z))
        depth, width, height = (high - low for low, high in (self.x, self.y, self.z))
        return SceneObject(-1, "cube", "", (x, y, z), (depth, width, height))


class Safety(Section):
    """`keep_out` holds in the simulator too. The rest applies on hardware only."""

    keep_out: tuple[Box, ...] = ()
    """No part of the arm, and nothing that it carries, enters these."""
    max_tool_speed: float = Field(default=0.25, ge=0.01, le=2)
    stop_time: float = Field(default=0.3, ge=0.2, le=2)
    """From a stop, a cancel or a node's death until the arm rests. A longer one allows speed."""
    max_tracking_error: float = Field(default=0.03, gt=0, le=0.2)
    """Radians from the commanded path, beyond the driver's lag and backlash."""
    camera_timeout: float = Field(default=1.0, gt=0, le=10)
    """Seconds without a new scene, beyond the camera's period, that end a move."""
    planner_timeout: float = Field(default=2.0, gt=0, le=10)
    """Seconds without its heartbeat that end a move. The arm waits from the first missed beats."""
    max_pause: float = Field(default=10.0, ge=0, le=600)
    """Seconds for which the pendant may pause a move before it is given up."""


def driver_of(profile: "Profile", hardware: bool) -> Driver:
    """The driver in use, with every name filled in. The plain simulator's is on topics."""
    driver = profile.driver if hardware else Driver(latency=0.06, servo_lag=0, backlash=0)
    fallbacks = {
        "arm_topic": profile.arm.command_topic,
        "gripper_name": profile.gripper.command_topic,
        "joint_state_topics": (profile.arm.joint_state_topic,),
        "joint_state_rate": profile.arm.joint_state_rate,
    }
    return driver.model_copy(update={k: v for k, v in fallbacks.items() if not getattr(driver, k)})
