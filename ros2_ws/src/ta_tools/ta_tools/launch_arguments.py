"""The launch arguments, as options of a command."""

import argparse
from collections.abc import Iterable
from functools import partial

from ta_bringup.arguments import ARGUMENTS, with_defaults


def add_launch_arguments(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        argument = ARGUMENTS[name]
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            default=argument.default,
            choices=argument.only,
            type=partial(_checked, name),
            help=argument.help,
        )


def _checked(name: str, value: str) -> str:
    try:
        with_defaults({name: value})
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error).removeprefix(f"{name}: ")) from None
    return value


def launch_arguments(args: argparse.Namespace) -> dict[str, str]:
    return {name: value for name, value in vars(args).items() if name in ARGUMENTS}
