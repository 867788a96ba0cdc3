"""The settings of `./ta train world-model`. `laptop` is what ships."""

from dataclasses import dataclass, field

from ta_world_model.arm_model import Sizes
from ta_world_model.hrssm import Objective


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    tasks: int = 256
    """How many chores the arm does for it to watch. The last quarter sets the alarm."""
    moves: int = 30_000
    """How many moves of play it learns to imagine from."""
    segment_steps: int = 1200
    expectation_steps: int = 3000
    outcome_steps: int = 8000
    minutes: float | None = None
    """Ends the last and longest stage after this much of a core's time."""
    sizes: Sizes = field(default_factory=Sizes)
    objective: Objective = field(
        default_factory=lambda: Objective(
            max_segments=5, max_length=20, boundary_price=15, exploration=20
        )
    )


PRESETS = {
    "debug": Recipe(
        tasks=4,
        moves=40,
        segment_steps=3,
        expectation_steps=3,
        outcome_steps=3,
        sizes=Sizes(belief=8, action=8, relations=8),
    ),
    "laptop": Recipe(),
}
ADAPTING = {
    "debug": Recipe(tasks=0, moves=20, segment_steps=4, expectation_steps=4, outcome_steps=0),
    "laptop": Recipe(tasks=0, moves=400, segment_steps=300, expectation_steps=400, outcome_steps=0),
}
"""With `--data`. Its `moves` only score the imagination."""
