"""The arm, its gripper and the table. SI units, unless named."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from ta_core.documents import Section
from ta_core.links import rigid
from ta_core.signals import Array


def at_most(limit: float, unit: str) -> Callable[[float], float]:
    """A check that catches millimetres and degrees."""

    def check(value: float) -> float:
        if abs(value) > limit:
            raise ValueError(f"{value:g} is over {limit:g}; give it in {unit}")
        return value

    return check


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names or len(set(names)) < len(names):
        raise ValueError("must name one joint or more, each once")
    return names


_Names = Annotated[
    tuple[Annotated[str, Field(coerce_numbers_to_str=True)], ...], AfterValidator(_distinct)
]
_Short = Annotated[float, AfterValidator(at_most(0.6, "metres"))]
_Degrees = Annotated[float, AfterValidator(at_most(360, "degrees"))]
_Acceleration = Annotated[PositiveFloat, AfterValidator(at_most(100, "rad/s²"))]


class Offset(Section):
    position: tuple[_Short, _Short, _Short] = (0, 0, 0)
    rpy: tuple[_Degrees, _Degrees, _Degrees] = (0, 0, 0)
    """As in a URDF, but in degrees."""

    @property
    def pose(self) -> Array:
        return rigid(self.position, np.radians(self.rpy))


class Place(Offset):
    """A frame that is fixed to a link."""

    link: str


class Arm(Section):
    joints: _Names
    """From the base to the hand."""
    home: tuple[float, ...]
    """A pose that hides no part of the work area from the camera."""
    tool_frame: str
    """The link at the grasp point: z points out of the hand, and the fingers close along y."""
    tool_offset: Offset | None = None
    """Where the grasp point is in `tool_frame`, if no link is there."""
    min_position: tuple[float, ...] | None = None
    max_position: tuple[float, ...] | None = None
    """These two can only narrow the URDF's ranges."""
    max_velocity: tuple[Annotated[PositiveFloat, AfterValidator(at_most(20, "rad/s"))], ...]
    max_acceleration: tuple[_Acceleration, ...]
    max_jerk: tuple[PositiveFloat, ...]
    command_topic: str
    joint_state_topic: str
    description_topic: str = "robot_description"
    """Where a real arm's driver publishes its URDF. Left empty, the profile's own is used."""
    joint_state_rate: Annotated[float, Field(ge=1), AfterValidator(at_most(2000, "hertz"))]

    @property
    def tool(self) -> str:
        """The link at the grasp point, in the assembled robot."""
        return "grasp_point" if self.tool_offset else self.tool_frame

    @model_validator(mode="after")
    def _one_value_per_joint(self) -> Self:
        limits = ("min_position", "max_position", "max_velocity", "max_acceleration", "max_jerk")
        for field in ("home", *limits):
            values = getattr(self, field)
            if values is not None and len(values) != len(self.joints):
                raise ValueError(f"{field} needs one value for each of {len(self.joints)} joints")
        return self


class Gripper(Section):
    joints: _Names
    """Those that are commanded. Any others mimic them."""
    pads: tuple[Place, Place] | None = None
    """A point of each finger's gripping face. Sliding fingers need none."""
    urdf: Path | None = None
    """A gripper that the arm's URDF lacks. Its root link goes at `mount`."""
    urdf_package: str | None = None
    mount: Place | None = None
    command_topic: str
    speed: Annotated[PositiveFloat, AfterValidator(at_most(1, "m/s"))]
    """Of each finger that moves."""
    force: Annotated[PositiveFloat, AfterValidator(at_most(1000, "newtons"))]
    """The most that each finger presses with."""

    @model_validator(mode="after")
    def _is_mounted(self) -> Self:
        if (self.urdf is None) != (self.mount is None):
            raise ValueError("give both urdf and mount, or neither")
        return self


class Table(Section):
    """Places the work frame, whose origin is the point of the table's plane under the base."""

    height: Annotated[float, AfterValidator(at_most(1.5, "metres"))] = 0.0
    """Of its top in the base frame: negative for an arm on a pedestal."""
    heading: _Degrees = 0.0
    """From the base frame's x axis to the direction of the work area, in degrees."""

    @property
    def pose(self) -> Array:
        """(4, 4): the work frame in the base frame."""
        return rigid((0, 0, self.height), (0, 0, np.radians(self.heading)))
