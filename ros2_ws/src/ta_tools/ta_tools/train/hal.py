"""The options of `./ta train hal`."""

import argparse
from dataclasses import replace

from ta_tools.hal import comparisons
from ta_tools.hal.high.policy import HighLevel
from ta_tools.hal.low.policy import LowLevel
from ta_tools.hal.presets import PRESETS
from ta_tools.hal.training import fit, load_low
from ta_tools.train import options

_SHIPPED_STAGES = ("low", "mixed", "high")
_TUNING_SEED = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_arguments(parser, "hal", PRESETS, "laptop")
    options.add_settings(parser, "seed", minutes=(float, "of one core, for each run"))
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
    preset, figures = PRESETS[args.preset], {}
    for name, start in zip(preset.lows, (None, *preset.lows), strict=False):
        if name in args.stages:
            low = LowLevel(options.chosen(preset.lows[name], args))
            figures[f"{name}_minutes"] = fit(low, args.out, name, start)
            figures[f"{name}_instructions"] = float(low.score(preset.episodes, _TUNING_SEED).mean())
    if "high" in args.stages:
        lows = load_low(args.out), load_low(args.out, "mixed")
        high = HighLevel(options.chosen(preset.high, args), *lows)
        figures["high_minutes"] = fit(high, args.out, "high")
        figures |= high.score(preset.episodes, _TUNING_SEED)
    if "compare" in args.stages:
        low_config = options.chosen(preset.compared_low, args)
        high_config = options.chosen(preset.compared_high, args)
        preset = replace(preset, compared_low=low_config, compared_high=high_config)
        seeds = range(low_config.seed, low_config.seed + args.repeats)
        figures |= comparisons.compare(args.methods, seeds, preset, args.out)
    return figures
