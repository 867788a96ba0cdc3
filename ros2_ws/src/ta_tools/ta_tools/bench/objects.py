"""Household objects, named in words and moved: from the camera, judged by the simulator's truth."""

import argparse
import math
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np
from ta_core.errors import ErrorCode
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_perception.naming.namer import Namer
from ta_perception.perception import Perception
from ta_sim.household import DEVELOPMENT, HELD_OUT, THINGS, Thing, household_mesh
from ta_sim.scenes import MeshObject, household_scene
from ta_sim.simulator import Simulator

from ta_tools.batch import Episode
from ta_tools.bench.errands import KINDS, Errand, draw_errand, without_one
from ta_tools.bench.tasks import add_trial_arguments, attempt, load_stack
from ta_tools.options import add_whole_numbers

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
    add_whole_numbers(
        parser,
        {
            "--present": (120, "how many errands"),
            "--absent": (48, "how many that name an absent object"),
        },
    )
    parser.add_argument("--objects", choices=_SETS, default="held-out")
    add_trial_arguments(parser)


def measure(args: argparse.Namespace) -> dict[str, float]:
    (profile, reader, parts), things = load_stack(args), _SETS[args.objects]
    figures = {"objects": len(things), "naming_ms": naming_ms(profile, parts.namer, args.seed)}
    causes: Counter[str] = Counter()
    seconds = []

    def run(number: int, absent: bool) -> Verdict:
        errand = make_errand(profile, things, args.seed, number, absent)
        episode = attempt(profile, reader, errand, number, parts)
        judged = verdict(errand, episode)
        if not judged.passed:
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
        elif not absent:
            seconds.append(episode.seconds)
        return judged

    present = [run(args.first + k, absent=False) for k in range(args.present)]
    absent = [run(args.first + k, absent=True) for k in range(args.absent)]
    shares = {
        "pick_place_success": [v.passed for v in present],
        "absent_refused": [v.passed for v in absent],
        "wrong_object_rate": [v.wrong_object for v in present + absent],
    }
    return {
        **figures,
        "trials": len(present + absent),
        "present_trials": len(present),
        "absent_trials": len(absent),
        **{key: fmean(outcomes) for key, outcomes in shares.items() if outcomes},
        **({"task_s": median(seconds)} if seconds else {}),
        "false_successes": sum(v.false_success for v in present + absent),
        **{f"failed_{why}": causes[why] for why in CAUSES},
    }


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
    scene, perception = household_scene(rng, profile.workspace, things), Perception(profile)
    with closing(Simulator(profile, scene, seed)) as simulator:
        for _ in range(3):
            perception.update(simulator.frame(), simulator.joint_state())
            simulator.advance(1 / profile.camera.rate)
    glimpses, times = perception.glimpses(), []
    namer.find(["something"], glimpses)
    for thing in things:
        began = time.perf_counter()
        namer.find([f"small {thing.phrases[0]}"], glimpses)
        times.append(1000 * (time.perf_counter() - began))
    return median(times)


def _gist(goal: str) -> list[str]:
    """Its words, whichever of them are quoted."""
    return "".join(c if c.isalnum() else " " for c in goal.lower()).split()


def _is_seen(item: SceneObject, view: Scene) -> bool:
    """As one track, in its place and of its size."""
    return any(
        o.gap(item) < _SEEN and abs(o.top - item.top) < _SEEN and abs(o.width - item.width) < _SEEN
        for o in view
    )
