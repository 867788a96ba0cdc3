"""How well perception reads a scene from one first view, and what a frame costs."""

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import product

import mujoco
import numpy as np
from scipy.optimize import linear_sum_assignment

from ta_bringup.data import robot_path
from ta_core.documents import DocumentError
from ta_core.profile import load_profile
from ta_core.scene import BOWL_FLOOR, COLORS, Scene, SceneObject
from ta_core.scene_file import SceneSpec, parse_scene
from ta_core.workspace import Workspace
from ta_perception.perception import Perception
from ta_sim.scenes import MIXED, random_scene
from ta_sim.simulator import Simulator
from ta_sim.world import body_name

Rng = np.random.Generator
Item = dict[str, object]

_SAME_OBJECT = 0.02
"""A report farther than this from an object is not a report of it."""
_IN_VIEW = 0.1
"""An object counts if the camera sees this share of the pixels that it would fill alone."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--robot", default="panda", help="a profile's name or path")
    parser.add_argument("--scenes", type=int, default=30, help="how many of each kind")
    parser.add_argument("--seed", type=int, default=0)


def measure(args: argparse.Namespace) -> dict[str, float]:
    profile = load_profile(robot_path(args.robot))
    scores = {"random": Score(), "hard": Score()}
    first, later = [], []
    with closing(Simulator(profile, SceneSpec(objects=()))) as simulator:
        for kind, index in product(KINDS, range(args.scenes)):
            simulator.reset(make_scene(kind, [args.seed, index], profile.workspace), index)
            perception = Perception(profile)
            for times in (first, later, later):
                frame, joints = simulator.frame(), simulator.joint_state()
                start = time.process_time()
                scene = perception.update(frame, joints)
                times.append(1000 * (time.process_time() - start))
                if times is first:
                    scores["random" if kind == "random" else "hard"].add(scene, simulator)
    results = {f"{k}_{name}": v for k, s in scores.items() for name, v in s.summary().items()}
    return results | {
        "first_frame_ms": float(np.median(first)),
        "frame_ms": float(np.mean(later)),
    }


@dataclass
class Score:
    """Reports set against the truth. Errors are in millimetres and degrees."""

    position: list[float] = field(default_factory=list)
    size: list[float] = field(default_factory=list)
    yaw: list[float] = field(default_factory=list)
    label: list[bool] = field(default_factory=list)
    color: list[bool] = field(default_factory=list)
    count: list[bool] = field(default_factory=list)
    missed: int = 0
    phantoms: int = 0

    def add(self, scene: Scene, simulator: Simulator) -> None:
        truth = simulator.truth()
        pairs = pair_up(scene, truth)
        in_view = {o.id for o in truth if share_in_view(o, simulator) >= _IN_VIEW}
        missed = len(in_view - {real.id for _, real in pairs})
        phantoms = len(scene.objects) - len(pairs)
        self.missed, self.phantoms = self.missed + missed, self.phantoms + phantoms
        self.count.append(missed == phantoms == 0)
        for seen, real in pairs:
            self.position.append(1000 * np.linalg.norm(np.subtract(seen.position, real.position)))
            self.size.append(1000 * np.abs(np.subtract(seen.extents, real.extents)).max())
            self.label.append(seen.label == real.label)
            self.color.append(seen.color == real.color)
            if seen.label == real.label == "cube":
                self.yaw.append(abs((np.degrees(seen.yaw - real.yaw) + 45) % 90 - 45))

    def summary(self) -> dict[str, float]:
        errors = {"position_mm": self.position, "size_mm": self.size, "yaw_deg": self.yaw}
        shares = {"label": self.label, "color": self.color, "count": self.count}
        shares["within_3_mm"] = [max(e) <= 3 for e in zip(self.position, self.size, strict=True)]
        return {
            **{f"{k}_p{p}": float(np.percentile(errors[k], p)) for k in errors for p in (50, 99)},
            **{f"{k}_accuracy": float(np.mean(v)) for k, v in shares.items()},
            "objects": len(self.position),
            "missed": self.missed,
            "phantoms": self.phantoms,
        }


def pair_up(scene: Scene, truth: Scene) -> list[tuple[SceneObject, SceneObject]]:
    """Each reported object with the real one that it stands for, if there is one."""
    seen, real = (
        np.array([(*o.position, o.is_container) for o in s]).reshape(-1, 4) for s in (scene, truth)
    )
    gaps = np.minimum(np.linalg.norm(seen[:, None] - real, axis=-1), _SAME_OBJECT)
    pairs = zip(*linear_sum_assignment(gaps), strict=True)
    return [(scene.objects[i], truth.objects[j]) for i, j in pairs if gaps[i, j] < _SAME_OBJECT]


def share_in_view(item: SceneObject, simulator: Simulator) -> float:
    """Of rays from the camera through the object, the share that meet nothing else first."""
    model, data = simulator.model, simulator.data
    camera = np.array(simulator.profile.camera.position)
    offsets = np.array(list(product(np.linspace(-0.28, 0.28, 4), repeat=3))) * item.extents
    body, geom, hits = model.body(body_name(item)).id, np.zeros(1, np.int32), 0
    for target in item.position + offsets:
        mujoco.mj_ray(model, data, camera, target - camera, None, True, -1, geom)
        hits += model.geom_bodyid[geom[0]] == body
    return 1.0 if item.is_container else hits / len(offsets)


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
