"""Tasks and faults through the real launch's nodes, against the simulator's hardware mode."""

import argparse
import math
import re
from collections import Counter
from pathlib import Path
from statistics import mean, median

from ta_bringup.nodes import real_stack
from ta_core.cores import cores
from ta_sim.hardware.topics import NO_ACTIONS, has_actions

from ta_tools.calibration.trial import calibration_mm
from ta_tools.options import positive_number, whole_number
from ta_tools.processes import NodeDied
from ta_tools.robustness.campaign import Campaign
from ta_tools.robustness.memory import memory_growth
from ta_tools.robustness.mishaps import MISHAPS
from ta_tools.robustness.trials import Record
from ta_tools.workers import spread

_ROBOTS = ("panda", "ur5", "so101")
_MOST_JOBS = 4
_FULL = {"tasks": 20, "faults": 300, "calibrations": 1, "memory_tasks": 200}
_QUICK = {"tasks": 1, "faults": 30, "calibrations": 0, "memory_tasks": 0}
_SIZES = {
    "tasks": "basic tasks for each robot",
    "faults": "at least this many, shared among the robots",
    "calibrations": "for each robot",
    "memory_tasks": "in the one launch whose memory is watched",
}
_FINDINGS = ("unsafe_commands", "false_successes", "hung_goals", "wrong_endings", "crashes")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--robots", nargs="+", default=_ROBOTS, help="names or paths of profiles")
    parser.add_argument("--seed", type=whole_number, default=0)
    parser.add_argument("--quick", action="store_true", help="a task and a trial for each robot")
    for name, meaning in _SIZES.items():
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, type=whole_number, help=f"{meaning}; {_FULL[name]} if left out")
    kinds = f"of fault: {', '.join(MISHAPS)}"
    parser.add_argument("--kinds", nargs="+", choices=MISHAPS, metavar="KIND", help=kinds)
    parser.add_argument("--only", nargs="+", default=(), help="trials to run again: task3 fault12")
    jobs = min(cores(), _MOST_JOBS)
    parser.add_argument(
        "--jobs", type=positive_number, default=jobs, help="launches side by side; one a core"
    )
    parser.add_argument("--logs", type=Path, default=Path("runs/robustness"), help="a folder")


def measure(args: argparse.Namespace) -> dict[str, float]:
    sizes = _sizes(args)
    try:
        profiles = [real_stack({"robot": robot}).profile for robot in args.robots]
        args.logs.mkdir(parents=True, exist_ok=True)
        figures = _on_the_wall_clock(args, sizes["tasks"], sizes["faults"])
        seeds = range(args.seed, args.seed + sizes["calibrations"])
        if errors := [calibration_mm(profile, seed) for profile in profiles for seed in seeds]:
            figures["calibration_mm"] = max(errors)
        if sizes["memory_tasks"]:
            figures |= memory_growth(args.robots[0], sizes["memory_tasks"], args.seed)
    except (ValueError, OSError, NodeDied) as error:
        raise SystemExit(f"error: {error}") from None
    return figures


def _sizes(args: argparse.Namespace) -> dict[str, int]:
    usual = _QUICK if args.quick or args.only else _FULL
    sizes = {k: usual[k] if vars(args)[k] is None else vars(args)[k] for k in usual}
    if not all(re.fullmatch(r"(task|fault)\d{1,4}", name) for name in args.only):
        raise SystemExit("error: --only takes names such as task3 and fault12")
    return sizes


def _on_the_wall_clock(args: argparse.Namespace, tasks: int, faults: int) -> dict[str, float]:
    if not (tasks or faults):
        return {}
    if not has_actions():
        print(NO_ACTIONS)
    each, kinds = math.ceil(faults / len(args.robots)), tuple(args.kinds or MISHAPS)
    campaigns = [
        Campaign(robot, args.seed, sort, size, kinds, tuple(args.only), args.logs)
        for sort, size in (("fault", each), ("task", tasks))
        for robot in args.robots
    ]
    records: dict[str, dict[str, Record]] = {robot: {} for robot in args.robots}
    for campaign, found in zip(campaigns, spread(Campaign.run, campaigns, args.jobs), strict=True):
        records[campaign.robot] |= found
    return summarise(records) | {"used_actions": has_actions()}


def summarise(by_robot: dict[str, dict[str, Record]]) -> dict[str, float]:
    """A figure that no trial gave is left out."""
    figures: dict[str, float] = {}
    for robot, records in by_robot.items():
        if outcomes := [r.succeeded for name, r in records.items() if name.startswith("task")]:
            figures[f"{Path(robot).stem}_success"] = mean(outcomes)
    if figures:
        figures["worst_robot_success"] = min(figures.values())
    named = [pair for records in by_robot.values() for pair in records.items()]
    injections = [injection for _, record in named for injection in record.injections]
    findings = Counter(key for _, record in named for key, _ in record.findings)
    figures |= {
        "faults_injected": len(injections),
        "faults_while_carrying": sum(injection.carrying for injection in injections),
        "fault_kinds": len({injection.kind for injection in injections}),
        "commands": sum(record.commands for _, record in named),
        **{key: findings[key] for key in _FINDINGS},
    }
    if stops := [i.braking for i in injections if i.braking is not None]:
        figures |= {"stop_s": max(stops), "stop_median_s": median(stops), "stops": len(stops)}
    if recoveries := [record.succeeded for name, record in named if name.startswith("fault")]:
        figures["recovery_rate"] = mean(recoveries)
    return figures
