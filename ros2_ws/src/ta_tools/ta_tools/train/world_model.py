"""The options of `./ta train world-model`."""

import argparse
from dataclasses import replace

from ta_tools.bags.options import Source
from ta_tools.train import options
from ta_tools.world_model import adaptation, training
from ta_tools.world_model.presets import ADAPTING, PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_arguments(parser, "world-model", PRESETS, "laptop")
    options.add_settings(parser, "seed", minutes=(float, "end the last stage after this long"))
    options.add_robot_argument(parser)
    options.add_data_arguments(parser)
    options.add_start_argument(parser)


def train(args: argparse.Namespace) -> dict[str, float]:
    start = options.start_of(args)
    recipe = options.chosen((ADAPTING if args.data else PRESETS)[args.preset], args)
    if args.data:
        source = replace(Source.of(args), weights=start)
        return adaptation.adapt(recipe, source, args.data, args.out)
    return training.train(recipe, options.profile_of(args), args.out)
