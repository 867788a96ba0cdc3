"""`./ta up`: what a launch file of `ta_bringup` starts, without RViz."""

import argparse
import sys
import time

from ta_bringup.arguments import ARGUMENTS
from ta_bringup.nodes import LAST_WORDS, STACKS
from ta_ros.stop_request import StopRequest

from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.processes import NodeDied, Processes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "stack",
        nargs="?",
        default="sim",
        choices=STACKS,
        help="sim: all nodes and a simulated robot; real: the same without the simulator; "
        "hardware-sim: only the simulator, behaving as a real robot does",
    )
    add_launch_arguments(parser, ARGUMENTS)
    parser.set_defaults(web="true")  # There is no RViz to watch in.


def main(args: argparse.Namespace) -> int:
    try:
        stack = STACKS[args.stack](launch_arguments(args))
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    stop = StopRequest()
    print('Starting the nodes. Give them a task with `./ta do "TASK"`; Ctrl-C stops them.')
    sys.stdout.flush()
    with Processes(stack) as processes:
        try:
            while not stop.made:
                processes.check()
                time.sleep(0.1)
        except NodeDied as error:
            print(f"error: {error}, so the other nodes are stopped", file=sys.stderr)
            time.sleep(LAST_WORDS if stack.hardware else 0)
            return 1
    return 0
