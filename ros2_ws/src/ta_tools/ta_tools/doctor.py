"""`./ta doctor`: checks a robot's drivers against its profile. It only listens."""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict

from ta_bringup.data import robot_path
from ta_core.profile import load_profile

from ta_tools.checkup import examine
from ta_tools.checkup.findings import Finding, failure, fine
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.robot_node import add_robot_arguments, positive, robot_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_robot_arguments(parser)
    add_launch_arguments(parser, ("camera_pose",))
    parser.add_argument("--listen", type=positive, default=3, help="seconds to measure rates for")
    parser.add_argument("--json", action="store_true", help="print one JSON line a finding")


def main(args: argparse.Namespace) -> int:
    levels = []
    try:
        for finding in _findings(args):
            levels.append(finding.level)
            print(json.dumps(asdict(finding)) if args.json else finding, flush=True)
    except ValueError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    if not args.json:
        print(f"\nFailures: {levels.count('FAIL')}. Warnings: {levels.count('warn')}.")
    return int("FAIL" in levels)


def _findings(args: argparse.Namespace) -> Iterator[Finding]:
    try:
        path = robot_path(args.robot)
        profile = load_profile(path)
    except (ValueError, OSError) as error:
        yield failure("profile", str(error), "Mend that, and run this again.")
        return
    yield fine("profile", f"{profile.name}, from {path}")
    with robot_node(args) as robot:
        yield from examine(robot, profile, args.camera_pose, args.wait, args.listen)
