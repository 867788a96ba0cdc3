"""`./ta train vocabulary`: the image-text model reads each everyday noun, once for all users."""

import argparse
from pathlib import Path

import numpy as np
import torch
from ta_core.errors import ErrorCode, TaskError
from ta_learning.hub import SIGLIP
from ta_learning.weights import save_weights
from ta_perception.naming.glimpse import Glimpse
from ta_perception.naming.siglip import VOCABULARY, Siglip
from ta_perception.snapshot import take_snapshot

from ta_tools.frame_files import parse_intrinsics, read_frame
from ta_tools.naming.nouns import everyday_nouns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("runs/vocabulary"), help="a folder")
    parser.add_argument(
        "--frame",
        nargs=3,
        action="append",
        default=[],
        metavar=("C.png", "D.png", "FX,FY,CX,CY"),
        help="frames whose things are averaged into the typical picture; without any, it is kept",
    )


def train(args: argparse.Namespace) -> dict[str, float]:
    try:
        frames = [read_frame(Path(c), Path(d), parse_intrinsics(k)) for c, d, k in args.frame]
    except ValueError as error:
        raise TaskError(ErrorCode.BAD_INPUT, str(error)) from None
    model, nouns = Siglip(), everyday_nouns()
    seen = [model.see(Glimpse.cut(f.color, m)) for f in frames for m in take_snapshot(f).things]
    typical = np.concatenate(seen).mean(axis=0) if seen else model.vocabulary.typical
    tensors = {"vectors": torch.from_numpy(model.read(nouns)), "typical": torch.from_numpy(typical)}
    save_weights(args.out, VOCABULARY, tensors, {"model": SIGLIP, "nouns": nouns})
    return {"nouns": len(nouns), "things": len(seen)}
