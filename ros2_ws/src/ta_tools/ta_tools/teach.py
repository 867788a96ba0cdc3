"""`./ta teach NAME BAG`: saves the arrangement that a recording ends with as a routine."""

import argparse
import sys
from pathlib import Path

from ta_core.routines import Routine, list_routines, path_for, routines_folder, save_routine

from ta_tools.bags.messages import BagError
from ta_tools.bags.options import Source, add_call_argument, add_source_arguments, refusing
from ta_tools.bags.reading import Bag
from ta_tools.bags.teaching import goal_of

_COMMENT = """From `./ta teach`. Edit it freely: it is read each time that you say its name.
spot(OBJECT, X, Y) counts from the work area's corner of lowest x and y."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help='what you will say, such as "set the table"')
    parser.add_argument("bag", nargs="?", type=Path, help="with neither, it lists the routines")
    add_call_argument(parser)
    parser.add_argument(
        "--moved-only", action="store_true", help="leave out what stood still all along"
    )
    parser.add_argument("--replace", action="store_true", help="replace a routine of that name")
    add_source_arguments(parser, "robot", "world_model_weights")


@refusing
def main(args: argparse.Namespace) -> int:
    if args.name is None:
        return _list()
    if args.bag is None:
        raise BagError("name the recording too: ./ta teach NAME BAG")
    name = " ".join(args.name.encode(errors="replace").decode().split())
    path, source, bag = path_for(name, args.replace), Source.of(args), Bag(args.bag).path
    goal = goal_of(source.survey(bag), source.profile.workspace, args.call, args.moved_only)
    routine = Routine(name, goal, path)
    save_routine(routine, _COMMENT)
    print("\n".join(map(str, routine.goal.stages[0])))
    print(f"Saved in {path}. Give its name as a task to run it.", file=sys.stderr)
    return 0


def _list() -> int:
    routines, faults = list_routines()
    for routine in routines:
        print(f"{routine.name}: {routine.goal}")
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    print(f"Routines are kept in {routines_folder()}.", file=sys.stderr)
    return 1 if faults else 0
