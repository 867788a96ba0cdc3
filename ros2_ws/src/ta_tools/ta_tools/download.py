"""`./ta setup`, once the libraries are in place: the pretrained models."""

import argparse
import sys

from ta_core.errors import TaskError
from ta_learning.hub import MODELS, model_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def main(args: argparse.Namespace) -> int:
    try:
        for name in MODELS:
            model_folder(name)
    except TaskError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
