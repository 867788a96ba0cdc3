"""Household objects, named in words and moved: from the camera, judged by the simulator's truth."""

import argparse
import math
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np
from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode
from ta_core.profile import Profile, load_profile
from ta_core.scene import Scene, SceneObject
from ta_perception.naming.namer import Namer
from ta_perception.perception import Perception
from ta_sim.household import DEVELOPMENT, HELD_OUT, THINGS, Thing, household_mesh
from ta_sim.scenes import MeshObject, household_scene
from ta_sim.simulator import Simulator

from ta_tools.batch import Episode, run_task
from ta_tools.bench.errands import KINDS, Errand, draw_errand, without_one
from ta_tools.bench.tasks import KnownGoal, whole_number
from ta_tools.bench.trials import UnsuitableError
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.parts import PART_ARGUMENTS, folder, load_parts

CAUSES = ("reading", "perception", "naming", "planning", "grasp")

_SETS = {"held-out": HELD_OUT, "development": DEVELOPMENT}
_UPRIGHT = math.radians(25)
_MOVED = 0.02
"""Another object that ends this far from where it began counts as moved, in metres."""
_SEEN = 0.02
_TRACKS = 10


@dataclass(frozen=True)
class Verdict:
    passed: bool
    wrong_object: bool
    false_success: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number, default=0)
    parser.add_argument("--present", type=whole_number, default=120, help="how many errands")
    parser.add_argument(
        "--absent", type=whole_number, default=48, help="how many that name an absent object"
    )
    parser.add_argument("--first", type=whole_number, default=0, help="the first trial's number")
    parser.add_argument("--objects", choices=_SETS, default="held-out")
    parser.add_argument("--robot", default="panda", help="a profile's name or path")
    add_launch_arguments(parser, PART_ARGUMENTS)
    parser.add_argument(
        "--known-goals", action="store_true", help="skip the language model, and give each goal"
    )


def measure(args: argparse.Namespace) -> dict[str, float]:
    try:
        return _measure(args)
    except UnsuitableError:
        raise SystemExit("workspace: too small for five household objects.") from None


def make_errand(
    profile: Profile, things: Sequence[Thing], seed: int, number: int, absent: bool = False
) -> Errand:
    """The objects take turns, and each meets every kind of errand in turn."""
    rng = np.random.default_rng([seed, number, absent])
    movers = [thing for thing in things if not thing.takes]
    round_number, turn = divmod(number, len(movers))
    kind = KINDS[(round_number + turn) % len(KINDS)]
    errand = draw_errand(rng, profile.workspace, things, movers[turn], kind)
    return without_one(rng, errand) if absent else errand


def verdict(errand: Errand, episode: Episode) -> Verdict:
    """A refusal passes only if something named is absent. Any motion then is a wrong object."""
    start, end, result = errand.scene_spec.as_scene(), episode.final, episode.result
    bystanders = start.without(0) if errand.is_done else start
    wrong = any(math.dist(o.position, end[o.id].position) > _MOVED for o in bystanders)
    if not errand.is_done:
        return Verdict(result.code == ErrorCode.NO_SUCH_OBJECT and not wrong, wrong, result.success)
    upright = all(o.tilt < _UPRIGHT for o in end if isinstance(o, MeshObject))
    done = errand.is_done(end) and upright
    return Verdict(result.success and done and not wrong, wrong, result.success and not done)


def cause(errand: Errand, episode: Episode) -> str:
    """The first stage, of `CAUSES`, that went wrong in a trial that failed."""
    start, result = errand.scene_spec.as_scene(), episode.result
    if result.code == ErrorCode.NOT_UNDERSTOOD or _gist(episode.goal) != _gist(errand.goal):
        return "reading"
    if not errand.is_done:
        return "naming"
    first = episode.views[min(2, len(episode.views) - 1)][0]
    if not all(_is_seen(start[k], first) for k in range(len(errand.named))):
        return "perception"
    if result.code in (ErrorCode.NO_SUCH_OBJECT, ErrorCode.AMBIGUOUS):
        return "naming"
    if result.code == ErrorCode.IMPOSSIBLE:
        return "planning"
    if errand.is_done(episode.final) and not result.success:
        return "perception"
    astray = start[0].gap(episode.final[0]) < _MOVED and verdict(errand, episode).wrong_object
    return "naming" if astray else "grasp"


def naming_ms(profile: Profile, namer: Namer, seed: int) -> float:
    """Median wall time for a phrase that is new, against ten tracks that are not."""
    rng = np.random.default_rng(seed)
    things = sorted(THINGS.values(), key=lambda t: max(household_mesh(t.name).extents))[:_TRACKS]
    simulator = Simulator(profile, household_scene(rng, profile.workspace, things), seed)
    perception = Perception(profile)
    try:
        for _ in range(3):
            perception.update(simulator.frame(), simulator.joint_state())
            simulator.advance(1 / profile.camera.rate)
    finally:
        simulator.close()
    glimpses, times = perception.glimpses(), []
    namer.find(["something"], glimpses)
    for thing in things:
        began = time.perf_counter()
        namer.find([f"small {thing.phrases[0]}"], glimpses)
        times.append(1000 * (time.perf_counter() - began))
    return median(times)


def _measure(args: argparse.Namespace) -> dict[str, float]:
    profile, things, reader = load_profile(robot_path(args.robot)), _SETS[args.objects], None
    parts = load_parts(profile, {name: getattr(args, name) for name in PART_ARGUMENTS})
    if not args.known_goals:
        from ta_language_planner.reader import Reader  # It needs torch, which --help does not.

        reader = Reader.load(folder(args.planner_weights))
    naming = naming_ms(profile, parts.namer, args.seed)
    verdicts: dict[bool, list[Verdict]] = {False: [], True: []}
    causes: Counter[str] = Counter()
    seconds = []
    for absent, count in ((False, args.present), (True, args.absent)):
        for number in range(args.first, args.first + count):
            errand = make_errand(profile, things, args.seed, number, absent)
            task = reader or KnownGoal(errand.goal), errand.sentence, errand.scene_spec
            episode = run_task(profile, *task, number, None, parts)
            verdicts[absent].append(judged := verdict(errand, episode))
            if judged.passed:
                seconds += [episode.seconds] * (not absent)
                continue
            causes[why := cause(errand, episode)] += 1
            print(
                f"{why}{', wrong object' * judged.wrong_object}: {errand.sentence!r}, "
                f"read as {episode.goal!r}\n"
                f"  among {', '.join(o.name for o in errand.scene_spec.objects)}\n"
                f"  code {episode.result.code:d}: {episode.result.message}\n"
                f"  rerun with --objects {args.objects} --seed {args.seed} --first {number} "
                f"--present {not absent:d} --absent {absent:d}",
                file=sys.stderr,
            )
    everything = verdicts[False] + verdicts[True]
    figures: dict[str, float] = {
        "objects": len(things),
        "trials": len(everything),
        "naming_ms": naming,
    }
    for key, group in (("pick_place_success", verdicts[False]), ("absent_refused", verdicts[True])):
        if group:
            figures[key] = fmean(v.passed for v in group)
    if everything:
        figures["wrong_object_rate"] = fmean(v.wrong_object for v in everything)
    if seconds:
        figures["task_s"] = median(seconds)
    figures["false_successes"] = sum(v.false_success for v in everything)
    return figures | {f"failed_{why}": causes[why] for why in CAUSES}


def _gist(goal: str) -> list[str]:
    """Its words, whichever of them are quoted."""
    return "".join(c if c.isalnum() else " " for c in goal.lower()).split()


def _is_seen(item: SceneObject, view: Scene) -> bool:
    """As one track, in its place and of its size."""
    return any(
        o.gap(item) < _SEEN and abs(o.top - item.top) < _SEEN and abs(o.width - item.width) < _SEEN
        for o in view
    )
