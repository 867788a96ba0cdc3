"""What the three kinds of `./ta train --data` share."""

import sys
from collections.abc import Mapping, Sequence
from typing import TypeVar

from ta_tools.bags.messages import BagError

T = TypeVar("T")


def split(examples: Sequence[T], what: str) -> tuple[Sequence[T], Sequence[T]]:
    """Those to learn from, and the last quarter to score on. Raises BagError for too few."""
    if len(examples) < 2:
        raise BagError(
            f"The recordings hold {len(examples)} {what}. It takes one to learn from and one to "
            "score on, and dozens are better."
        )
    held_out = max(len(examples) // 4, 1)
    return examples[:-held_out], examples[-held_out:]


def compared(before: Mapping[str, float], after: Mapping[str, float]) -> dict[str, float]:
    """The scores side by side. They are also printed as a table."""
    figures: dict[str, float] = {}
    print(f"{'':28}  before   after", file=sys.stderr)
    for name in before:
        print(f"{name:28}{before[name]:8.3f}{after[name]:8.3f}", file=sys.stderr)
        figures |= {f"{name}_before": before[name], f"{name}_after": after[name]}
    return {name: round(value, 4) for name, value in figures.items()}
