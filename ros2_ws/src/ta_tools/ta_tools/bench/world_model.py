"""The world model at work on the arm, from the camera, and the paper's experiments."""

import argparse
import math
import sys
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

import numpy as np
from ta_bringup.data import robot_path
from ta_core.profile import Profile, load_profile
from ta_language_planner.reader import Reader
from ta_world_model.monitor import Monitor

from ta_tools.bench.long_tasks import LONG_TASKS
from ta_tools.bench.single_moves import SINGLE_MOVES
from ta_tools.bench.tasks import attempt, verdict
from ta_tools.bench.trials import draw, trial_seed
from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.options import add_whole_numbers, positive_number
from ta_tools.parts import Parts, load_parts
from ta_tools.vta import scoring
from ta_tools.vta.training import SHIPPED
from ta_tools.world_model.boundaries import score_boundaries
from ta_tools.world_model.chores import CHORES, chore
from ta_tools.world_model.mishaps import Shove, Slip
from ta_tools.world_model.recording import record
from ta_tools.world_model.traps import trap

_LEARNED = ("on", "line", "left_of", "tower", "between", "sort", "at", "dig_out")
_IN_TIME = 0.5
_UNSEEN = 50_000
"""Mishaps befall trials from this number on, which the undisturbed tasks never reach."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_whole_numbers(
        parser,
        {
            "--seed": (7, "of the scenes; the weights saw 0"),
            "--clean": (24, "undisturbed tasks, for boundaries and false alarms"),
            "--mishaps": (30, "slips and shoves, by turns"),
            "--traps": (12, "scenes with a trap, each with the world model and without"),
            "--learned": (8, "stacking and arranging tasks for `preset:=learned`"),
        },
    )
    parser.add_argument("--arm-only", action="store_true", help="leave out the balls and the maze")
    parser.add_argument(
        "--vta-weights", type=Path, default=SHIPPED, help="a `./ta train vta` folder, for those"
    )
    parser.add_argument("--journeys", type=positive_number, default=100, help="in the maze")
    weights = ("world_model_weights", "palme_weights", "policy_weights")
    add_launch_arguments(parser, ("robot", *weights))


def measure(args: argparse.Namespace) -> dict[str, float]:
    profile, given = load_profile(robot_path(args.robot)), launch_arguments(args)
    parts = load_parts(profile, given)
    figures: dict[str, float] = {}
    if args.clean:
        figures |= _clean(profile, parts, args.seed, args.clean)
    if args.mishaps:
        figures |= _mishaps(profile, parts, args.seed, args.mishaps)
    if args.traps:
        figures |= _traps(profile, parts, args.seed, args.traps)
    if args.learned:
        learned = load_parts(profile, given | {"preset": "learned"})
        figures |= _all_learned(profile, learned, args.seed, args.learned)
    if not args.arm_only:
        figures |= scoring.measure(args.seed, args.vta_weights, args.journeys)
    return figures


def _clean(profile: Profile, parts: Parts, seed: int, count: int) -> dict[str, float]:
    runs = [record(profile, *chore(profile, seed, n), n, parts) for n in range(count)]
    figures = score_boundaries(profile, [(taken, episode.beliefs) for taken, episode in runs])
    alarms = sum(
        bool(belief.surprising and not before.surprising)
        for _, episode in runs
        for before, belief in pairwise(episode.beliefs)
    )
    assert parts.world_model
    seconds = []
    for _, episode in runs[:8]:
        monitor = Monitor(profile, parts.world_model)
        for view in episode.views:
            began = time.thread_time()
            monitor.observe(*view)
            seconds.append(time.thread_time() - began)
    if "boundary_lag_s" in figures:  # A model that finds no event has none.
        figures["boundary_lag_s"] += median(seconds)
    return figures | {"step_ms": 1000 * median(seconds), "false_alarms_per_20": 20 * alarms / count}


def _mishaps(profile: Profile, parts: Parts, seed: int, count: int) -> dict[str, float]:
    caught: dict[str, list[bool]] = {"slip": [], "shove": []}
    recovered = []
    for number in range(count):
        name, rng = list(caught)[number % 2], np.random.default_rng(trial_seed(seed, number))
        trial = draw(CHORES["single"], trial_seed(seed, _UNSEEN + number), profile)
        mishap = {"slip": Slip, "shove": Shove}[name](rng)
        episode = attempt(profile, None, trial, number, parts, mishap)
        if mishap.time < math.inf:
            delays = [b.stamp - mishap.time for b in episode.beliefs if b.surprising]
            caught[name].append(any(0 <= delay <= _IN_TIME for delay in delays))
            recovered.append(episode.result.success)
    groups = {"surprise": caught["slip"] + caught["shove"], **caught}
    figures = {f"{name}_recall": fmean(group) for name, group in groups.items() if group}
    return figures | {"mishaps": len(recovered), "mishaps_overcome": sum(recovered)}


def _traps(profile: Profile, parts: Parts, seed: int, count: int) -> dict[str, float]:
    """Without the world model, every veto and all replanning remain."""
    trials = [trap(profile, seed, number) for number in range(count)]
    figures = {}
    for name, own in (("with", parts), ("without", replace(parts, world_model=None))):
        runs = [(t, attempt(profile, None, t, n, own)) for n, t in enumerate(trials)]
        figures[f"trap_success_{name}"] = fmean(verdict(profile, *run) == "pass" for run in runs)
        figures[f"trap_goal_met_{name}"] = fmean(
            episode.result.success and trial.is_done(episode.final) for trial, episode in runs
        )
    gain = figures["trap_success_with"] - figures["trap_success_without"]
    return figures | {"ablation_gain": gain}


def _all_learned(profile: Profile, parts: Parts, seed: int, count: int) -> dict[str, float]:
    reader, verdicts, vetoes, subgoals = Reader.load(), [], 0, 0
    for number in range(count):
        kind = _LEARNED[number % len(_LEARNED)]
        trial = draw((SINGLE_MOVES | LONG_TASKS)[kind], trial_seed(seed, number), profile)
        episode = attempt(profile, reader, trial, number, parts)
        verdicts.append(verdict(profile, trial, episode))
        vetoes, subgoals = vetoes + episode.result.vetoes, subgoals + len(episode.result.subgoals)
        if verdicts[-1] != "pass":
            print(f"{verdicts[-1]}: {trial.sentence!r}: {episode.result.message}", file=sys.stderr)
    return {
        "all_learned_trials": count,
        "all_learned_success": verdicts.count("pass") / count,
        "all_learned_false_successes": verdicts.count("false success"),
        "all_learned_subgoals": subgoals,
        "all_learned_vetoes": vetoes,
    }
