"""The settings of `./ta train hal`. `laptop` is what ships."""

from dataclasses import dataclass, replace

from ta_tools.hal.high.long_tasks import TaskConfig
from ta_tools.hal.low.policy import LowConfig


@dataclass(frozen=True)
class Preset:
    lows: dict[str, LowConfig]
    """By stage. Each goes on from the weights of the one before it."""
    high: TaskConfig
    compared_low: LowConfig
    compared_high: TaskConfig
    episodes: int
    """That a run is scored on; a quarter as many for each long task."""


_LOW = LowConfig(minutes=6.0, rounds=2, worlds=48, batch_size=160, learning_rate=2.5e-3)
_TINY_LOW = LowConfig(
    None, steps=4, width=8, worlds=4, batch_size=8, reward_only_steps=2, preparing_steps=2
)
_TINY_HIGH = TaskConfig(None, steps=4, width=8, rounds=1, worlds=6, batch_size=8)
_LATER = replace(_LOW, reward_only_steps=0)
PRESETS = {
    "laptop": Preset(
        lows={
            "low": _LOW,
            "mixed": replace(_LATER, minutes=0.75, batch_size=96, learning_rate=1.5e-3, mixed=True),
        },
        high=TaskConfig(minutes=1.5, worlds=36, batch_size=192),
        compared_low=LowConfig(minutes=0.5, width=96, worlds=32, batch_size=64, systematic=True),
        compared_high=TaskConfig(minutes=0.5, worlds=24, batch_size=128),
        episodes=32,
    ),
    "debug": Preset(
        lows={
            "low": _TINY_LOW,
            "mixed": replace(_TINY_LOW, mixed=True),
        },
        high=_TINY_HIGH,
        compared_low=replace(_TINY_LOW, systematic=True),
        compared_high=_TINY_HIGH,
        episodes=1,
    ),
}
