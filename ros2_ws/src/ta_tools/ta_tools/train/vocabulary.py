"""`./ta train vocabulary`: the image-text model reads each everyday noun, once for all users."""

import argparse
from pathlib import Path

import torch
from ta_learning.weights import save_weights
from ta_perception.naming.siglip import MODEL, VOCABULARY, Siglip

from ta_tools.naming.nouns import everyday_nouns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("runs/vocabulary"), help="a folder")


def train(args: argparse.Namespace) -> dict[str, float]:
    nouns = everyday_nouns()
    vectors = torch.from_numpy(Siglip().read(nouns))
    save_weights(args.out, VOCABULARY, {"vectors": vectors}, {"model": MODEL, "nouns": nouns})
    return {"nouns": len(nouns)}
