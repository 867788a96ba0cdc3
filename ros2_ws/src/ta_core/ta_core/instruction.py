"""What passes between the user, the high level and the low level."""

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from ta_core.errors import ErrorCode

if TYPE_CHECKING:  # It brings SciPy, which would delay each short command by a quarter of a second.
    from ta_core.scene import Vector


@dataclass(frozen=True)
class Target:
    """Where an object's centre should end, and its yaw there."""

    position: "Vector"
    yaw: float = 0.0


@dataclass(frozen=True)
class Instruction:
    """One move of one object."""

    text: str
    """In words: "put the red cube on the blue cube"."""
    statement: str
    """In the statement language, with track ids: "on(#3, #1)". The first id is what moves."""
    target: Target | None = None
    """None leaves the exact place to the low level."""
    skill: str = ""
    """Either "pick_and_place" or "push"; empty leaves the choice to the low level."""


@dataclass(frozen=True)
class Outcome:
    """How an instruction ended."""

    code: ErrorCode = ErrorCode.NONE
    message: str = ""
    decided_by: tuple[str, ...] = ()
    """The parts that made the decisions."""
    vetoes: int = 0
    """How often geometry overruled a learned part."""

    @property
    def success(self) -> bool:
        return self.code == ErrorCode.NONE


class SubgoalState(IntEnum):
    PENDING = 0
    ACTIVE = 1
    DONE = 2
    FAILED = 3


@dataclass(frozen=True)
class Subgoal:
    instruction: Instruction
    object_id: int
    state: SubgoalState = SubgoalState.PENDING


@dataclass(frozen=True)
class Progress:
    """The state of the current task, or of the last one."""

    task: str = ""
    goal: str = ""
    """The goal as understood, in the statement language."""
    subgoals: tuple[Subgoal, ...] = ()
    proposal: str = ""
    """The motion that waits for the user's yes, in words; empty if none does."""

    @property
    def current(self) -> Subgoal | None:
        return next((s for s in self.subgoals if s.state == SubgoalState.ACTIVE), None)

    @property
    def fraction(self) -> float:
        ended = sum(s.state >= SubgoalState.DONE for s in self.subgoals)
        return ended / max(len(self.subgoals), 1)


@dataclass(frozen=True)
class TaskResult(Outcome):
    """How a task ended."""

    subgoals: tuple[str, ...] = ()
    """The instructions that were carried out, or in a dry run those that would be."""
