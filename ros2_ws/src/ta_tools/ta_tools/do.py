"""`./ta do`: one task for the running nodes. The exit status is the result's error code."""

import argparse
import select
import sys
import termios
from contextlib import suppress

from std_srvs.srv import SetBool
from ta_bringup.arguments import absolute_namespace
from ta_core.errors import ErrorCode, TaskError
from ta_ros.stop_request import StopRequest

from ta_tools.cli import INTERRUPTED
from ta_tools.client import Client
from ta_tools.connection import add_connection_arguments, report

_YES = (b"y", b"yes")
_DISCOVERY = 3.0
"""Seconds in which nodes that are ready will have been found."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", help='such as "stack the red cube on the blue cube"')
    parser.add_argument("--dry-run", action="store_true", help="print the plan and move nothing")
    add_connection_arguments(parser)


def main(args: argparse.Namespace) -> int:
    try:
        client = Client(absolute_namespace(args.namespace), None, args.discovery, args.peers)
    except ValueError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    stop = StopRequest()
    with client:

        def found() -> bool:
            return client.ready() or stop.made

        if not client.spin_until(found, min(_DISCOVERY, args.wait)):
            print("Waiting for the nodes; `./ta up` starts them.", file=sys.stderr)
            if not client.spin_until(found, args.wait - _DISCOVERY):
                print(f"error: {client.absent('execute_task')}", file=sys.stderr)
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
            if feedback.waiting and not stop.made:
                shown.ask(client)
        client.spin_once()
    if dry_run and goal.result:
        for subgoal in goal.result.subgoals:
            shown.add(subgoal)
    status = report(outcome)
    return INTERRUPTED if status and stop.made else status


def _read_line() -> bytes:
    """Unbuffered, so that later answers stay where `select` sees them."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as raw:
        return raw.readline()


class _Commentary:
    """Prints only what is new in a steady stream of feedback."""

    def __init__(self) -> None:
        self._goal, self._subgoal, self._count = "", ("", 0.0), 0
        self._asked = self._answered = 0

    def update(self, goal: str, subgoal: str, progress: float) -> None:
        if goal and goal != self._goal:
            print(f"Goal: {goal}", flush=True)
        if subgoal and (subgoal, progress) != self._subgoal:
            self.add(subgoal)
        self._goal, self._subgoal = goal, (subgoal, progress)

    def ask(self, client: Client) -> None:
        """For a yes to the newest subgoal. It never blocks, since the answer may come otherwise."""
        if self._asked < self._count:
            self._asked = self._count
            if sys.stdin.isatty():  # What was typed before the question is no answer to it.
                termios.tcflush(sys.stdin, termios.TCIFLUSH)
            print("     Go ahead? [y/N] ", end="", flush=True)
        if self._answered < self._asked and select.select([sys.stdin], [], [], 0)[0]:
            self._answered, line = self._asked, _read_line()
            with suppress(TaskError):  # The task then ends by itself, and says why.
                if line:
                    client.call(SetBool, "confirm", _DISCOVERY, data=line.strip().lower() in _YES)

    def add(self, subgoal: str) -> None:
        self._count += 1
        print(f"  {self._count}. {subgoal}", flush=True)
