"""The options of `./ta train dqn`."""

import argparse
from pathlib import Path

from ta_tools.hal_arm.dqn import training
from ta_tools.hal_arm.dqn.presets import PRESETS
from ta_tools.train import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_arguments(parser, "dqn", PRESETS, "default")
    options.add_settings(parser, "seed", "steps", "minutes")
    options.add_robot_argument(parser)
    parser.add_argument(
        "--policy-weights", type=Path, help="a folder from `./ta train hir`, for the low level"
    )


def train(args: argparse.Namespace) -> dict[str, float]:
    config = options.chosen(PRESETS[args.preset], args)
    return training.train(config, options.profile_of(args), args.policy_weights, args.out)
