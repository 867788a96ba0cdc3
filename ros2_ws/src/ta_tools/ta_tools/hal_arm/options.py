"""The options that `./ta train hir` and `./ta train dqn` share."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

Config = TypeVar("Config", bound=Any)


def add_training_arguments(
    parser: argparse.ArgumentParser, part: str, presets: Mapping[str, Any]
) -> None:
    parser.add_argument("--preset", choices=presets, default="default")
    parser.add_argument(
        "--out", type=Path, default=Path("runs") / part, help="resumes if it exists"
    )
    parser.add_argument("--robot", default="panda", help="a profile's name or path")
    parser.add_argument("--seed", type=int, help="seeds the network and the scenes")
    parser.add_argument("--steps", type=int, help="how many batches to train on")
    parser.add_argument(
        "--minutes", type=float, help="end the schedule after this long on one core"
    )


def chosen_config(args: argparse.Namespace, presets: Mapping[str, Config]) -> Config:
    given = {name: getattr(args, name) for name in ("seed", "steps", "minutes")}
    return replace(presets[args.preset], **{k: v for k, v in given.items() if v is not None})
