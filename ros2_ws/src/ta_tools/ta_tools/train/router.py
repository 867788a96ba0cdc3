"""The options of `./ta train router`."""

import argparse
from pathlib import Path

from ta_tools.router import training
from ta_tools.train import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("runs/router"), help="a folder")
    options.add_settings(parser, "seed", "steps")
    parser.set_defaults(seed=0, steps=2000)


def train(args: argparse.Namespace) -> dict[str, float]:
    return training.train(args.out, args.steps, args.seed)
