"""`./ta bench SUITE`: each suite is a module with `add_arguments` and `measure`."""

import argparse
import json
import sys
from contextlib import redirect_stdout

from ta_core.documents import DocumentError
from ta_core.errors import TaskError
from ta_sim.rendering import GraphicsError

from ta_tools.cli import choose

SUITES = {
    "stack": "start-up, latency, speed and memory of the real nodes",
    "speed": "each feature's time, through ROS, Python, the command line and the browser",
    "tasks": "success on random tasks, from the camera",
    "perception": "accuracy of the perceived objects",
    "language": "accuracy of the goals that the model writes",
    "planner": "plans and answers of the embodied language model",
    "hal": "the learned low and high levels, in the paper's world and on the arm",
    "world-model": "boundaries, surprise and imagination",
    "robustness": "success and safety of the real nodes on a badly behaved robot",
    "objects": "household objects, named in words and moved",
    "data": "recordings cut into sub-tasks, and routines taught by showing",
    "demonstrations": "a simulated person's recordings, kept for `./ta train --data`",
    "calibration": "the error of one calibration of the simulated camera",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "suite", choices=SUITES, help="; ".join(f"{k}: {v}" for k, v in SUITES.items())
    )
    parser.add_argument("options", nargs=argparse.REMAINDER, help="--json, and the suite's own")


def main(args: argparse.Namespace) -> int:
    suite, parser = choose("./ta bench", __name__, SUITES, [args.suite])
    parser.add_argument("--json", action="store_true", help="print one flat JSON object")
    options = parser.parse_args(args.options)
    try:
        with redirect_stdout(sys.stderr):
            figures = {key: float(value) for key, value in suite.measure(options).items()}
    except (OSError, DocumentError, GraphicsError, TaskError) as error:
        raise SystemExit(str(error)) from None
    if not figures:
        raise SystemExit("There is nothing to measure: every count is 0.")
    if options.json:
        print(json.dumps(figures))
    else:
        width = max(map(len, figures))
        print("\n".join(f"{key:<{width}}  {value:.4g}" for key, value in figures.items()))
    return 0
