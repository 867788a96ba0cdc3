"""`./ta up`: what `ros2 launch ta_bringup sim.launch.py` starts, without RViz."""

import argparse
import sys
import time

from ta_bringup.arguments import ARGUMENTS
from ta_bringup.nodes import simulated_stack
from ta_ros.stop_request import StopRequest

from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.processes import NodeDied, Processes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_launch_arguments(parser, ARGUMENTS)


def main(args: argparse.Namespace) -> int:
    try:
        stack = simulated_stack(launch_arguments(args))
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
            return 1
    return 0
