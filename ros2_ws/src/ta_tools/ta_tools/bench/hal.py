"""`./ta bench hal`: both learned levels in the paper's world, and the low level on the arm.

The oracle and the systematic split take minutes of search or training. Their figures are read from
the file that `./ta train hal --stages compare` wrote.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
from ta_core.errors import TaskError
from ta_learning.weights import load_weights
from ta_sim.clevr.episodes import Episodes
from ta_sim.clevr.physics import PUSHES, Worlds

from ta_tools.hal import comparisons
from ta_tools.hal.low import other_wordings
from ta_tools.hal.training import SHIPPED, load_high, load_low
from ta_tools.hal_arm import scoring as arm

_TIMED_WORLDS, _TIMED_STEPS = 256, 25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=_whole, default=2000, help="training uses 0 to 2, and 500")
    parser.add_argument(
        "--episodes", type=_positive, default=200, help="for each low level and each long task"
    )
    parser.add_argument("--arm-trials", type=_whole, default=arm.TRIALS, help="0 skips the arm")
    parser.add_argument("--weights", type=Path, default=SHIPPED, help="a `./ta train hal` folder")
    parser.add_argument(
        "--sentences",
        type=Path,
        metavar="FILE",
        help="also score these: JSON lines with text, subject, relation and anchor",
    )


def measure(args: argparse.Namespace) -> dict[str, float]:
    try:
        sentences = other_wordings.read_sentences(args.sentences) if args.sentences else None
        low, mixed = load_low(args.weights), load_low(args.weights, "mixed")
        high = load_high(args.weights)
        own_runs = (args.weights / comparisons.FILE).exists()
        runs = comparisons.read(SHIPPED) | (comparisons.read(args.weights) if own_runs else {})
    except TaskError as error:
        raise SystemExit(error.message) from error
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
        "labelled_steps_per_s": _speed(args.seed, os.cpu_count() or 1)[0],
        "labelled_steps_per_core_s": _speed(args.seed, 1)[1],
    }
    if sentences:
        figures |= other_wordings.score(low, sentences, args.episodes, args.seed)
    if args.arm_trials:
        figures |= arm.measure(args.seed, args.arm_trials)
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


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, got {text!r}")
    return int(text)


def _positive(text: str) -> int:
    if not _whole(text):
        raise argparse.ArgumentTypeError("expected 1 or more")
    return int(text)
