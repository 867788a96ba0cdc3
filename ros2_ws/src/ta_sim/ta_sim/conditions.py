"""How a real room and a real depth camera differ from the default ones, drawn from a seed."""

import colorsys
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from ta_core.scene import Vector

NAMES = ("light", "cast", "shadows", "texture", "color", "tilt", "noise", "holes", "flying")


@dataclass(frozen=True)
class Conditions:
    """The defaults change nothing."""

    seed: int = 0
    light: float = 1.0
    """Scales every light."""
    cast: Vector = (1.0, 1.0, 1.0)
    """The colour of the light, as far as the camera's white balance leaves it in the image."""
    shadows: Vector | None = None
    """The direction of a lamp that casts them."""
    texture: str = ""
    """The table's pattern: `wood`, `checks` or `speckles`."""
    color: Vector | None = None
    """The table's."""
    tilt: tuple[float, float] = (0.0, 0.0)
    """Of the table about x and y through the middle of the work area, in radians."""
    noise: float = 0.0
    """Standard deviation of a stereo camera's slow ripple in depth, in metres at a range of 1 m."""
    holes: float = 0.0
    """The share of pixels in blotches without depth."""
    flying: bool = False
    """Whether outlines get depths between their two sides, in place of none."""


PLAIN = Conditions()


def draw_conditions(names: Collection[str], seed: int) -> Conditions:
    """Random values for some of `NAMES`, or for "all". Raises ValueError for another name."""
    for name in set(names) - {*NAMES, "all"}:
        raise ValueError(f"conditions: {name!r} is not one of all, {', '.join(NAMES)}")
    rng = np.random.default_rng([seed, len(NAMES)])
    warmth, tint = rng.choice([-1, 1]) * rng.uniform(0.08, 0.2), rng.uniform(-0.05, 0.05)
    lamp, slope = np.exp(2j * np.pi * rng.random(2)) * (0.7, np.radians(rng.uniform(0.2, 0.7)))
    drawn: dict[str, Any] = {
        "light": rng.choice([rng.uniform(0.35, 0.7), rng.uniform(1.1, 1.35)]),
        "cast": (1 + warmth, 1 + tint, 1 - warmth),
        "shadows": (lamp.real, lamp.imag, -1.0),
        "texture": str(rng.choice(["wood", "checks", "speckles"])),
        "color": colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.3, 0.8), rng.uniform(0.3, 0.8)),
        "tilt": (slope.real, slope.imag),
        "noise": rng.uniform(0.0007, 0.0015),
        "holes": rng.uniform(0.01, 0.04),
        "flying": True,
    }
    return Conditions(seed, **{k: v for k, v in drawn.items() if k in names or "all" in names})
