"""HAL beside its ablations and its rivals: every method from scratch, for equal time.

The low levels all train on the systematic split, so each run is scored on both of its sides.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from ta_core.documents import write_safely
from ta_core.errors import ErrorCode, TaskError
from ta_learning.curves import Curves, draw_curves
from ta_learning.run import Run
from ta_sim.clevr.episodes import Episodes, play
from ta_sim.clevr.physics import Worlds

from ta_tools.hal.baselines import oracle
from ta_tools.hal.baselines.flat import Flat
from ta_tools.hal.baselines.hiro import Hiro
from ta_tools.hal.baselines.instructions import Autoencoded, NoRelabelling, OneHot, PaperRecipe
from ta_tools.hal.baselines.option_critic import OptionCritic
from ta_tools.hal.high.long_tasks import TaskAgent
from ta_tools.hal.high.policy import HighLevel
from ta_tools.hal.low.learned_checker import LearnedLabels
from ta_tools.hal.low.pixels import FromPixels
from ta_tools.hal.low.policy import RED_ANCHOR, LowLevel
from ta_tools.hal.presets import Preset
from ta_tools.hal.training import SHIPPED, load_low

VERSION, SCORING_SEED = 1, 1000
FILE = "comparisons.json"
_LOW: dict[str, type[LowLevel]] = {
    "state": LowLevel,
    "pixels": FromPixels,
    "learned-labels": LearnedLabels,
    "paper-recipe": PaperRecipe,
    "no-relabelling": NoRelabelling,
    "one-hot": OneHot,
    "autoencoded": Autoencoded,
}
_RIVALS: dict[str, type[TaskAgent]] = {"flat": Flat, "hiro": Hiro, "option-critic": OptionCritic}
_LEARNERS: dict[str, type] = {**_LOW, "hal": HighLevel, **_RIVALS}
METHODS = (*_LEARNERS, "oracle")
_PANELS = {
    "Instructions in 100 pushes, while exploring": tuple(_LOW),
    "Long tasks in 100 pushes, while exploring": ("hal", *_RIVALS),
}
Runs = dict[str, dict[str, dict[str, Any]]]
"""By method, then by seed: the run's figures."""


def compare(
    methods: Sequence[str], seeds: Sequence[int], preset: Preset, folder: Path
) -> dict[str, float]:
    """Makes the runs that `folder` lacks, then gathers all that it has in one file and a picture.

    Returns the means over `seeds`. Several processes may share a folder, with different seeds.
    """
    for method, seed in product(methods, seeds):
        result = folder / "compare" / method / str(seed) / "result.json"
        if method != "oracle":  # A finished run with other settings must not stand for this one.
            config = preset.compared_low if method in _LOW else preset.compared_high
            Run(
                result.parent,
                {"method": _LEARNERS[method].__name__, **asdict(config), "seed": seed},
            )
        if not result.exists():
            write_safely(result, json.dumps(_run(method, seed, preset, result.parent)).encode())
    runs: Runs = {}
    for method in METHODS:
        for result in sorted((folder / "compare" / method).glob("*/result.json")):
            runs.setdefault(method, {})[result.parent.name] = json.loads(result.read_text())
    (folder / FILE).write_text(json.dumps({"version": VERSION, "runs": runs}) + "\n")
    draw(runs, folder / "comparisons.png")
    own = {method: {str(seed): runs[method][str(seed)] for seed in seeds} for method in methods}
    figures = {method: mean(own, method) for method in methods}
    for method, extra in product(methods, ("held_out", "labels_right")):
        if extra in own[method][str(seeds[0])]:
            figures[f"{method}_{extra}"] = mean(own, method, extra)
    return figures


def draw(runs: Runs, path: Path) -> None:
    curves = {m: [run["curve"] for run in runs[m].values() if run.get("curve")] for m in runs}
    panels = {
        title: {method: curves[method] for method in members if curves.get(method)}
        for title, members in _PANELS.items()
    }
    draw_curves(path, panels, "minutes of one core")


def read(folder: Path) -> Runs:
    try:
        saved = json.loads((folder / FILE).read_text())
        if saved["version"] != VERSION:
            raise ValueError(f"its version is {saved['version']}, and this release reads {VERSION}")
        return dict(saved["runs"])
    except (OSError, ValueError, KeyError) as error:
        raise TaskError(ErrorCode.BAD_INPUT, f"Cannot read {folder / FILE}: {error}") from error


def mean(runs: Runs, method: str, figure: str = "score") -> float:
    return float(np.mean([run[figure] for run in runs[method].values()]))


def _run(method: str, seed: int, preset: Preset, folder: Path) -> dict[str, Any]:
    low, high = replace(preset.compared_low, seed=seed), replace(preset.compared_high, seed=seed)
    unseen, episodes, figures = SCORING_SEED + seed, preset.episodes, dict[str, Any]()
    if method == "oracle":
        worlds = Worlds(max(episodes // 10, 1), np.random.default_rng(unseen))
        scores = play(Episodes(worlds), oracle.search)
        return {"score": float(scores.mean()), "episodes": scores.tolist()}
    if method in _LOW:
        level = _LOW[method](low)
        figures |= level.train(folder)
        figures["score"] = float(level.score(episodes, unseen).mean())
        figures["held_out"] = float(level.score(episodes, unseen, RED_ANCHOR).mean())
    else:
        agent = (
            HighLevel(high, load_low(SHIPPED), load_low(SHIPPED, "mixed"))
            if method == "hal"
            else _RIVALS[method](high)
        )
        figures |= agent.train(folder)
        solved = agent.score(max(episodes // 4, 1), unseen)
        figures |= {"score": float(np.mean(list(solved.values()))), **solved}
    curve = next(iter(Curves(folder).points.values()), [])
    return {**figures, "curve": np.round(curve, 3).tolist()}
