"""The scenes and the instructions that the low level practises on."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from ta_core.checker import Fact
from ta_core.clearance import body_clearance
from ta_core.grammar import CHOICES
from ta_core.grounding import Grounder
from ta_core.scene import COLORS, Scene, SceneObject
from ta_core.statements import Call, referral
from ta_core.workspace import SIDES, Workspace
from ta_low_level.hir.orders import Order, order_for, order_to
from ta_low_level.hir.places import lowered
from ta_sim.scenes import MAX_OBJECTS, MIXED, random_scene

KINDS = {
    "side": 4, "near": 2, "against": 1, "far": 1, "away": 0.5, "on": 3, "in": 4, "between": 2,
    "at": 4, "table": 0.5, "moved": 1, "spot": 2,
}  # fmt: skip
"""How often each kind of statement is drawn."""
_SHARES = np.cumsum(list(KINDS.values())) / sum(KINDS.values())

Lesson = tuple[Fact, Order]


def practice_scene(rng: Generator, area: Workspace) -> Scene:
    """Up to twelve objects, with bowls and piles. Some scenes mix sizes, and some are all twins."""
    count, bowls = int(rng.integers(3, MAX_OBJECTS + 1)), int(rng.choice([0, 1, 1, 2]))
    spec = random_scene(
        rng, area, count, shapes=MIXED, bowls=bowls, stacks=int(rng.integers(4)), spacing=0.02
    )
    scene, colors = spec.as_scene(), rng.choice(list(COLORS), rng.choice([1, 3, 20]))
    scene = scene.with_objects(*(replace(o, color=str(rng.choice(colors))) for o in scene))
    if rng.random() < 0.35:
        for item in scene:
            if item.bottom < 1e-3 and not scene.load(item) and rng.random() < 0.5:
                other = _resized(item, rng)
                if body_clearance(other, np.array(other.xy), scene) > 0:
                    scene = scene.with_objects(other)
    return scene


def draw_lesson(
    rng: Generator, item: SceneObject, scene: Scene, area: Workspace, about: tuple[int, ...] = ()
) -> Lesson:
    """Any statement about `item`, with its order. It names those of `about` where it can."""
    others = scene.without(item.id).objects
    shuffled = sorted(
        (others[i] for i in rng.permutation(len(others))), key=lambda o: o.id not in about
    )
    while True:
        kind = list(KINDS)[np.searchsorted(_SHARES, rng.random())]
        if kind == "spot":
            near = shuffled[0].xy + rng.normal(0, 0.06, (1, 2)) * (rng.random() < 0.8)
            xy = near.clip(area.centre - area.half_size, area.centre + area.half_size)
            mark = lowered(xy, rng.uniform(-1, 1), scene.without(item.id)).pose(item, 0)
            return lesson_to(mark, scene, area)
        if fact := _fact(kind, rng, item, shuffled, scene, area):
            return fact, order_for(fact, scene, area)


def lesson_to(mark: SceneObject, scene: Scene, area: Workspace) -> Lesson:
    return Fact("spot", mark.id, point=mark.xy), order_to(mark, scene, area)


def _fact(
    kind: str,
    rng: Generator,
    item: SceneObject,
    others: list[SceneObject],
    scene: Scene,
    area: Workspace,
) -> Fact | None:
    """None if the scene has nothing for this kind to refer to."""
    match kind:
        case "at":
            return Fact(kind, item.id, word=CHOICES["region"][rng.integers(len(CHOICES["region"]))])
        case "table":
            return Fact(kind, item.id)
        case "moved":
            angle = rng.uniform(0, 2 * np.pi)
            return Fact(kind, item.id, point=item.xy, axis=(np.cos(angle), np.sin(angle)))
        case "far" | "away":
            statement = Call(kind, (referral(item.id), referral(others[0].id)))
            [fact] = Grounder(scene, area).conditions((statement,))
            return fact if isinstance(fact, Fact) else None
        case "on":
            others = [o for o in others if o.has_flat_top and not scene.without(item.id).load(o)]
            if rng.random() < 0.3:  # So that tall towers arise.
                others.sort(key=lambda o: -o.top)
        case "in":
            others = [o for o in others if o.is_container]
    wanted = 2 if kind == "between" else 1
    word = SIDES[rng.integers(len(SIDES))] if kind == "side" else ""
    anchors = tuple(o.id for o in others[:wanted])
    return Fact(kind, item.id, anchors, word) if len(anchors) == wanted else None


def _resized(item: SceneObject, rng: Generator) -> SceneObject:
    length, width, height = rng.uniform(0.02, (0.11, 0.11, 0.1)).tolist()
    if item.is_container:
        length, height = length + 0.11, item.extents[2]
    elif item.label == "sphere" or rng.random() < 0.5:
        width = height = length
    extents = (length, length if item.is_round else width, height)
    return replace(item, extents=extents).placed(*item.xy, 0.0, item.yaw)
