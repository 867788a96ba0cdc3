"""`./ta train PART`: each part is a module with `add_arguments` and `train`.

Weights go into a run folder. The shipped ones are never overwritten.
"""

import argparse
import json
import sys

from ta_core.documents import DocumentError
from ta_core.errors import TaskError

from ta_tools.bags.messages import BagError
from ta_tools.cli import choose
from ta_tools.train.options import check

PARTS = {
    "planner": "the model that reads tasks",
    "palme": "the model that sees, plans and answers",
    "hal": "HAL's two levels and their baselines, in the paper's world",
    "hir": "the arm's learned low level",
    "dqn": "the arm's learned high level",
    "vta": "the HRSSM on the paper's bouncing balls and maze",
    "world-model": "the arm's world model",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "part", choices=PARTS, help="; ".join(f"{k}: {v}" for k, v in PARTS.items())
    )
    parser.add_argument("options", nargs=argparse.REMAINDER, help="the part's own; see its --help")


def main(args: argparse.Namespace) -> int:
    part, parser = choose("./ta train", __name__, PARTS, [args.part])
    options = parser.parse_args(args.options)
    if getattr(options, "data", None) and options.out is parser.get_default("out"):
        options.out = options.out.with_name(f"{options.out.name}-adapted")
    try:
        check(options, getattr(part, "MAY_BE_ZERO", ()))
        scores = part.train(options)
    except (TaskError, DocumentError, BagError, OSError) as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        return 1
    if scores:  # Under torchrun, only the first process has any.
        print(json.dumps(scores))
    return 0
