"""The settings of `./ta train hir`. `default` is what ships."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    steps: int = 9000
    minutes: float | None = None
    seed: int = 0
    width: int = 64
    learning_rate: float = 4e-3
    batch_size: int = 12
    """Scenes, each with all of its tries and sentences."""


PRESETS = {"default": Config(), "debug": Config(steps=12, width=16, batch_size=2)}
ADAPTING = {
    "default": Config(steps=600, learning_rate=1e-3, batch_size=6),
    "debug": Config(steps=4, learning_rate=1e-3, batch_size=2),
}
"""With `--data`."""
