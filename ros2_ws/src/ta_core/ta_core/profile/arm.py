"""The arm and its gripper. SI units."""

from typing import Self

from pydantic import PositiveFloat, model_validator

from ta_core.documents import Section


class Arm(Section):
    joints: tuple[str, ...]
    home: tuple[float, ...]
    """A pose that hides no part of the work area from the camera."""
    tool_frame: str
    """The link at the grasp point: z points out of the hand, and the fingers close along y."""
    max_velocity: tuple[PositiveFloat, ...]
    max_acceleration: tuple[PositiveFloat, ...]
    max_jerk: tuple[PositiveFloat, ...]
    command_topic: str
    joint_state_topic: str
    joint_state_rate: PositiveFloat

    @model_validator(mode="after")
    def _one_value_per_joint(self) -> Self:
        for field in ("home", "max_velocity", "max_acceleration", "max_jerk"):
            if len(getattr(self, field)) != len(self.joints):
                raise ValueError(f"{field} needs one value for each of {len(self.joints)} joints")
        return self


class Gripper(Section):
    joints: tuple[str, ...]
    """One sliding joint a finger; their positions add up to the opening."""
    command_topic: str
    speed: PositiveFloat
    """Of each finger."""
    force: PositiveFloat
    """The most that each finger presses with."""
