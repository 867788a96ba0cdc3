"""`./ta do`: one task for the running nodes. The exit status is the result's error code."""

import argparse
import sys

from ta_bringup.arguments import absolute_namespace
from ta_core.errors import ErrorCode
from ta_ros.stop_request import StopRequest

from ta_tools.cli import INTERRUPTED
from ta_tools.client import Client
from ta_tools.launch_arguments import add_launch_arguments

_DISCOVERY = 3.0
"""Seconds in which nodes that are ready will have been found."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", help='such as "stack the red cube on the blue cube"')
    parser.add_argument("--dry-run", action="store_true", help="print the plan and move nothing")
    parser.add_argument("--wait", type=float, default=60, help="seconds to wait for the nodes")
    add_launch_arguments(parser, ("namespace", "discovery"))


def main(args: argparse.Namespace) -> int:
    try:
        namespace = absolute_namespace(args.namespace)
    except ValueError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    stop = StopRequest()
    with Client(namespace, discovery=args.discovery) as client:

        def found() -> bool:
            return client.ready() or stop.made

        if not client.spin_until(found, min(_DISCOVERY, args.wait)):
            print("Waiting for the nodes; `./ta up` starts them.", file=sys.stderr)
            if not client.spin_until(found, args.wait - _DISCOVERY):
                print(f"error: nothing offers execute_task in {namespace}", file=sys.stderr)
                return ErrorCode.NO_RESPONSE
        return carry_out(client, args.task, stop, args.dry_run)


def carry_out(client: Client, task: str, stop: StopRequest, dry_run: bool = False) -> int:
    """Print the goal, each subgoal as it starts, and the result. Returns the exit status."""
    if stop.made:
        return INTERRUPTED
    goal, shown = client.send(task, dry_run), _Commentary()
    while (outcome := goal.poll()) is None:
        if stop.made:
            goal.cancel()
        if feedback := goal.feedback:
            shown.update(feedback.goal, feedback.subgoal, feedback.progress)
        client.spin_once()
    if dry_run and goal.result:
        for subgoal in goal.result.subgoals:
            shown.add(subgoal)
    if outcome.success:
        print(outcome.message)
        return 0
    print(f"{outcome.code.name} ({outcome.code}): {outcome.message}")
    return INTERRUPTED if stop.made else outcome.code


class _Commentary:
    """Prints only what is new in a steady stream of feedback."""

    def __init__(self) -> None:
        self._goal, self._subgoal, self._count = "", ("", 0.0), 0

    def update(self, goal: str, subgoal: str, progress: float) -> None:
        if goal and goal != self._goal:
            print(f"Goal: {goal}", flush=True)
        if subgoal and (subgoal, progress) != self._subgoal:
            self.add(subgoal)
        self._goal, self._subgoal = goal, (subgoal, progress)

    def add(self, subgoal: str) -> None:
        self._count += 1
        print(f"  {self._count}. {subgoal}", flush=True)
