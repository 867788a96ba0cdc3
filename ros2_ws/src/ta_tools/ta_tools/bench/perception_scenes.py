"""Scenes for the perception benchmark: ordinary ones, and four kinds made to be hard to read."""

from collections.abc import Callable

import numpy as np
from ta_core.documents import DocumentError
from ta_core.scene import BOWL_FLOOR, COLORS
from ta_core.scene_file import SceneSpec, parse_scene
from ta_core.workspace import Workspace
from ta_sim.scenes import MIXED, random_scene

Rng = np.random.Generator
Item = dict[str, object]
"""An entry of a scene file."""


def make_scene(kind: str, seed: list[int], workspace: Workspace) -> SceneSpec:
    """A scene of one of `KINDS`. Draws that cannot exist are drawn again."""
    rng = np.random.default_rng([*seed, list(KINDS).index(kind)])
    while True:
        items = KINDS[kind](rng, workspace)
        try:
            return parse_scene({"objects": [o | {"name": f"o{i}"} for i, o in enumerate(items)]})
        except DocumentError:
            continue


def _item(shape: str, color: str, xy: complex, bottom: float, size: float, yaw: float) -> Item:
    position = [xy.real, xy.imag, bottom + (0 if shape == "bowl" else size / 2)]
    return {"shape": shape, "color": color, "position": position, "size": size, "yaw": yaw}


def _spot(rng: Rng, workspace: Workspace, inset: float) -> complex:
    return complex(*workspace.centre + rng.uniform(-1, 1, 2) * (workspace.half_size - inset))


def _palette(rng: Rng) -> Callable[[], str]:
    """Draws colours; half of the time always the same one."""
    colors = rng.choice(list(COLORS), rng.choice([1, 4]), replace=False)
    return lambda: str(rng.choice(colors))


def _random(rng: Rng, workspace: Workspace) -> list[Item]:
    bowls, stacks, twins = rng.integers(3, size=3).tolist()
    count = int(rng.integers(4, 13 - 2 * bowls))
    options = {"bowls": bowls, "stacks": stacks, "twins": twins, "spacing": 0.02}
    return [
        o.model_dump() for o in random_scene(rng, workspace, count, shapes=MIXED, **options).objects
    ]


def _sizes(rng: Rng, workspace: Workspace) -> list[Item]:
    """Small and large, some of them outside the work area."""
    color = _palette(rng)
    return [
        _item(str(shape), color(), _spot(rng, workspace, -0.03), 0, rng.uniform(0.025, 0.1), yaw)
        for shape, yaw in zip(rng.choice(MIXED, 6), rng.uniform(-1, 1, 6), strict=True)
    ]


def _towers(rng: Rng, workspace: Workspace) -> list[Item]:
    """Two towers, neat or sloppy, with a cube partly hidden behind each."""
    items = []
    for height in (6, rng.integers(2, 5)):
        color, spot, yaw = _palette(rng), _spot(rng, workspace, 0.02), rng.uniform(-1, 1)
        shapes = ["cube"] if rng.random() < 0.5 else ["cube", "cylinder"]
        sloppy = rng.choice([0, 1])
        for level in range(height):
            xy = spot + sloppy * complex(*rng.normal(0, 0.002, 2))
            turned = yaw + sloppy * rng.normal(0, 0.3)
            items.append(_item(str(rng.choice(shapes)), color(), xy, 0.04 * level, 0.04, turned))
        items.append(_item("cube", color(), spot + complex(-0.06, rng.normal(0, 0.03)), 0, 0.04, 0))
    return items


def _cluster(rng: Rng, workspace: Workspace) -> list[Item]:
    """A row or a block of objects that touch, or nearly."""
    color, spot = _palette(rng), _spot(rng, workspace, 0.1)
    yaw, pitch = rng.choice([0, np.pi / 2, rng.uniform(-1, 1)]), rng.choice([0.04, 0.043])
    rows, columns = [(1, 2), (1, 3), (1, 5), (2, 2), (2, 3), (3, 3)][rng.integers(6)]
    shapes = ["cube"] if rng.random() < 0.6 else MIXED
    steps = [complex(i - rows / 2, j - columns / 2) for i in range(rows) for j in range(columns)]
    spots = [spot + pitch * step * np.exp(1j * yaw) for step in steps]
    return [_item(str(rng.choice(shapes)), color(), xy, 0, 0.04, yaw) for xy in spots]


def _filled_bowl(rng: Rng, workspace: Workspace) -> list[Item]:
    """Up to four objects in a bowl, and some more on top of them."""
    color, spot, yaw = _palette(rng), _spot(rng, workspace, 0.06), rng.uniform(-1, 1)
    items = [_item("bowl", color(), spot, 0, 0.16, 0)]
    for corner in rng.permutation(4)[: rng.integers(1, 5)]:
        xy = spot + rng.uniform(0.029, 0.04) * np.exp(1j * (yaw + np.pi / 4 + corner * np.pi / 2))
        shape = str(rng.choice(MIXED))
        items.append(_item(shape, color(), xy, BOWL_FLOOR, 0.04, yaw))
        if shape != "sphere" and rng.random() < 0.3:
            items.append(_item(str(rng.choice(MIXED)), color(), xy, BOWL_FLOOR + 0.04, 0.04, yaw))
    return items


KINDS: dict[str, Callable[[Rng, Workspace], list[Item]]] = {
    "random": _random,
    "sizes": _sizes,
    "towers": _towers,
    "cluster": _cluster,
    "bowl": _filled_bowl,
}
