"""`./ta demo`: the real nodes, one task and a video."""

import argparse
import sys
from pathlib import Path

from std_msgs.msg import String
from ta_bringup.nodes import simulated_stack
from ta_ros.qos import LATCHED
from ta_ros.stop_request import StopRequest

from ta_tools.cli import INTERRUPTED
from ta_tools.do import carry_out
from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.processes import NodeDied
from ta_tools.session import private_session

TASK = "stack the red cube on the blue cube, then put the green cubes on the left"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", default=TASK, help=f'by default "{TASK}"')
    parser.add_argument("--video", default="runs/demo.mp4", help="by default %(default)s")
    add_launch_arguments(
        parser, ("robot", "scene", "seed", "viewpoint", "planner_weights", "web", "web_port")
    )
    parser.set_defaults(web="true")


def _announce(address: String) -> None:
    print(f"Watch it at {address.data}", flush=True)


def main(args: argparse.Namespace) -> int:
    try:
        stack = simulated_stack(launch_arguments(args))
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    stop = StopRequest()
    print("Starting the nodes and loading the language model.", flush=True)
    try:
        with private_session(stack) as (_, client):
            client.node.create_subscription(String, "web_address", _announce, LATCHED)
            while not (client.ready() or stop.made):
                client.spin_once()
            if stop.made:
                return INTERRUPTED
            print(f"Task: {args.task}", flush=True)
            status = carry_out(client, args.task, stop)
    except NodeDied as error:
        if stop.made:  # Ctrl-C reaches the nodes too.
            return INTERRUPTED
        print(f"error: {error}", file=sys.stderr)
        return 1
    if args.video and (video := Path(args.video).expanduser().absolute()).is_file():
        print(f"Video: {video}")
    return status
