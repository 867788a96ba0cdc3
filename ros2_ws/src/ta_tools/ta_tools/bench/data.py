"""`./ta bench data`: segmenting and teaching, on bags of a simulated person's demonstrations."""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.random import Generator
from ta_bringup.data import robot_path
from ta_core.errors import TaskError
from ta_core.profile import Profile, load_profile
from ta_core.signals import JointState
from ta_sim.scenes import SceneSpec

from ta_tools.bags.messages import BagError
from ta_tools.bags.options import Source
from ta_tools.bags.segmenting.reports import as_page
from ta_tools.bags.segmenting.strokes import Strokes
from ta_tools.bags.segments import Segment, Survey
from ta_tools.bags.staged.demonstrations import (
    TrueMove,
    demonstrate,
    demonstrate_push,
    practice_table,
    shuffled,
)
from ta_tools.bags.staged.verdicts import caption_is_true, is_rebuilt
from ta_tools.bags.teaching import goal_of
from ta_tools.batch import run_task
from ta_tools.bench.tasks import KnownGoal
from ta_tools.options import add_whole_numbers
from ta_tools.parts import load_parts
from ta_tools.vta import events

_TOLERANCE = 0.3
_MOVES = 4
_HAND_EVERY = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_whole_numbers(
        parser,
        {
            "--seed": (5, "of the demonstrations"),
            "--recordings": (6, "of four moves each, and a third by hand"),
            "--pushes": (8, "recordings of one push"),
            "--starts": (2, "to rebuild each arrangement from"),
        },
    )


def measure(args: argparse.Namespace) -> dict[str, float]:
    bench = _Bench(load_profile(robot_path("panda")))
    for number in range(args.recordings):
        rng = np.random.default_rng([args.seed, number])
        bench.run(rng, number % _HAND_EVERY == _HAND_EVERY - 1, args.starts)
    for number in range(args.pushes):
        bench.push(np.random.default_rng([args.seed, number, 1]))
    return bench.figures()


@dataclass
class _Tally:
    found: list[np.ndarray] = field(default_factory=list)
    true: list[np.ndarray] = field(default_factory=list)
    captions: list[bool] = field(default_factory=list)
    bag_seconds: float = 0.0
    wall_seconds: float = 0.0

    def add_boundaries(self, moves: list[Segment], truth: list[TrueMove]) -> None:
        self.found.append(np.array([time for m in moves for time in (m.start, m.end)]))
        self.true.append(np.array([time for m in truth for time in (m.start, m.end)]))

    @property
    def f1(self) -> float:
        return events.score(self.found, self.true, _TOLERANCE).f1


class _Bench:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._source, self._parts = profile, Source(profile), load_parts(profile, {})
        self._tallies: dict[str, _Tally] = defaultdict(_Tally)
        self._rebuilt: list[bool] = []
        self._false_successes, self._cpu_seconds = 0, 0.0

    def run(self, rng: Generator, by_hand: bool, starts: int) -> None:
        profile, tally = self._profile, self._tallies["hand" if by_hand else "arm"]
        spec = practice_table(rng, profile)
        with tempfile.TemporaryDirectory() as folder:
            truth, states = demonstrate(profile, spec, rng, Path(folder, "bag"), _MOVES, by_hand)
            began, used = time.perf_counter(), time.process_time()
            found = self._source.survey(Path(folder, "bag"))
            as_page(found, profile.name)
            tally.wall_seconds += time.perf_counter() - began
            self._cpu_seconds += time.process_time() - used
        tally.bag_seconds += found.end - found.start
        tally.add_boundaries(found.moves, truth)
        tally.captions += self._captions(found.moves, truth)
        if not by_hand:
            self._tallies["joints"].add_boundaries(_from_joints(profile, states), truth)
        for _ in range(starts):
            self._rebuilt.append(self._rebuild(found, truth, shuffled(spec, rng, profile)))

    def push(self, rng: Generator) -> None:
        with tempfile.TemporaryDirectory() as folder:
            truth, states = demonstrate_push(self._profile, rng, Path(folder, "bag"))
            moves = self._source.survey(Path(folder, "bag")).moves
        self._tallies["push"].add_boundaries(moves, truth)
        self._tallies["push"].captions += self._captions(moves, truth)
        self._tallies["push joints"].add_boundaries(_from_joints(self._profile, states), truth)

    def figures(self) -> dict[str, float]:
        figures = self._main_figures() if self._tallies["arm"].true else {}
        if (push := self._tallies["push"]).true:
            figures["push_f1"], figures["push_caption_accuracy"] = push.f1, fmean(push.captions)
            figures["push_captions"] = len(push.captions)
            figures["push_joints_only_f1"] = self._tallies["push joints"].f1
        return figures

    def _main_figures(self) -> dict[str, float]:
        arm, hand = self._tallies["arm"], self._tallies["hand"]
        bag_seconds = arm.bag_seconds + hand.bag_seconds
        figures = {
            "segment_f1": arm.f1,
            "caption_accuracy": fmean(arm.captions + hand.captions),
            "segment_speed": bag_seconds / (arm.wall_seconds + hand.wall_seconds),
            "segment_speed_cpu": bag_seconds / self._cpu_seconds,
            "joints_only_f1": self._tallies["joints"].f1,
            "boundaries": sum(map(len, arm.true)),
            "captions": len(arm.captions + hand.captions),
            "bag_seconds": bag_seconds,
        }
        if hand.true:
            figures["by_hand_f1"] = hand.f1
            figures["by_hand_speed"] = hand.bag_seconds / hand.wall_seconds
        if self._rebuilt:
            figures["taught_success"] = fmean(self._rebuilt)
            figures["rebuilds"] = len(self._rebuilt)
            figures["false_successes"] = self._false_successes
        return figures

    def _captions(self, moves: list[Segment], truth: list[TrueMove]) -> list[bool]:
        """One for each true move, and a miss for each segment of a move that never was."""
        spare, verdicts = list(moves), []
        for true in truth:
            overlaps = [min(m.end, true.end) - max(m.start, true.start) for m in spare]
            found = spare.pop(int(np.argmax(overlaps))) if max(overlaps, default=0) > 0 else None
            verdicts.append(
                found is not None and caption_is_true(found, true, self._profile.workspace)
            )
            if not verdicts[-1]:
                print(
                    f"{true.skill} at {true.start:.1f} s: {found and found.caption!r}",
                    file=sys.stderr,
                )
        for move in spare:
            print(f"no move at {move.start:.1f} s: {move.caption!r}", file=sys.stderr)
        return verdicts + [False] * len(spare)

    def _rebuild(self, found: Survey, truth: list[TrueMove], start: SceneSpec) -> bool:
        try:
            goal = str(goal_of(found, self._profile.workspace))
        except (BagError, TaskError) as error:
            print(f"not taught: {error}", file=sys.stderr)
            return False
        episode = run_task(self._profile, KnownGoal(goal), "as shown", start, parts=self._parts)
        right, result = is_rebuilt(episode.final, truth[-1].after), episode.result
        self._false_successes += result.success and not right
        if not (right and result.success):
            print(f"not rebuilt: {goal}\n  code {result.code:d}: {result.message}", file=sys.stderr)
        return right and result.success


def _from_joints(profile: Profile, states: list[JointState]) -> list[Segment]:
    strokes = Strokes(profile)
    for state in states:
        strokes.add(state)
    return strokes.moves()
