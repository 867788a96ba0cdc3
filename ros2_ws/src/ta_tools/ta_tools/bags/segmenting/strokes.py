"""What joint states alone tell: when the fingers hold something, and when the tool moves."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from ta_core import captioner
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.signals import JointState

from ta_tools.bags.segments import Segment

_FINGER_STEP, _TOOL_STEP = 0.0005, 0.002
"""Metres. Less than this is noise."""
_REST = 0.3
"""Seconds without a step, after which a stroke is over."""
_SHUT = 0.004
"""Fingers that are closer together than this hold nothing."""
_LOW, _LEAST_PUSH = 0.05, 0.03
"""A push runs below the first height, and is at least as long as the second."""
_SNAP = 0.8
"""Seconds: how far from a boundary the fingers' own timing is looked for."""


@dataclass(frozen=True)
class _Sample:
    time: float
    opening: float
    tool: tuple[float, float, float]


_Stroke = tuple[_Sample, _Sample]


class Strokes:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._kinematics = profile, Kinematics(profile)
        self._fingers: list[_Stroke] = []
        self._travel: list[_Stroke] = []
        self._sweeps: list[_Stroke] = []
        """Each time that the tool is low: from its first level step to its last."""
        self._last: tuple[_Sample, _Sample, _Sample] | None = None
        """The newest sample, and those of the fingers' and the tool's last steps."""
        self._stayed_low = False
        self._low = _LOW * profile.workspace.scale

    def tool(self, joints: JointState) -> tuple[float, float, float]:
        arm = [joints.positions[name] for name in self._profile.arm.joints]
        x, y, z = self._kinematics.forward(np.array(arm))[:3, 3].tolist()
        return x, y, z

    def add(self, joints: JointState) -> None:
        opening = self._kinematics.fingers.opening(joints.positions)
        now = _Sample(joints.stamp, opening, self.tool(joints))
        before, fingers, tool = self._last or (now, now, now)
        if abs(change := now.opening - fingers.opening) > _FINGER_STEP:
            goes_on = now.time - fingers.time < _REST and _closes(self._fingers) == (change < 0)
            _extend(self._fingers, replace(before, opening=fingers.opening), now, goes_on)
            fingers = now
        if math.dist(now.tool, tool.tool) > _TOOL_STEP:
            _extend(self._travel, before, now, now.time - tool.time < _REST)
            self._stayed_low &= now.tool[2] < self._low
            if now.tool[2] < self._low and abs(now.tool[2] - tool.tool[2]) < _TOOL_STEP / 2:
                _extend(self._sweeps, before, now, self._stayed_low)
                self._stayed_low = True
            tool = now
        self._last = now, fingers, tool

    def moves(self) -> list[Segment]:
        """Holds and pushes; if there are none, each motion from one rest to the next."""
        holds = self._holds()
        pushes = [
            (a, b)
            for a, b in self._sweeps
            if math.dist(a.tool[:2], b.tool[:2]) >= _LEAST_PUSH
            and not any(a.time < end.time and start.time < b.time for start, end in holds)
        ]
        found = [self._named("pick_and_place", "carry something", *stroke) for stroke in holds]
        found += [self._named("push", "sweep along the table", *stroke) for stroke in pushes]
        found = found or [self._named("motion", "move the tool", *s) for s in self._travel]
        return sorted(found, key=lambda segment: segment.start)

    def sharpen(self, moves: list[Segment]) -> list[Segment]:
        """A view comes every 0.2 s. The fingers tell to a joint state when they took and let go."""
        holds = self._holds()
        taken, freed = ([hold[k].time for hold in holds] for k in (0, 1))
        return [
            replace(move, start=_nearest(taken, move.start), end=_nearest(freed, move.end))
            if move.skill == "pick_and_place"
            else move
            for move in moves
        ]

    def _holds(self) -> list[_Stroke]:
        """From where closing fingers stop short of each other until they open."""
        return [
            (closed, opens)
            for (wide, closed), (opens, opened) in pairwise(self._fingers)
            if _SHUT < closed.opening < min(wide.opening, opened.opening)
        ]

    def _named(self, skill: str, verb: str, start: _Sample, end: _Sample) -> Segment:
        heading, length = captioner.step(start.tool[:2], end.tool[:2], self._profile.workspace)
        caption = f"{verb} {length} to the {heading}" if length.amount else verb
        return Segment(start.time, end.time, skill, caption)


def _closes(strokes: list[_Stroke]) -> bool:
    return bool(strokes) and strokes[-1][1].opening < strokes[-1][0].opening


def _extend(strokes: list[_Stroke], before: _Sample, now: _Sample, goes_on: bool) -> None:
    strokes.append((strokes.pop()[0] if goes_on and strokes else before, now))


def _nearest(times: list[float], time: float) -> float:
    index = bisect_left(times, time)
    near = [t for t in times[max(index - 1, 0) : index + 1] if abs(t - time) <= _SNAP]
    return min(near, key=lambda t: abs(t - time), default=time)
