"""The options of `./ta train world-model`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import load_profile
from ta_sim.rendering import GraphicsError

from ta_tools.bags.options import Source
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.train.options import add_data_arguments, add_start_argument, start_of
from ta_tools.world_model import adaptation, training
from ta_tools.world_model.recipe import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=PRESETS, default="laptop", help="laptop is what ships")
    parser.add_argument(
        "--out", type=Path, default=Path("runs/world-model"), help="resumes if it exists"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the data and the weights")
    parser.add_argument("--minutes", type=float, help="end the last stage after this long")
    add_launch_arguments(parser, ("robot",))
    add_data_arguments(parser)
    add_start_argument(parser)


def train(args: argparse.Namespace) -> dict[str, float]:
    start = start_of(args)
    if args.data:
        recipe = replace(adaptation.PRESETS[args.preset], seed=args.seed, minutes=args.minutes)
        source = replace(Source.of(args), weights=start)
        return adaptation.adapt(recipe, source, args.data, args.out)
    recipe = replace(PRESETS[args.preset], seed=args.seed, minutes=args.minutes)
    try:
        return training.train(recipe, load_profile(robot_path(args.robot)), args.out)
    except GraphicsError as error:
        raise TaskError(ErrorCode.STALE_SENSOR, str(error)) from None
