"""The launch arguments, as options of a command."""

import argparse
from collections.abc import Iterable

from ta_bringup.arguments import ARGUMENTS


def add_launch_arguments(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        argument = ARGUMENTS[name]
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            default=argument.default,
            choices=argument.choices,
            help=argument.description,
        )


def launch_arguments(args: argparse.Namespace) -> dict[str, str]:
    return {name: value for name, value in vars(args).items() if name in ARGUMENTS}
