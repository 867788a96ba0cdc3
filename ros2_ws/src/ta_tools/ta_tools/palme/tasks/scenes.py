"""Scenes for training and scoring, and moves in them that take no physics and no search."""

import random
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from ta_core.checker import Fact, margin
from ta_core.scene import BOWL_FLOOR, Scene, SceneObject
from ta_core.signals import Array
from ta_core.tokens import REGIONS
from ta_core.workspace import SIDES, Workspace
from ta_sim.scenes import MIXED, random_scene

from ta_tools.palme.labels import Flags

PERCEPTION_ERROR = 0.0007
"""The standard deviation of the noise that stands in for perception's, in metres."""
_CANDIDATES = 150


def numpy_rng(rng: random.Random) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(64))


def shuffled(scene: Scene, rng: random.Random) -> Scene:
    """With ids from zero up, in an order that says nothing."""
    objects = rng.sample(scene.objects, len(scene.objects))
    return Scene(tuple(replace(o, id=k) for k, o in enumerate(objects)))


def as_perceived(scene: Scene, rng: random.Random) -> Scene:
    def blurred(item: SceneObject) -> SceneObject:
        x, y, z = (rng.gauss(value, PERCEPTION_ERROR) for value in item.position)
        return replace(item, position=(x, y, z))

    return Scene(tuple(map(blurred, scene)))


def free_objects(scene: Scene) -> list[SceneObject]:
    return [o for o in scene if o.movable and not scene.load(o)]


def moved(
    scene: Scene,
    fact: Fact,
    area: Workspace,
    rng: random.Random,
    space: float = 0.008,
    allowed: Callable[[Array], Flags] | None = None,
) -> Scene:
    """The scene with one object at a random place where `fact` holds; unchanged if there is none.

    `space` is the least gap to the others, and `allowed` narrows the points (n, 2) further.
    """
    item, anchors = scene[fact.subject], [scene[i] for i in fact.anchors]
    yaw = 0.0 if item.is_round else rng.choice([0.0, rng.uniform(-0.78, 0.78)])
    if fact.name == "on":
        x, y = (rng.gauss(value, 0.0015) for value in anchors[0].xy)
        return scene.with_objects(item.placed(x, y, anchors[0].top, yaw))
    if anchors:
        centre, reach = np.array(anchors[0].xy), np.full(2, 0.06 if fact.name == "in" else 0.13)
    elif fact.name == "at" and fact.word not in SIDES:
        centre, reach = area.landmark(fact.word), np.full(2, 0.125)
    else:
        centre, reach = area.centre, area.half_size
    xy = centre + numpy_rng(rng).uniform(-1, 1, (_CANDIDATES, 2)) * reach
    xy = xy[area.inset(xy) >= item.width / 2]
    others = [o for o in scene if o.id != item.id and not (fact.name == "in" and o in anchors)]
    if others:
        gaps = np.linalg.norm(xy[:, None] - np.array([o.xy for o in others]), axis=-1)
        xy = xy[(gaps >= [(o.width + item.width) / 2 + space for o in others]).all(axis=1)]
    slack = margin(fact, xy, scene, area)
    fits = (slack >= 0) & (allowed(xy) if allowed else True)
    if not fits.any():
        return scene
    # The low level aims well inside a relation's bounds; people and accidents do not.
    x, y = xy[fits][slack[fits].argmax() if rng.random() < 0.4 else 0]
    return scene.with_objects(item.placed(x, y, BOWL_FLOOR if fact.name == "in" else 0.0, yaw))


def cluttered(rng: random.Random, area: Workspace) -> Scene:
    """Up to twelve objects of any kind, some piled, in bowls or side by side."""
    count = rng.choice([1, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 7, 7, 8, 8, 9, 10, 11, 12])
    bowls = min(rng.choice([0, 0, 1, 1, 2, 3 if count < 8 else 2]), count - 1)
    scene = random_scene(
        numpy_rng(rng),
        area,
        count,
        shapes=rng.choice([MIXED, MIXED, ("cube",)]),
        bowls=bowls,
        twins=rng.choice([0, 0, 1, 2, 3]),
        spacing=0.012,
    ).as_scene()
    if rng.random() < 0.2:
        for item in free_objects(scene):
            size = rng.uniform(0.03, 0.06)
            scene = scene.with_objects(replace(item, extents=(size,) * 3).placed(*item.xy, 0))
    names = rng.choice([["on"], ["on", "in"], ["on", "in", "near", "side", "at"]])
    for _ in range(rng.randint(0, count)):
        item, name = rng.choice(free := free_objects(scene)), rng.choice(names)
        anchors = {
            "on": [o for o in free if o.has_flat_top and o.top < 0.22],
            "in": [o for o in scene if o.is_container],
        }.get(name, list(scene))
        anchors = [o for o in anchors if o.id != item.id]
        if name == "at":
            scene = moved(scene, Fact(name, item.id, word=rng.choice(REGIONS)), area, rng)
        elif anchors:
            anchor = rng.choice([rng.choice(anchors), max(anchors, key=lambda o: o.top)])
            scene = moved(scene, Fact(name, item.id, (anchor.id,), rng.choice(SIDES)), area, rng)
    return shuffled(scene, rng)
