"""Tasks from the camera on fresh random scenes, judged by the simulator's truth."""

import argparse
import sys
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np
from ta_bringup.data import robot_path
from ta_core.profile import Profile, load_profile
from ta_language_planner.reading import GoalReader, Reading

from ta_tools.batch import Episode, run_task
from ta_tools.bench import judge
from ta_tools.bench.long_tasks import LONG_TASKS, PasserBy, beyond
from ta_tools.bench.single_moves import SINGLE_MOVES
from ta_tools.bench.trials import Trial, UnsuitableError, draw
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.parts import PART_ARGUMENTS, Parts, folder, load_parts

SUITES = {"single": SINGLE_MOVES, "long": LONG_TASKS}
_TRIALS_PER_SEED = 100_000


@dataclass(frozen=True)
class KnownGoal:
    """Takes the reader's place, to measure everything but language."""

    goal: str

    def read(self, task: str, literally: bool = False) -> Reading:
        return Reading(self.goal, 1.0)


@dataclass(frozen=True)
class Score:
    verdict: str
    seconds: float
    disturbed: bool
    vetoes: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number, default=0)
    parser.add_argument("--singles", type=whole_number, default=300, help="how many single moves")
    parser.add_argument(
        "--long", type=whole_number, default=60, help="how many tasks of 4 or more moves"
    )
    parser.add_argument(
        "--first", type=whole_number, default=0, help="the number of the first trial"
    )
    parser.add_argument("--robot", default="panda", help="a profile's name or path")
    add_launch_arguments(parser, PART_ARGUMENTS)
    parser.add_argument(
        "--known-goals", action="store_true", help="skip the language model, and give each goal"
    )


def measure(args: argparse.Namespace) -> dict[str, float]:
    try:
        return _measure(args)
    except UnsuitableError:
        raise SystemExit("workspace: too small for these trials. Lower its scale.") from None


def _measure(args: argparse.Namespace) -> dict[str, float]:
    profile, reader = load_profile(robot_path(args.robot)), None
    if args.known_goals and args.planner_weights:
        raise SystemExit("--known-goals skips the model that --planner-weights names. Drop one.")
    parts = load_parts(profile, {name: getattr(args, name) for name in PART_ARGUMENTS})
    if not args.known_goals:
        from ta_language_planner.reader import Reader  # Only this way needs torch.

        reader = Reader.load(folder(args.planner_weights))
    figures: dict[str, float] = {}
    verdicts: list[str] = []
    vetoes = 0
    for suite, count in (("single", args.singles), ("long", args.long)):
        numbers = range(args.first, args.first + count)
        scores = [run_trial(profile, reader, suite, args.seed, n, parts) for n in numbers]
        verdicts += [score.verdict for score in scores]
        vetoes += sum(score.vetoes for score in scores)
        groups = {suite: scores, "disturbed": [score for score in scores if score.disturbed]}
        for name, group in groups.items():
            if group:
                figures[f"{name}_trials"] = len(group)
                figures[f"{name}_success"] = fmean(score.verdict == "pass" for score in group)
                figures[f"{name}_s"] = median(score.seconds for score in group)
    figures["false_successes"] = verdicts.count("false success")
    figures["bystanders_moved"] = verdicts.count("moved a bystander")
    figures["vetoes"] = vetoes
    return figures


def make_trial(
    profile: Profile, suite: str, seed: int, number: int
) -> tuple[Trial, PasserBy | None]:
    """The kinds take turns, and every other round of long tasks is disturbed."""
    left_out = beyond(profile)
    kinds = [kind for name, kind in SUITES[suite].items() if name not in left_out]
    own_seed = seed * _TRIALS_PER_SEED + number
    round_number, kind = divmod(number, len(kinds))
    trial = draw(kinds[kind], own_seed, profile)
    disturbed = suite == "long" and round_number % 2
    return trial, PasserBy(trial, np.random.default_rng(own_seed)) if disturbed else None


def run_trial(
    profile: Profile, reader: GoalReader | None, suite: str, seed: int, number: int, parts: Parts
) -> Score:
    """Run one trial, and print it to standard error if it fails. No reader means a known goal."""
    trial, passer_by = make_trial(profile, suite, seed, number)
    reader = reader or KnownGoal(trial.goal)
    episode = run_task(profile, reader, trial.sentence, trial.scene_spec, number, passer_by, parts)
    disturbed = bool(passer_by and passer_by.shoved)
    score = Score(
        verdict(profile, trial, episode), episode.seconds, disturbed, episode.result.vetoes
    )
    if score.verdict != "pass":
        counts = "--singles 1 --long 0" if suite == "single" else "--singles 0 --long 1"
        print(
            f"{score.verdict}: {trial.sentence!r}, read as {episode.goal!r}\n"
            f"  code {episode.result.code:d}: {episode.result.message}\n"
            f"  rerun with --seed {seed} --first {number} {counts}",
            file=sys.stderr,
        )
    return score


def verdict(profile: Profile, trial: Trial, episode: Episode) -> str:
    start, end = trial.scene_spec.as_scene(), episode.final
    if episode.result.success and not (
        trial.is_done(end) and judge.settled(end, profile.workspace)
    ):
        return "false success"
    if not judge.bystanders_stayed(start, end, [o.id for o in trial.movers]):
        return "moved a bystander"
    return "pass" if episode.result.success else "gave up"


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, got {text!r}")
    return int(text)
