"""What the driver says at one control step, besides where the joints are."""

from dataclasses import dataclass

from ta_core.errors import TaskError


@dataclass(frozen=True)
class DriverStatus:
    """Left as they are, the fields say that all is well."""

    speed: float = 1.0
    """The share of full speed at which the controller runs trajectories."""
    may_move: bool = True
    """Without it, the arm waits on its path."""
    fault: TaskError | None = None
    """Why whatever runs must end in a hold."""
    following: bool = True
    """False if the controller has dropped the motion, so that a command to brake would jolt it."""
    clock_jump: float = 0.0
    """Seconds by which the driver's clock has just jumped."""


ALL_WELL = DriverStatus()
