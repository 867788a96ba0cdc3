"""`./ta ask`: a question for the running nodes. The exit status is the answer's error code."""

import argparse
import sys

from ta_core.instruction import Outcome

from ta_tools.connection import add_connection_arguments, call
from ta_tools.robot import Robot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", help='such as "what is on the red cube?"')
    add_connection_arguments(parser)


def main(args: argparse.Namespace) -> int:
    return call(args, lambda robot: _ask(robot, args.question))


def _ask(robot: Robot, question: str) -> Outcome:
    answer = robot.ask(question)
    for model in filter(None, answer.decided_by):
        print(f"The {model} says:", file=sys.stderr)
    return answer
