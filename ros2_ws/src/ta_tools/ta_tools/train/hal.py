"""The options of `./ta train hal`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from ta_tools.hal import comparisons
from ta_tools.hal.high_level import HighLevel
from ta_tools.hal.low_level import LowLevel
from ta_tools.hal.recipes import PRESETS, fit, load_low

_SHIPPED_STAGES = ("low", "mixed", "high")
_TUNING_SEED = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=PRESETS, default="laptop")
    parser.add_argument("--out", type=Path, default=Path("runs/hal"), help="resumes if it exists")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, help="of one core, for each run")
    parser.add_argument(
        "--stages",
        nargs="+",
        choices=(*_SHIPPED_STAGES, "compare"),
        default=_SHIPPED_STAGES,
        help="each builds on the weights that those before it left in --out; by default all but "
        "compare, which uses the shipped low levels",
    )
    parser.add_argument(
        "--methods",
        nargs="+",
        choices=comparisons.METHODS,
        default=comparisons.METHODS,
        metavar="METHOD",
        help=f"those to compare, of {', '.join(comparisons.METHODS)}; by default all",
    )
    parser.add_argument("--repeats", type=int, default=3, help="seeds to compare, from --seed up")


def train(args: argparse.Namespace) -> dict[str, float]:
    given: dict[str, Any] = {"seed": args.seed} | (
        {"minutes": args.minutes} if args.minutes else {}
    )
    preset, figures = PRESETS[args.preset], {}
    for name, start in zip(preset.lows, (None, *preset.lows), strict=False):
        if name in args.stages:
            low = LowLevel(replace(preset.lows[name], **given))
            figures[f"{name}_minutes"] = fit(low, args.out, name, start)
            figures[f"{name}_instructions"] = float(low.score(preset.episodes, _TUNING_SEED).mean())
    if "high" in args.stages:
        lows = load_low(args.out), load_low(args.out, "mixed")
        high = HighLevel(replace(preset.high, **given), *lows)
        figures["high_minutes"] = fit(high, args.out, "high")
        figures |= high.score(preset.episodes, _TUNING_SEED)
    if "compare" in args.stages:
        low_config = replace(preset.compared_low, **given)
        high_config = replace(preset.compared_high, **given)
        preset = replace(preset, compared_low=low_config, compared_high=high_config)
        seeds = range(args.seed, args.seed + args.repeats)
        figures |= comparisons.compare(args.methods, seeds, preset, args.out)
    return figures
