"""How well perception reads a scene from one first view, and what a frame costs."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

import numpy as np
from ta_bringup.data import robot_path
from ta_core.profile import Profile, load_profile
from ta_core.scene import Scene
from ta_core.signals import Frame, JointState
from ta_perception.perception import Perception
from ta_sim.conditions import NAMES, PLAIN, Conditions, draw_conditions
from ta_sim.household import DEVELOPMENT, HELD_OUT
from ta_sim.scenes import SceneSpec
from ta_sim.simulator import Simulator

from ta_tools.batch import run_task
from ta_tools.bench.perception_scenes import elsewhere, make_household, make_scene
from ta_tools.bench.perception_scores import ShapeScore, ThingScore
from ta_tools.bench.tasks import KnownGoal, make_trial
from ta_tools.parts import Parts

_HARD = ("sizes", "towers", "cluster", "bowl")
_ANY_SCALE = ("random", "rough", "cameras")
_SHOVE_S = 1.5


@dataclass(frozen=True)
class Case:
    profile: Profile
    scene: SceneSpec
    conditions: Conditions
    seed: int


def _shapes(
    kinds: tuple[str, ...], profile: Profile, args: argparse.Namespace, rough: bool = False
) -> Iterator[Case]:
    for kind, index in product(kinds, range(args.scenes)):
        scene = make_scene(kind, [args.seed, index], profile.workspace)
        yield Case(profile, scene, _conditions(args, index) if rough else PLAIN, index)


def _cameras(profile: Profile, args: argparse.Namespace) -> Iterator[Case]:
    for case in _shapes(("random",), profile, args):
        yield Case(elsewhere(profile, [args.seed, case.seed]), case.scene, PLAIN, case.seed)


def _things(
    profile: Profile, args: argparse.Namespace, rough: bool = False, crowded: bool = False
) -> Iterator[Case]:
    things = DEVELOPMENT if args.things == "development" else HELD_OUT
    for index in range(args.scenes):
        scene = make_household(things, [args.seed, index], profile.workspace, crowded)
        yield Case(profile, scene, _conditions(args, index) if rough else PLAIN, index)


def _conditions(args: argparse.Namespace, index: int) -> Conditions:
    return draw_conditions(args.conditions, 1000 * args.seed + index)


Cases = Callable[[Profile, argparse.Namespace], Iterator[Case]]
GROUPS: dict[str, tuple[Cases, type[ShapeScore] | type[ThingScore]]] = {
    "random": (partial(_shapes, ("random",)), ShapeScore),
    "hard": (partial(_shapes, _HARD), ShapeScore),
    "crooked": (partial(_shapes, ("crooked",)), ShapeScore),
    "rough": (partial(_shapes, ("random",), rough=True), ShapeScore),
    "cameras": (_cameras, ShapeScore),
    "household": (_things, ThingScore),
    "crowded": (partial(_things, crowded=True), ThingScore),
    "rough_household": (partial(_things, rough=True), ThingScore),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--robot", default="panda", help="a profile's name or path")
    parser.add_argument("--scenes", type=int, default=30, help="how many of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--groups", nargs="+", choices=[*GROUPS, "tasks"], default=[*GROUPS, "tasks"]
    )
    parser.add_argument(
        "--conditions",
        nargs="+",
        choices=("all", *NAMES),
        default=["all"],
        help="what makes the rough groups rough",
    )
    parser.add_argument("--things", choices=("held-out", "development"), default="held-out")


def measure(args: argparse.Namespace) -> dict[str, float]:
    if args.scenes < 1 or args.seed < 0:
        raise SystemExit("--scenes must be at least 1, and --seed at least 0")
    profile = load_profile(robot_path(args.robot))
    if profile.workspace.scale != 1 and (unfit := set(args.groups) - set(_ANY_SCALE)):
        choices = ", ".join(_ANY_SCALE)
        raise SystemExit(
            f"--groups: {min(unfit)} is not scaled to this robot. Choose from {choices}."
        )
    results: dict[str, float] = {}
    plain: list[list[float]] = []
    for group in (group for group in args.groups if group in GROUPS):
        cases, make_score = GROUPS[group]
        score = make_score()
        times = [_run(case, score) for case in cases(profile, args)]
        results |= {f"{group}_{k}": v for k, v in (score.summary() | _speeds(times)).items()}
        plain += times if group in ("random", "hard") else []
    if "tasks" in args.groups:
        results |= _time_tasks(profile, args)
    return results | (_speeds(plain) if plain else {})


def _run(case: Case, score: ShapeScore | ThingScore) -> list[float]:
    """Score a first view. Returns the milliseconds of that and of two more of the same scene."""
    with closing(Simulator(case.profile, case.scene, case.seed, case.conditions)) as simulator:
        perception, times = Perception(case.profile), []

        def look() -> Scene:
            scene, milliseconds = _timed(perception, simulator.frame(), simulator.joint_state())
            times.append(milliseconds)
            return scene

        score.add(look(), simulator)
        _, before = look(), look()
        if isinstance(score, ThingScore):
            truth = simulator.truth()
            simulator.disturb()
            simulator.advance(_SHOVE_S)
            score.add_shove((before, truth), (look(), simulator.truth()))
    return times[:3]


def _time_tasks(profile: Profile, args: argparse.Namespace) -> dict[str, float]:
    """What the frames of single moves cost, after the first, among cubes and household objects."""
    numbers = range(args.scenes // 5 + 1)
    trials = [make_trial(profile, "single", args.seed, number)[0] for number in numbers]
    tasks = {
        "task": [(trial.goal, trial.scene_spec) for trial in trials],
        "household_task": [
            ("at(#1, middle)", c.scene) for c in islice(_things(profile, args), len(trials))
        ],
    }
    results = {}
    for name, cases in tasks.items():
        times = []
        for goal, scene in cases:
            frames: list[Frame] = []
            episode = run_task(
                profile, KnownGoal(goal), goal, scene, parts=Parts(on_frame=frames.append)
            )
            replay = Perception(profile)
            views = zip(frames, episode.views, strict=True)
            times += [_timed(replay, frame, joints)[1] for frame, (_, joints) in views][1:]
        results[f"{name}_frame_ms"] = float(np.mean(times))
        results[f"{name}_frame_ms_p99"] = float(np.percentile(times, 99))
    return results


def _timed(perception: Perception, frame: Frame, joints: JointState) -> tuple[Scene, float]:
    start = time.process_time()
    scene = perception.update(frame, joints)
    return scene, 1000 * (time.process_time() - start)


def _speeds(times: list[list[float]]) -> dict[str, float]:
    table = np.array(times)
    return {"first_frame_ms": float(np.median(table[:, 0])), "frame_ms": float(table[:, 1:].mean())}
