"""What the commands that make one call to the running nodes share."""

import argparse
import sys
from collections.abc import Callable

from ta_core.errors import TaskError
from ta_core.instruction import Outcome

from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.robot import Robot


def add_connection_arguments(parser: argparse.ArgumentParser, wait: float = 60) -> None:
    parser.add_argument("--wait", type=float, default=wait, help="seconds to wait for the nodes")
    add_launch_arguments(parser, ("namespace", "discovery", "peers"))


def call(args: argparse.Namespace, request: Callable[[Robot], Outcome]) -> int:
    """Prints the outcome, and returns its error code as the exit status."""
    try:
        with Robot(args.namespace, args.wait, args.discovery, args.peers) as robot:
            return report(request(robot))
    except ValueError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except TaskError as error:
        print(f"error: {error.message}", file=sys.stderr)
        return error.code


def report(outcome: Outcome) -> int:
    code = outcome.code
    print(outcome.message if outcome.success else f"{code.name} ({code}): {outcome.message}")
    return code
