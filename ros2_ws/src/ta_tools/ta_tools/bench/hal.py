"""`./ta bench hal`: both learned levels in the paper's world, and the low level on the arm.

The oracle and the systematic split take minutes of search or training. Their figures are read from
the file that `./ta train hal --stages compare` wrote.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from ta_core.cores import cores
from ta_learning.weights import load_weights
from ta_sim.clevr.episodes import Episodes
from ta_sim.clevr.physics import PUSHES, Worlds

from ta_tools.hal import comparisons
from ta_tools.hal.low import other_wordings
from ta_tools.hal.training import SHIPPED, load_high, load_low
from ta_tools.hal_arm import scoring as arm
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.options import add_whole_numbers
from ta_tools.parts import folder

_TIMED_WORLDS, _TIMED_STEPS = 256, 25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_whole_numbers(
        parser,
        {
            "--seed": (2000, "training uses 0 to 2, and 500"),
            "--episodes": (200, "for each low level and each long task, in the paper's world"),
            "--arm-trials": (arm.TRIALS, "single instructions to the arm"),
        },
    )
    add_launch_arguments(parser, ("policy_weights", "dqn_weights"))
    parser.add_argument("--weights", type=Path, default=SHIPPED, help="a `./ta train hal` folder")
    parser.add_argument(
        "--sentences",
        type=Path,
        metavar="FILE",
        help="also score these: JSON lines with text, subject, relation and anchor",
    )


def measure(args: argparse.Namespace) -> dict[str, float]:
    figures = _in_the_papers_world(args) if args.episodes else {}
    if args.arm_trials:
        weights = folder(args.policy_weights), folder(args.dqn_weights)
        figures |= arm.measure(args.seed, args.arm_trials, *weights)
    return figures


def _in_the_papers_world(args: argparse.Namespace) -> dict[str, float]:
    sentences = other_wordings.read_sentences(args.sentences) if args.sentences else None
    low, mixed = load_low(args.weights), load_low(args.weights, "mixed")
    high, runs = load_high(args.weights), comparisons.read(SHIPPED)
    if (args.weights / comparisons.FILE).exists():
        runs |= comparisons.read(args.weights)
    scores, solved = low.score(args.episodes, args.seed), high.score(args.episodes, args.seed)
    held_out = comparisons.mean(runs, "state", "held_out")
    figures = {
        "instructions_per_episode": scores.mean(),
        "instructions_standard_error": scores.std() / np.sqrt(len(scores)),
        "oracle_per_episode": comparisons.mean(runs, "oracle"),
        "mixed_instructions_per_episode": mixed.score(args.episodes, args.seed).mean(),
        "train_minutes": load_weights(args.weights, "low")[1]["minutes"],
        "systematic_ratio": held_out / comparisons.mean(runs, "state"),
        "high_level_min": min(solved.values()),
        **{f"high_level_{task}": share for task, share in solved.items()},
        "labelled_steps_per_s": _speed(args.seed, cores())[0],
        "labelled_steps_per_core_s": _speed(args.seed, 1)[1],
    }
    if sentences:
        figures |= other_wordings.score(low, sentences, args.episodes, args.seed)
    return figures


def _speed(seed: int, threads: int) -> tuple[float, float]:
    """Random steps with all their hindsight labels, a second by the clock and of CPU time."""
    rng = np.random.default_rng(seed)
    episodes = Episodes(Worlds(_TIMED_WORLDS, rng, threads=threads))
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(_TIMED_STEPS):
        episodes.step(rng.integers(PUSHES, size=_TIMED_WORLDS))
    steps = _TIMED_WORLDS * _TIMED_STEPS
    return steps / (time.perf_counter() - wall), steps / (time.process_time() - cpu)
