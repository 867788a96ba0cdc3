"""The options of `./ta train vta`."""

import argparse
import sys
from dataclasses import replace

from ta_core.errors import ErrorCode, TaskError
from ta_learning.weights import load_weights

from ta_tools.train import options
from ta_tools.vta import pictures, scoring, training
from ta_tools.vta.presets import PRESETS, SHIPPED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_arguments(parser, "vta", PRESETS, "shipped")
    options.add_settings(parser, "seed", minutes=(float, "give each run this long on a core"))
    parser.set_defaults(seed=0)
    parser.add_argument("--only", nargs="+", metavar="RUN", help="some of the preset's runs")
    parser.add_argument("--episodes", type=int, default=100, help="journeys to score in the maze")


def train(args: argparse.Namespace) -> dict[str, float]:
    runs = PRESETS[args.preset]
    if unknown := [name for name in args.only or () if name not in runs]:
        message = f"The preset {args.preset} has no run {unknown[0]}. It has {', '.join(runs)}."
        raise TaskError(ErrorCode.BAD_INPUT, message)
    figures: dict[str, float] = {}
    for name in args.only or runs:
        recipe = replace(runs[name], seed=args.seed)
        print(f"Run {name}", file=sys.stderr)
        model = training.fit(
            recipe.lasting(args.minutes) if args.minutes else recipe, args.out, name
        )
        saved = load_weights(args.out, name)[1]
        scores = scoring.score(model, recipe.world, args.seed, args.episodes)
        scores |= {
            "seed": args.seed,
            "steps": saved["steps_taken"],
            "seconds": saved["core_seconds"],
        }
        scoring.record_scores(args.out / "scores.json", name, scores)
        if name in SHIPPED:
            pictures.draw(model, recipe.world, args.out / f"vta-{name}.png", args.seed)
        figures |= {f"{name}_{key}": value for key, value in scores.items()}
    return figures
