"""The settings of `./ta train planner`."""

from dataclasses import dataclass

from ta_learning.hub import SMOLLM


@dataclass(frozen=True)
class PlannerConfig:
    lm: str = SMOLLM
    start: str | None = None
    """A folder of weights to go on from, in place of a new adapter."""
    seed: int = 0
    rank: int = 16
    steps: int = 3000
    minutes: float | None = None
    """Ends the schedule early, for runs that are compared at equal time."""
    batch_size: int = 192
    learning_rate: float = 2e-3
    english_passages: int = 1024
    """How much of the model's own prose is replayed; zero replays none."""
    calibration_sentences: int | None = None
    """None takes all of the dev voices."""


PRESETS = {
    "gpu": PlannerConfig(),
    "laptop": PlannerConfig(steps=3000, batch_size=16, learning_rate=1e-3, english_passages=128),
    "debug": PlannerConfig(
        rank=2, steps=3, batch_size=2, english_passages=2, calibration_sentences=0
    ),
}
