"""Random scenes of household objects."""

from collections.abc import Sequence

import numpy as np
from ta_core.scene import SceneObject
from ta_core.workspace import Workspace

from ta_sim.household import PREFIX, Thing
from ta_sim.scenes.files import ObjectSpec, SceneSpec

_CANDIDATES, _ATTEMPTS = 200, 30


def household_scene(
    rng: np.random.Generator, workspace: Workspace, things: Sequence[Thing], spacing: float = 0.035
) -> SceneSpec:
    """`things` in their order and under their names, on the table in the work area.

    They are turned at random, and at least `spacing` metres apart. Raises ValueError if they
    do not fit.
    """
    specs = [
        ObjectSpec(name=t.name, shape="mesh", mesh=PREFIX + t.name, position=(0, 0, 0))
        for t in things
    ]
    largest_first = sorted((s.as_object(k) for k, s in enumerate(specs)), key=lambda o: -o.width)
    for _ in range(_ATTEMPTS):
        placed: list[SceneObject] = []
        for item in largest_first:
            if not (found := _free_pose(rng, workspace, item, placed, spacing)):
                break
            placed.append(found)
        else:
            poses = {o.id: {"position": (*o.xy, 0.0), "yaw": o.yaw} for o in placed}
            return SceneSpec(
                objects=tuple(s.model_copy(update=poses[k]) for k, s in enumerate(specs))
            )
    raise ValueError(f"these {len(things)} objects do not fit {spacing:g} m apart")


def _free_pose(
    rng: np.random.Generator,
    workspace: Workspace,
    item: SceneObject,
    others: list[SceneObject],
    spacing: float,
) -> SceneObject | None:
    item = item.placed(0, 0, 0, round(rng.uniform(-np.pi, np.pi), 3))
    reach = workspace.half_size - np.abs(item.outline()).max(axis=0)
    spots = (workspace.centre + rng.uniform(-1, 1, (_CANDIDATES, 2)) * reach).round(4)
    for other in others:
        spots = spots[other.distance(spots, item.outline(), item.yaw) >= spacing]
    return next((item.placed(x, y, 0, item.yaw) for x, y in spots if reach.min() > 0), None)
