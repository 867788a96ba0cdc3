"""`./ta train PART`: each part is a module with `add_arguments` and `train`.

A part's own package holds its settings in `presets.py`, and its learning in `training.py`. Weights
go into a run folder. The shipped ones are never overwritten.
"""

import argparse
import json
import sys

from ta_core.documents import DocumentError
from ta_core.errors import TaskError
from ta_core.plugins import FORM, blamed_on, is_plugin, plugin_class
from ta_sim.rendering import GraphicsError

from ta_tools.bags.messages import BagError
from ta_tools.cli import choose
from ta_tools.train.options import check, check_folders

PARTS = {
    "planner": "the model that reads tasks",
    "palme": "the model that sees, plans and answers",
    "hal": "HAL's two levels and their baselines, in the paper's world",
    "hir": "the arm's learned low level",
    "dqn": "the arm's learned high level",
    "vta": "the HRSSM on the paper's bouncing balls and maze",
    "world-model": "the arm's world model",
    "vocabulary": "the everyday nouns that a phrase competes with",
    "router": "the choice of which model answers a question",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    summaries = [*(f"{k}: {v}" for k, v in PARTS.items()), f"{FORM}: a part of your own"]
    parser.add_argument("part", help="; ".join(summaries))
    parser.add_argument("options", nargs=argparse.REMAINDER, help="the part's own; see its --help")


def main(args: argparse.Namespace) -> int:
    try:
        scores = _train_plugin(args) if is_plugin(args.part) else _train(args)
    except (TaskError, DocumentError, BagError, GraphicsError, OSError) as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        return 1
    if scores:  # Under torchrun, only the first process has any.
        print(json.dumps(scores))
    return 0


def _train(args: argparse.Namespace) -> dict[str, float]:
    part, parser = choose("./ta train", __name__, PARTS, [args.part])
    options = parser.parse_args(args.options)
    if getattr(options, "data", None) and options.out is parser.get_default("out"):
        options.out = options.out.with_name(f"{options.out.name}-adapted")
    check(options, getattr(part, "MAY_BE_ZERO", ()))
    return dict(part.train(options) or {})


def _train_plugin(args: argparse.Namespace) -> dict[str, float]:
    """Its numbers are its own affair, but it may not write among the shipped weights either."""
    part = plugin_class(args.part, "train")
    parser = argparse.ArgumentParser(prog=f"./ta train {args.part}")
    if hasattr(part, "add_arguments"):
        part.add_arguments(parser)
    options = parser.parse_args(args.options)
    check_folders(options)
    with blamed_on(part):
        return dict(part.train(options) or {})
