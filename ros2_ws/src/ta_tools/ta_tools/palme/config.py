"""The settings of a training run."""

from dataclasses import dataclass

MIXTURES = {
    "all": {
        "goals": 27.0,
        "questions": 23.0,
        "captions": 4.0,
        "language_table": 29.0,
        "tamp_questions": 12.0,
        "tamp_plans": 10.0,
        "text": 6.0,
    },
    "tamp": {"tamp_questions": 12.0, "tamp_plans": 10.0},
    "language_table": {"language_table": 1.0},
}
"""How often each task's passages are drawn."""
RECIPES = ("frozen", "lora", "full")


@dataclass(frozen=True)
class PalmeConfig:
    """The defaults are sized for one H100, where the clock and not the steps ends each schedule."""

    lm: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    robot: str = "panda"
    seed: int = 0
    encoder: str = "state"
    backbone: str = "facebook/dinov2-small"
    encoder_steps: int = 1_000_000
    encoder_minutes: float | None = 0.7
    encoder_batch_size: int = 512
    """Image encoders take a quarter of this."""
    recipe: str = "lora"
    rank: int = 10
    mixture: str = "all"
    scenes: int = 60_000
    tamp_examples: int = 320
    """Plans for each of TAMP's two planning tasks."""
    english_passages: int = 2048
    steps: int = 1_000_000
    minutes: float | None = 8.0
    """The schedule ends after `steps` or `minutes`, whichever comes first."""
    rows: int = 20
    """Of a batch, for each process. A row holds several passages."""
    learning_rate: float = 2e-3
    episodes: int = 200
    """Of each benchmark, once trained."""

    @property
    def draws(self) -> dict[str, int]:
        """From each source of the corpus."""
        shares = {"everyday": 0.5, "language_table": 0.35, "tamp_questions": 0.15}
        counts = {source: max(round(share * self.scenes), 1) for source, share in shares.items()}
        return counts | {"tamp_plans": self.tamp_examples}


PRESETS = {
    "default": PalmeConfig(),
    "laptop": PalmeConfig(
        encoder_steps=3000,
        encoder_minutes=None,
        encoder_batch_size=32,
        scenes=20_000,
        english_passages=128,
        rows=2,
        steps=6000,
        minutes=None,
        learning_rate=1e-3,
        episodes=30,
    ),
    "debug": PalmeConfig(
        encoder_steps=2,
        encoder_minutes=None,
        encoder_batch_size=4,
        rank=2,
        scenes=8,
        tamp_examples=2,
        english_passages=2,
        rows=1,
        steps=2,
        minutes=None,
        episodes=1,
    ),
}
