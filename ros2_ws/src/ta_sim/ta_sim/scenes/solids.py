"""Random scenes of cubes, cylinders, spheres and bowls."""

from collections.abc import Sequence

import numpy as np
from ta_core.scene import COLORS
from ta_core.workspace import Workspace

from ta_sim.scenes.files import MAX_OBJECTS, ObjectSpec, SceneSpec
from ta_sim.scenes.scaling import resized

MIXED = ("cube", "cube", "cylinder", "sphere")
"""Shapes for a varied scene, in which half of the objects are cubes."""

_MARGIN = 0.01
"""Between an object and the edge of the work area."""
_TALLEST_STACK = 3
_ROOMY = 0.2 * 0.3
_CANDIDATES = 200
_ATTEMPTS = 50


def random_scene(
    rng: np.random.Generator,
    workspace: Workspace,
    count: int = 5,
    *,
    shapes: Sequence[str] = ("cube",),
    bowls: int = 0,
    stacks: int = 0,
    twins: int = 0,
    spacing: float = 0.035,
) -> SceneSpec:
    """`count` objects in all, in the work area, at least `spacing` metres apart.

    Their sizes, and the spacing, are multiplied by the work area's scale.

    `bowls` of them are bowls, and the others draw from `shapes`. Up to `stacks` of them stand on
    another, and up to `twins` look just like another. The rest all differ in shape or colour,
    until the colours run out. Raises ValueError if they do not fit.
    """
    if not 0 <= bowls <= count <= MAX_OBJECTS:
        raise ValueError(f"a scene holds at most {MAX_OBJECTS} objects, its bowls included")
    looks = _looks(rng, ["bowl"] * bowls + rng.choice(shapes, count - bowls).tolist(), twins)
    for _ in range(_ATTEMPTS):
        objects = _arrange(rng, workspace, looks, stacks, spacing * workspace.scale)
        if len(objects) == count:
            return SceneSpec(objects=tuple(objects))
    raise ValueError(f"{count} objects with {bowls} bowls do not fit {spacing:g} m apart")


def capacity(workspace: Workspace) -> int:
    """How many objects make a work area as crowded as the most do the Panda's."""
    share = workspace.half_size.prod() / workspace.scale**2 / _ROOMY
    return min(MAX_OBJECTS, round(MAX_OBJECTS * share))


def _looks(rng: np.random.Generator, shapes: list[str], twins: int) -> list[tuple[str, str]]:
    """A shape and a colour for each object."""
    looks: list[tuple[str, str]] = []
    for index, shape in enumerate(shapes):
        single = [look for look in looks if look[0] != "bowl" and looks.count(look) == 1]
        if shape != "bowl" and single and index >= len(shapes) - twins:
            looks.append(single[rng.integers(len(single))])
        else:
            colors = rng.permutation(list(COLORS)).tolist()
            looks.append(min(((shape, color) for color in colors), key=looks.count))
    return looks


def _arrange(
    rng: np.random.Generator,
    workspace: Workspace,
    looks: list[tuple[str, str]],
    stacks: int,
    spacing: float,
) -> list[ObjectSpec]:
    """The objects in their places; fewer than asked for if the room runs out."""
    piles: list[list[ObjectSpec]] = []
    for index, (shape, color) in enumerate(looks):
        yaw = round(rng.uniform(-np.pi / 4, np.pi / 4), 3) if shape == "cube" else 0.0
        item = ObjectSpec(name=f"o{index}", shape=shape, color=color, position=(0, 0, 0), yaw=yaw)
        item = resized(item, workspace.scale)
        flat = [p for p in piles if p[-1].as_object(0).has_flat_top and len(p) < _TALLEST_STACK]
        if flat and shape != "bowl" and index >= len(looks) - stacks:
            pile = flat[rng.integers(len(flat))]
            (x, y), bottom = pile[-1].position[:2], pile[-1].as_object(0).top
        else:
            spots = _free_spots(rng, workspace, item, [p[0] for p in piles], spacing)
            if not len(spots):
                break
            (x, y), bottom, pile = spots[0].tolist(), 0.0, []
            piles.append(pile)
        z = 0.0 if shape == "bowl" else round(bottom + item.extents[2] / 2, 4)
        pile.append(item.model_copy(update={"position": (x, y, z)}))
    return [item for pile in piles for item in pile]


def _free_spots(
    rng: np.random.Generator,
    workspace: Workspace,
    item: ObjectSpec,
    others: list[ObjectSpec],
    spacing: float,
) -> np.ndarray:
    reach = workspace.half_size - _radius(item) - _MARGIN * workspace.scale
    spots = (workspace.centre + rng.uniform(-reach, reach, (_CANDIDATES, 2))).round(4)
    for other in others:
        distances = np.linalg.norm(spots - other.position[:2], axis=1)
        spots = spots[distances >= _radius(item) + _radius(other) + spacing]
    return spots


def _radius(item: ObjectSpec) -> float:
    """Of the circle that holds it, whatever its yaw."""
    return float(np.hypot(*item.extents[:2]) if item.shape == "cube" else item.extents[0]) / 2
