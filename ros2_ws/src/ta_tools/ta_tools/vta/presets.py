"""The settings of `./ta train vta`: the models that ship, and those they are compared with."""

from dataclasses import dataclass, replace
from typing import Any

from ta_world_model.hrssm import Config, Objective

ENDLESS = 10**9  # steps, for a run that ends by the clock


@dataclass(frozen=True)
class Recipe:
    world: str  # balls, tokens or maze
    model: Config
    objective: Objective
    steps: int
    minutes: float | None = None  # of one core
    colours: int = 3  # in the image decoder's palette
    deviation: float = 0.5  # of p(x | latents), where a pixel runs from 0 to 1
    frames: int = 20
    batch_size: int = 16
    learning_rate: float = 4e-3
    seed: int = 0

    def lasting(self, minutes: float) -> "Recipe":
        return replace(self, steps=ENDLESS, minutes=minutes)


_BALLS = Recipe(
    "balls",
    Config(embedding_size=128),
    Objective(max_segments=5, max_length=10, abstract_weight=0.3),
    steps=6000,
)
_TOKENS = Recipe(
    "tokens",
    Config(embedding_size=32, abstract_size=12, state_size=2, belief_size=64),
    Objective(boundary_price=60, exploration=60, abstract_weight=0.5),
    steps=3000,
    deviation=0.05,
)
# Twice the paper's sequence, with twice its Nmax, so that the upper level sees runs of jumps.
# lmax exceeds the longest corridor, since p(m) does not learn the ends that the limit forces.
_MAZE = Recipe(
    "maze",
    Config(128, 3, 3, state_size=2, window=1, state_noise=0.15, abstract_noise=0.1),
    Objective(max_segments=10, max_length=10),
    steps=3000,
    colours=5,
    frames=40,
    batch_size=10,
    learning_rate=5e-3,
)
# Its s is as large as the HRSSM's z and s together.
_FLAT = Config(128, 3, abstract_size=0, state_size=18, window=1, state_noise=0.1)


def _balls_with(**changes: Any) -> Recipe:
    return replace(_BALLS.lasting(1.5), objective=replace(_BALLS.objective, **changes))


_PLAIN = {"max_segments": None, "max_length": None}
_BOUND_ALONE = {"boundary_price": 0, "exploration": 0, "abstract_weight": 1}

SHIPPED = {"balls": _BALLS, "tokens": _TOKENS, "maze": _MAZE}
COMPARISONS = {
    "rssm": replace(_MAZE.lasting(2.5), model=_FLAT),
    "race": _BALLS.lasting(1 / 3),
    "paper_limits": _balls_with(),
    "nmax_halved": _balls_with(max_segments=2),
    "nmax_doubled": _balls_with(max_segments=10),
    "lmax_halved": _balls_with(max_length=5),
    "lmax_doubled": _balls_with(max_length=20),
    "plain_prior": _balls_with(**_PLAIN),
    "unpriced": _balls_with(boundary_price=0).lasting(0.75),
    "unpriced_plain_prior": _balls_with(boundary_price=0, **_PLAIN).lasting(0.75),
    "bound": _balls_with(**_BOUND_ALONE),
    "bound_plain_prior": _balls_with(**_BOUND_ALONE, **_PLAIN),
    "wide_palette": replace(_balls_with(), colours=7),
}
PRESETS = {
    "shipped": SHIPPED,
    "comparisons": COMPARISONS,
    "debug": {
        name: replace(recipe, steps=3, minutes=None, batch_size=2)
        for name, recipe in {**SHIPPED, "rssm": COMPARISONS["rssm"]}.items()
    },
}
