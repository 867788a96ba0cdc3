"""The options of `./ta train hir`."""

import argparse

from ta_tools.bags.options import Source
from ta_tools.hal_arm.hir import adaptation, training
from ta_tools.hal_arm.hir.presets import ADAPTING, PRESETS
from ta_tools.train import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_arguments(parser, "hir", PRESETS, "default")
    options.add_settings(parser, "seed", "steps", "minutes")
    options.add_robot_argument(parser)
    options.add_data_arguments(parser)
    options.add_start_argument(parser)


def train(args: argparse.Namespace) -> dict[str, float]:
    start = options.start_of(args)
    config = options.chosen((ADAPTING if args.data else PRESETS)[args.preset], args)
    if args.data:
        return adaptation.adapt(config, Source.of(args), args.data, start, args.out)
    return training.train(config, options.profile_of(args), args.out)
