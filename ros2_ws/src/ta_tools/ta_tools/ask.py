"""`./ta ask`: a question for the running nodes. The exit status is the answer's error code."""

import argparse

from ta_tools.connection import add_connection_arguments, call


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", help='such as "what is on the red cube?"')
    add_connection_arguments(parser)


def main(args: argparse.Namespace) -> int:
    return call(args, lambda robot: robot.ask(args.question))
