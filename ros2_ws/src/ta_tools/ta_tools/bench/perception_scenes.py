"""Scenes for the perception benchmark: ordinary ones, and kinds made to be hard to read."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial.transform import Rotation
from ta_core.documents import DocumentError
from ta_core.profile import Profile
from ta_core.scene import BOWL_FLOOR, COLORS
from ta_core.workspace import Workspace
from ta_sim.household import Thing
from ta_sim.scenes import MIXED, SceneSpec, household_scene, parse_scene, random_scene

Rng = np.random.Generator
Item = dict[str, object]
"""An entry of a scene file."""

_IMAGES = ((320, 240), (424, 240), (640, 480), (848, 480), (1280, 720))


def make_scene(kind: str, seed: list[int], workspace: Workspace) -> SceneSpec:
    """A scene of one of `KINDS`. Draws that cannot exist are drawn again."""
    rng = np.random.default_rng([*seed, list(KINDS).index(kind)])
    while True:
        try:
            items = [o | {"name": f"o{i}"} for i, o in enumerate(KINDS[kind](rng, workspace))]
            return parse_scene({"objects": items}, workspace.table)
        except (ValueError, DocumentError):
            continue


def make_household(
    things: Sequence[Thing], seed: list[int], workspace: Workspace, crowded: bool
) -> SceneSpec:
    """Five of `things` and a cube. If `crowded`, they are pushed together, and more cubes lie on
    and in them."""
    rng = np.random.default_rng([*seed, len(KINDS)])
    x, y = (
        tuple(c + 0.7 * h * np.array([-1, 1]))
        for c, h in zip(workspace.centre, workspace.half_size, strict=True)
    )
    area = Workspace(x, y) if crowded else workspace
    while True:
        chosen = [things[k] for k in rng.choice(len(things), 5, replace=False)]
        try:
            spec = household_scene(rng, area, chosen, spacing=0.001 if crowded else 0.035)
            spots = [(_spot(rng, area, 0.02), 0.0)]
            for item in spec.as_scene() if crowded else ():
                if min(item.extents[:2]) > 0.09 and (item.has_flat_top or item.is_container):
                    spots.append((complex(*item.xy), item.floor if item.is_container else item.top))
            cubes = [
                _item("cube", _palette(rng)(), xy, z, 0.04, rng.uniform(-1, 1)) | {"name": f"o{k}"}
                for k, (xy, z) in enumerate(spots)
            ]
            return parse_scene({"objects": [*(o.model_dump() for o in spec.objects), *cubes]})
        except (ValueError, DocumentError):
            continue


def elsewhere(profile: Profile, seed: list[int]) -> Profile:
    """With a fixed camera of another size in another place, aimed at the work area."""
    rng, workspace = np.random.default_rng(seed), profile.workspace
    bearing, slope = np.radians(rng.uniform((-50, 40), (50, 65)))
    fov, (width, height) = rng.uniform(38, 58), _IMAGES[seed[-1] % len(_IMAGES)]
    distance = 1.05 * np.linalg.norm(workspace.half_size) / np.tan(np.radians(fov / 2))
    back = np.array(
        [np.cos(bearing) * np.cos(slope), np.sin(bearing) * np.cos(slope), np.sin(slope)]
    )
    right = np.array([-np.sin(bearing), np.cos(bearing), 0])
    axes = Rotation.from_matrix(np.c_[right, np.cross(-back, right), -back])
    pose = {
        "position": tuple([*workspace.centre, 0] + distance * back),
        "rpy": tuple(axes.as_euler("xyz", degrees=True)),
    }
    lens = {"width": width, "height": height, "fov": fov, "mount": None}
    return profile.model_copy(update={"camera": profile.camera.model_copy(update=pose | lens)})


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


def _crooked(rng: Rng, workspace: Workspace) -> list[Item]:
    """Two stacks of cubes of assorted sizes, each turned and off-centre, with overhangs."""
    items = []
    for _ in range(2):
        color, xy, bottom = _palette(rng), _spot(rng, workspace, 0.04), 0.0
        for size in rng.uniform(0.028, 0.06, rng.integers(2, 4)):
            items.append(_item("cube", color(), xy, bottom, size, rng.uniform(-1, 1)))
            xy, bottom = xy + complex(*rng.uniform(-0.12, 0.12, 2)) * size, bottom + size
    return items


KINDS: dict[str, Callable[[Rng, Workspace], list[Item]]] = {
    "random": _random,
    "sizes": _sizes,
    "towers": _towers,
    "cluster": _cluster,
    "bowl": _filled_bowl,
    "crooked": _crooked,
}
