"""Trains either level into a folder of weights, and loads it from there."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ta_learning.curves import Curves
from ta_learning.weights import open_weights, save_weights, shipped

from ta_tools.hal.high.long_tasks import TaskConfig
from ta_tools.hal.high.policy import HighLevel
from ta_tools.hal.low.policy import LowConfig, LowLevel

SHIPPED = shipped("ta_tools.hal")


def fit(level: LowLevel | HighLevel, folder: Path, name: str, start: str | None = None) -> float:
    """Trains in a subfolder, and leaves the weights in `folder`. Returns the minutes from scratch.

    `start` names the weights there to go on from, whose cost is added to this run's.
    """
    earlier: dict[str, Any] = {}
    if start:
        with open_weights(folder, start, "hal") as (tensors, earlier):
            level.network.load_state_dict(tensors)
    cost = {key: earlier.get(key, 0) + own for key, own in level.train(folder / name).items()}
    Curves(folder / name).draw()
    save_weights(folder, name, level.network.state_dict(), {"config": asdict(level.config), **cost})
    return float(cost["minutes"])


def load_low(folder: Path, name: str = "low") -> LowLevel:
    with open_weights(folder, name, "hal") as (tensors, saved):
        level = LowLevel(LowConfig(**saved["config"]))
        level.network.load_state_dict(tensors)
    return level


def load_high(folder: Path) -> HighLevel:
    with open_weights(folder, "high", "hal") as (tensors, saved):
        lows = load_low(folder), load_low(folder, "mixed")
        level = HighLevel(TaskConfig(**saved["config"]), *lows)
        level.network.load_state_dict(tensors)
    return level
