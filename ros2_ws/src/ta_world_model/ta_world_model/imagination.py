"""Jumpy imagination on the table: one abstract step for each instruction, and no frames between."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from ta_core import captioner
from ta_core.clearance import body_clearance
from ta_core.errors import ErrorCode, TaskError
from ta_core.foresight import Prospect
from ta_core.instruction import Instruction
from ta_core.placement import resolve_instruction
from ta_core.profile import Profile
from ta_core.scene import CONTACT, Scene, SceneObject

from ta_world_model.arm_model import ArmModel
from ta_world_model.relations import COLUMNS, pack

_MOST = 100
"""Instructions in one request, and objects in its scene."""
_FURTHEST = 10.0
"""Metres. No real position or size is larger."""

_Move = tuple[SceneObject, bool]
"""An object as it is meant to end, and whether it is pushed there."""


class Imaginer:
    def __init__(self, profile: Profile, model: ArmModel) -> None:
        self._profile, self._model = profile, model

    def imagine(
        self, scene: Scene, instructions: Sequence[Instruction], alternatives: bool = False
    ) -> list[Prospect]:
        """As `ta_core.foresight.Imagination` has it."""
        _check(scene, instructions)
        if alternatives and instructions:
            return self._jump(scene, [self._read(i, scene) for i in instructions])
        prospects = []
        for instruction in instructions:
            prospects += self._jump(scene, [self._read(instruction, scene)])
            scene = prospects[-1].scene
        return prospects

    def _read(self, instruction: Instruction, scene: Scene) -> _Move:
        area, hand = self._profile.workspace, self._profile.hand
        placed = resolve_instruction(instruction, scene, area, hand)
        item, pushed = scene[placed.id], instruction.skill == "push" or not hand.fits(placed)
        if not item.movable:
            fault = "stays where it is. Move something else"
        elif scene.load(item):
            fault = "carries another object. Move that first"
        elif pushed and max(item.bottom, placed.bottom) > CONTACT:
            fault = "can be pushed only along the table"
        elif not pushed and body_clearance(placed, np.array(placed.xy), scene) < -CONTACT / 2:
            fault = "would run into another object there. Choose a free place"
        else:
            return placed, pushed
        name = captioner.name(item, scene, area).capitalize()
        raise TaskError(ErrorCode.IMPOSSIBLE, f"{name} {fault}.")

    @torch.inference_mode()
    def _jump(self, scene: Scene, moves: list[_Move]) -> list[Prospect]:
        """At the scale of the table that it learned on. What it cannot judge stays as meant."""
        scale, prospects = self._profile.workspace.scale, []
        scenes = [_familiar(scene, placed) for placed, _ in moves]
        rows = [pack(known, *move, scale) for known, move in zip(scenes, moves, strict=True)]
        packed = np.zeros((len(rows), max(1, *map(len, rows)), COLUMNS), np.float32)
        for padded, row in zip(packed, rows, strict=True):
            padded[: len(row)] = row
        _, logits, strays = self._model.jump(torch.from_numpy(packed))
        outcomes = zip(moves, scenes, logits.sigmoid().tolist(), strays.numpy(), strict=True)
        for (placed, _), known, risks, offsets in outcomes:
            meant = scene.with_objects(placed)
            fates = list(zip((meant[o.id] for o in known), risks, scale * offsets, strict=False))
            astray = [_strayed(item, offset) for item, risk, offset in fates if risk > 0.5]
            risk = max((risk for _, risk, _ in fates), default=0.0)
            prospects.append(Prospect(meant.with_objects(*astray), risk))
        return prospects


def _familiar(scene: Scene, placed: SceneObject) -> Scene:
    """The movable plain shapes that bear nothing else and stand on nothing else, then or now.

    It has learned nothing of other things. It is empty if the object that moves is not among them.
    """
    strange = {o.id for o in scene if o.form}
    for state in (scene, scene.with_objects(placed)) if strange else ():
        for pile in ({o.id, *(upper.id for upper in state.load(o))} for o in state):
            strange |= pile if pile & strange else set()
    known = [o for o in scene if o.movable and o.id not in strange]
    return Scene(() if placed.id in strange else tuple(known))


def _strayed(item: SceneObject, offset: np.ndarray) -> SceneObject:
    x, y, z = (item.position + offset).tolist()
    return replace(item, position=(x, y, max(z, item.extents[2] / 2)))


def _check(scene: Scene, instructions: Sequence[Instruction]) -> None:
    numbers = [value for o in scene for value in (*o.position, *o.extents, o.yaw)]
    numbers += [v for i in instructions if i.target for v in (*i.target.position, i.target.yaw)]
    if max(len(instructions), len(scene.objects)) > _MOST:
        fault = f"Give at most {_MOST} instructions, and as many objects."
    elif not (np.abs(numbers) < _FURTHEST).all() or any(min(o.extents) <= 0 for o in scene):
        fault = "Poses and sizes must be finite numbers in metres, and sizes above zero."
    elif len({o.id for o in scene}) < len(scene.objects):
        fault = "Two objects of the scene have the same id."
    elif unknown := {i.skill for i in instructions} - {"", "pick_and_place", "push"}:
        fault = f"There is no skill {unknown.pop()!r}. Use pick_and_place or push, or none."
    else:
        return
    raise TaskError(ErrorCode.BAD_INPUT, fault)
