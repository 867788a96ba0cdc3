"""The settings of `./ta train dqn`. `default` is what ships."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    steps: int = 13_000
    minutes: float | None = None
    seed: int = 0
    width: int = 32
    learning_rate: float = 2e-3
    batch_size: int = 64
    instructions_per_step: int = 4


PRESETS = {"default": Config(), "debug": Config(steps=12, width=8, batch_size=4)}
