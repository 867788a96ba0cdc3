"""The options of `./ta train hir`."""

import argparse

from ta_bringup.data import robot_path
from ta_core.profile import load_profile

from ta_tools.bags.options import Source
from ta_tools.hal_arm import imitation, low_level
from ta_tools.hal_arm.options import add_training_arguments, chosen_config
from ta_tools.train.options import add_data_arguments, add_start_argument, start_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser, "hir", low_level.PRESETS)
    add_data_arguments(parser)
    add_start_argument(parser)


def train(args: argparse.Namespace) -> dict[str, float]:
    start = start_of(args)
    if args.data:
        config = chosen_config(args, imitation.PRESETS)
        return imitation.adapt(config, Source.of(args), args.data, start, args.out)
    config = chosen_config(args, low_level.PRESETS)
    return low_level.train(config, load_profile(robot_path(args.robot)), args.out)
