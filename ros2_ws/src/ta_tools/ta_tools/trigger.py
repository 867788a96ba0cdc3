"""`./ta stop`, `resume`, `home` and `open-gripper`: each calls the service of its name."""

import argparse
from operator import methodcaller

from ta_tools.connection import add_connection_arguments, call


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_connection_arguments(parser, wait=10)
    parser.set_defaults(service=parser.prog.split()[-1].replace("-", "_"))


def main(args: argparse.Namespace) -> int:
    return call(args, methodcaller(args.service))
