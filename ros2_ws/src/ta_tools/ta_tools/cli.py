"""The `./ta` command line.

Only the chosen command's module is imported, so that a light command never waits for torch.
"""

import argparse
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType

from ta_bringup.arguments import graphics_environment

COMMANDS = {
    "setup": "install what is missing, after which nothing needs a network",
    "demo": "start the nodes, run one task and save a video",
    "up": "start the nodes and keep them running",
    "do": "give a task to the running nodes",
    "ask": "ask the running nodes about the scene",
    "stop": "brake the arm, and keep it still until resume",
    "resume": "let the arm move",
    "home": "send the arm to its home pose",
    "open-gripper": "open the gripper, and so drop what it holds",
    "look": "find objects by name, in a saved frame or through the running camera",
    "calibrate": "find the camera's pose from a printed marker",
    "doctor": "check a real robot's topics, clocks, controllers and calibration",
    "record": "record the robot's topics in a bag",
    "segment": "cut a bag into sub-tasks, and name each",
    "teach": "save the arrangement that a bag ends with as a routine",
    "run": "run a batch of tasks, faster than real time",
    "train": "train a model into a run folder",
    "bench": "measure a part of the stack",
    "reproduce": "retrain, measure and redraw a table of docs/results.md",
}
_MODULES = {"setup": "download"} | dict.fromkeys(
    ("stop", "resume", "home", "open-gripper"), "trigger"
)
"""Of the commands that have none of their own name."""
COMMAND = (sys.executable, "-P", "-m", "ta_tools.cli")
"""Runs the command line as a process of its own."""
INTERRUPTED = 128 + signal.SIGINT


def choose(
    prog: str, package: str, summaries: Mapping[str, str], argv: Sequence[str]
) -> tuple[ModuleType, argparse.ArgumentParser]:
    """The module of `package` that `argv[0]` names, and a parser for the rest of `argv`."""
    menu = argparse.ArgumentParser(prog=prog)
    choices = menu.add_subparsers(dest="name", required=True)
    for name, summary in summaries.items():
        choices.add_parser(name, help=summary)
    name = menu.parse_args(argv[:1]).name
    module = import_module(f"{package}.{_MODULES.get(name, name).replace('-', '_')}")
    parser = argparse.ArgumentParser(prog=f"{prog} {name}", description=summaries[name])
    module.add_arguments(parser)
    return module, parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    os.environ.update(graphics_environment())
    try:
        command, parser = choose("./ta", "ta_tools", COMMANDS, argv)
        return int(command.main(parser.parse_args(argv[1:])))
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
