"""The options of `./ta train router`."""

import argparse
from pathlib import Path

from ta_core.errors import ErrorCode, TaskError

from ta_tools.naming.routing import train_router


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("runs/router"), help="a folder")
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)


def train(args: argparse.Namespace) -> dict[str, float]:
    if args.steps < 1:
        raise TaskError(ErrorCode.BAD_INPUT, "--steps must be at least 1")
    return train_router(args.out, args.steps, args.seed)
