"""Tasks from the camera on fresh random scenes, judged by the simulator's truth."""

import argparse
import sys
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np
from ta_bringup.data import robot_path
from ta_core.profile import Profile, load_profile
from ta_language_planner.reading import GoalReader, Reading

from ta_tools.batch import Episode, Hook, run_task
from ta_tools.bench import judge
from ta_tools.bench.errands import Errand
from ta_tools.bench.long_tasks import LONG_TASKS, PasserBy, beyond
from ta_tools.bench.single_moves import SINGLE_MOVES
from ta_tools.bench.trials import Trial, draw, trial_seed
from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.options import add_whole_numbers
from ta_tools.parts import PART_ARGUMENTS, Parts, folder, load_parts

SUITES = {"single": SINGLE_MOVES, "long": LONG_TASKS}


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
    add_whole_numbers(
        parser,
        {
            "--singles": (300, "how many single moves"),
            "--long": (60, "how many tasks of 4 or more moves"),
        },
    )
    add_trial_arguments(parser)


def add_trial_arguments(parser: argparse.ArgumentParser) -> None:
    """Which trials a suite gives to the whole stack, and which parts that stack has."""
    add_whole_numbers(
        parser, {"--seed": (0, "of the scenes"), "--first": (0, "the number of the first trial")}
    )
    add_launch_arguments(parser, ("robot", *PART_ARGUMENTS))
    parser.add_argument(
        "--known-goals", action="store_true", help="skip the language model, and give each goal"
    )


def load_stack(args: argparse.Namespace) -> tuple[Profile, GoalReader | None, Parts]:
    """What `add_trial_arguments` chose. With --known-goals there is no reader."""
    if args.known_goals and args.planner_weights:
        raise SystemExit("--known-goals skips the model that --planner-weights names. Drop one.")
    profile = load_profile(robot_path(args.robot))
    parts = load_parts(profile, launch_arguments(args))
    if args.known_goals:
        return profile, None, parts
    from ta_language_planner.reader import Reader  # Only this way needs torch.

    return profile, Reader.load(folder(args.planner_weights)), parts


def measure(args: argparse.Namespace) -> dict[str, float]:
    profile, reader, parts = load_stack(args)

    def run(suite: str, count: int) -> list[Score]:
        numbers = range(args.first, args.first + count)
        return [run_trial(profile, reader, suite, args.seed, n, parts) for n in numbers]

    single, long = run("single", args.singles), run("long", args.long)
    groups = {"single": single, "long": long, "disturbed": [s for s in long if s.disturbed]}
    figures: dict[str, float] = {}
    for name, group in groups.items():
        if group:
            figures[f"{name}_trials"] = len(group)
            figures[f"{name}_success"] = fmean(score.verdict == "pass" for score in group)
            figures[f"{name}_s"] = median(score.seconds for score in group)
    verdicts = [score.verdict for score in single + long]
    return figures | {
        "false_successes": verdicts.count("false success"),
        "bystanders_moved": verdicts.count("moved a bystander"),
        "vetoes": sum(score.vetoes for score in single + long),
    }


def make_trial(
    profile: Profile, suite: str, seed: int, number: int
) -> tuple[Trial, PasserBy | None]:
    """The kinds take turns, and every other round of long tasks is disturbed."""
    left_out = beyond(profile)
    kinds = [kind for name, kind in SUITES[suite].items() if name not in left_out]
    own_seed = trial_seed(seed, number)
    round_number, kind = divmod(number, len(kinds))
    trial = draw(kinds[kind], own_seed, profile)
    disturbed = suite == "long" and round_number % 2
    return trial, PasserBy(trial, np.random.default_rng(own_seed)) if disturbed else None


def run_trial(
    profile: Profile, reader: GoalReader | None, suite: str, seed: int, number: int, parts: Parts
) -> Score:
    """Run one trial, and print it to standard error if it fails."""
    trial, passer_by = make_trial(profile, suite, seed, number)
    episode = attempt(profile, reader, trial, number, parts, passer_by)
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


def attempt(
    profile: Profile,
    reader: GoalReader | None,
    trial: Trial | Errand,
    seed: int,
    parts: Parts,
    hook: Hook | None = None,
) -> Episode:
    """With no reader, the stack is given the trial's goal."""
    reader = reader or KnownGoal(trial.goal)
    return run_task(profile, reader, trial.sentence, trial.scene_spec, seed, hook, parts)


def verdict(profile: Profile, trial: Trial, episode: Episode) -> str:
    start, end = trial.scene_spec.as_scene(), episode.final
    if episode.result.success and not (
        trial.is_done(end) and judge.settled(end, profile.workspace)
    ):
        return "false success"
    if not judge.bystanders_stayed(start, end, [o.id for o in trial.movers]):
        return "moved a bystander"
    return "pass" if episode.result.success else "gave up"
