"""Options that take a count, and refuse anything else while the command line is read."""

import argparse
from collections.abc import Mapping


def whole_number(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number from {least} up, got {text!r}")
    return int(text)


def positive_number(text: str) -> int:
    return whole_number(text, least=1)


def add_whole_numbers(
    parser: argparse.ArgumentParser, options: Mapping[str, tuple[int, str]]
) -> None:
    """`options` gives each one's default and meaning."""
    for option, (default, meaning) in options.items():
        meaning = f"{meaning}; {default} if left out"
        parser.add_argument(option, type=whole_number, default=default, metavar="N", help=meaning)
