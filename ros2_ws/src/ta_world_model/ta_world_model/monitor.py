"""Follows the running robot, one camera view at a time: abstract states, boundaries, surprise."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from ta_core.foresight import Belief
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import JointState
from torch import Tensor

from ta_world_model.arm_model import ArmModel, states
from ta_world_model.hrssm import Latents, Memory
from ta_world_model.senses import Senses

_PERIODS = (0.15, 0.3)
"""The model knows views that are 0.2 s apart. Sooner ones are skipped, and later ones cannot
surprise it."""
_SETTLED = 4
"""After so many views in which nothing moves, one more would give the same belief."""
_TREMOR = 2e-4
"""Radians or metres, of a joint at rest."""


class Monitor:
    """It is handed the perceived scene and the joint states, and never an instruction."""

    def __init__(self, profile: Profile, model: ArmModel) -> None:
        self._model, self._senses = model, Senses(profile)
        self._stamp = -math.inf
        self._ids: list[int] = []
        self._memory: Memory | None = None
        self._fired: set[int] = set()
        """The objects whose abstract state the last update drew anew."""
        self._rest: tuple[Scene, JointState] | None = None
        """The view since which nothing has moved."""
        self._views_at_rest, self._belief = 0, Belief(self._stamp, {})

    def observe(self, scene: Scene, joints: JointState) -> Belief | None:
        """`joints` are those of the scene's moment. None means that the view is no news."""
        elapsed = scene.stamp - self._stamp
        if 0 <= elapsed < _PERIODS[0]:
            return None
        self._stamp, on_time = scene.stamp, 0 < elapsed < _PERIODS[1]
        if not (on_time and self._is_at_rest(scene, joints)):
            self._rest, self._views_at_rest = (scene, joints), 0
        self._views_at_rest += 1
        if self._views_at_rest <= _SETTLED or self._fired or self._belief.surprising:
            self._belief = self._update(scene, joints, on_time)
        return replace(self._belief, stamp=scene.stamp)

    def _is_at_rest(self, scene: Scene, joints: JointState) -> bool:
        if self._rest is None:
            return False
        before, positions = self._rest[0], self._rest[1].positions
        still = all(abs(joints.positions[name] - x) < _TREMOR for name, x in positions.items())
        return still and (scene.objects, scene.arm_clear) == (before.objects, before.arm_clear)

    @torch.inference_mode()
    def _update(self, scene: Scene, joints: JointState, on_time: bool) -> Belief:
        if not (rows := self._senses.read(scene, joints)):
            self._ids, self._memory, self._fired = [], None, set()
            return Belief(scene.stamp, {})
        ids, known = list(rows), set(self._ids if on_time else ())

        def column(name: str, kind: type = np.float32) -> Tensor:
            return torch.from_numpy(np.array([getattr(row, name) for row in rows.values()], kind))

        observations, model = column("observation")[:, None], self._model
        memory = self._memory_of(ids, observations)
        happened = column("circumstances"), column("shift", np.int64), column("closing")
        surprises = model.surprise(states(memory.latents), *happened).tolist()
        nats = {i: value for i, value in zip(ids, surprises, strict=True) if i in known}
        self._ids, self._memory = ids, model.observe(observations, memory)[1]
        latents, before = self._memory.latents, self._fired & known
        self._fired = {i for i, m in zip(ids, latents.boundary.flatten(), strict=True) if m}
        return Belief(
            scene.stamp,
            dict(zip(ids, map(tuple, latents.abstract[:, 0].tolist()), strict=True)),
            # A view of half-closed fingers splits a grasp in two, which is still one event.
            tuple(i for i in ids if i in self._fired - before),
            max([0.0, *nats.values()]),
            tuple(i for i, value in nats.items() if value > model.alarm),
        )

    def _memory_of(self, ids: list[int], observations: Tensor) -> Memory:
        """A row for each id. An object that is new begins as if it had always been as it is."""
        if self._memory and ids == self._ids:
            return self._memory
        fresh = self._model.observe(observations)[1]
        if self._memory:
            kept = [i for i in ids if i in self._ids]
            here, there = [ids.index(i) for i in kept], [self._ids.index(i) for i in kept]
            for new, old in zip(_tensors(fresh), _tensors(self._memory), strict=True):
                new[here] = old[there]
        return fresh


def _tensors(memory: Memory) -> Iterator[Tensor]:
    for part in memory:
        yield from part if isinstance(part, Latents) else (part,)
