"""What a reader makes of a sentence. Free of torch, so that the executive is too."""

from dataclasses import dataclass
from typing import Protocol

MAX_TASK_LENGTH = 1000
ACT_ABOVE = 0.6
"""With less confidence than this, the stack asks before it moves."""


@dataclass(frozen=True)
class Reading:
    goal: str
    """In the statement language."""
    confidence: float = 1.0
    """The calibrated probability that this goal is the one meant."""
    reader: str = "language model"
    """As results name it."""

    @property
    def sure(self) -> bool:
        """Whether to act on it, rather than ask."""
        return self.confidence >= ACT_ABOVE


TOO_LONG = Reading("refuse(unsupported)", 0.0)
"""Of a task whose goal did not come to an end."""


class GoalReader(Protocol):
    def read(self, task: str, literally: bool = False) -> Reading:
        """`literally` is for a table of everyday things, where "the can" is not any cylinder."""
