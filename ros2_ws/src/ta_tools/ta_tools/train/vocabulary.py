"""`./ta train vocabulary`: the image-text model reads each everyday noun, once for all users."""

import argparse
from pathlib import Path

from ta_perception.naming.siglip import Siglip
from ta_perception.naming.vocabulary import Vocabulary

from ta_tools.naming.nouns import everyday_nouns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("runs/vocabulary"), help="a folder")


def train(args: argparse.Namespace) -> dict[str, float]:
    nouns = everyday_nouns()
    Vocabulary(nouns, Siglip().read(nouns)).save(args.out)
    return {"nouns": len(nouns)}
