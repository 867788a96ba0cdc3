"""The settings of `./ta train palme`."""

from dataclasses import dataclass

from ta_learning.hub import DINOV2, SMOLLM

MIXTURES = {
    "all": {
        "goals": 32.0,
        "questions": 42.0,
        "captions": 4.0,
        "language_table": 11.0,
        "sorting": 10.0,
        "tamp_questions": 6.0,
        "tamp_plans": 4.0,
    },
    "tamp": {"tamp_questions": 6.0, "tamp_plans": 4.0},
    "language_table": {"language_table": 11.0, "sorting": 10.0},
}
"""How often each task's passages are drawn."""
RECIPES = ("frozen", "lora", "full")


@dataclass(frozen=True)
class PalmeConfig:
    """The defaults are for a CPU."""

    lm: str = SMOLLM
    layers: int = 4
    """How many of its layers a multimodal sentence goes through."""
    start: str | None = None
    """A folder of weights to go on from."""
    robot: str = "panda"
    seed: int = 0
    encoders: tuple[str, ...] = ("state", "masked")
    """The model learns from the first one's tokens, and is scored on each one's."""
    backbone: str = DINOV2
    geometry_steps: int = 8000
    encoder_steps: int = 941
    """For each image encoder."""
    encoder_minutes: float | None = None
    recipe: str = "lora"
    rank: int = 32
    mixture: str = "all"
    scenes: int = 24_000
    tamp_examples: int = 320
    """Plans for each of TAMP's two planning tasks."""
    english_passages: int = 192
    steps: int = 7500
    minutes: float | None = None
    """The schedule ends after `steps` or `minutes`, whichever comes first."""
    rows: int = 3
    """Of a batch, for each process. A row holds several passages."""
    learning_rate: float = 3e-3
    episodes: int = 50
    """Of each benchmark, once trained."""

    @property
    def draws(self) -> dict[str, int]:
        """From each source of the corpus."""
        shares = {"everyday": 0.55, "language_table": 0.28, "tamp_questions": 0.17}
        counts = {source: max(round(share * self.scenes), 1) for source, share in shares.items()}
        return counts | {"tamp_plans": self.tamp_examples}


PRESETS = {
    "default": PalmeConfig(),
    "debug": PalmeConfig(
        layers=2,
        encoders=("state",),
        geometry_steps=2,
        encoder_steps=2,
        rank=2,
        scenes=8,
        tamp_examples=2,
        english_passages=2,
        rows=1,
        steps=2,
        episodes=1,
    ),
}
