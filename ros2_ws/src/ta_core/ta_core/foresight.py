"""What the world model tells the rest of the stack."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ta_core.instruction import Instruction
from ta_core.scene import Scene


@dataclass(frozen=True)
class Belief:
    """What the world model makes of one camera view. Objects are named by their track ids."""

    stamp: float
    states: dict[int, tuple[float, ...]]
    """Each object's abstract state, which changes only at a boundary and the views right after."""
    boundaries: tuple[int, ...] = ()
    """The objects for which a new segment begins."""
    surprise: float = 0.0
    """In nats, for the object that did the least likely thing."""
    surprising: tuple[int, ...] = ()
    """The objects that did what undisturbed ones do not."""


@dataclass(frozen=True)
class Prospect:
    """The imagined outcome of one instruction."""

    scene: Scene
    risk: float
    """The probability that the object most in danger falls, rolls or is knocked aside."""


class Imagination(Protocol):
    def imagine(
        self, scene: Scene, instructions: Sequence[Instruction], alternatives: bool = False
    ) -> list[Prospect]:
        """One for each instruction: carried out in turn, or as `alternatives` each from `scene`.

        Raises TaskError for an instruction that makes no sense, or if no answer comes.
        """
