"""Hooks for `run_task` that spoil a task once: the object slips, or any object is shoved."""

import math

from numpy.random import Generator
from ta_core.instruction import Progress
from ta_sim.simulator import ROBOT, Simulator

_ALOFT = 0.015
"""How far the hand must have lifted an object, in metres, for it to have a slip."""


class Mishap:
    def __init__(self, rng: Generator) -> None:
        self.time = math.inf
        """When it began."""
        self._rng, self._due = rng, math.inf

    def __call__(self, simulator: Simulator, progress: Progress) -> None:
        if self.time == math.inf and self._strike(simulator):
            self.time = simulator.time

    def _strike(self, simulator: Simulator) -> bool:
        raise NotImplementedError


class Slip(Mishap):
    """At a random moment of the first half second aloft, the fingers lose their friction."""

    def _strike(self, simulator: Simulator) -> bool:
        held = [i for i, other in simulator.contacts() if other == ROBOT]
        start, now = simulator.scene_spec.as_scene(), simulator.truth()
        if not any(now[i].bottom > start[i].bottom + _ALOFT for i in held):
            return False
        if self._due == math.inf:
            self._due = simulator.time + self._rng.uniform(0, 0.5)
        if simulator.time >= self._due:
            simulator.grease()
        return simulator.time >= self._due


class Shove(Mishap):
    """While the arm works, any object that is not between its fingers slides 7 cm, seen or not."""

    def _strike(self, simulator: Simulator) -> bool:
        if self._due == math.inf:
            self._due = simulator.time + self._rng.uniform(0.2, 3.0)
        if simulator.time < self._due:
            return False
        tool = simulator.data.body(simulator.profile.arm.tool).xpos
        movable = (o for o in simulator.truth() if o.movable)
        free = [o.id for o in movable if math.dist(o.position, tool) > 0.75 * o.width]
        if free:
            simulator.disturb(simulator.scene_spec.objects[self._rng.choice(free)].name)
        return bool(free)
