"""Sets what perception reports against the simulator's truth."""

import math
from dataclasses import dataclass, field
from functools import cache
from itertools import product

import mujoco
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from ta_core.form import DIRECTIONS, turned
from ta_core.mount import CameraMount
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array
from ta_sim.bodies import body_name
from ta_sim.meshes import Mesh
from ta_sim.scenes import MeshObject
from ta_sim.simulator import Simulator

_SAME_OBJECT = 0.02
"""A report farther than this from an object is not a report of it."""
_IN_VIEW = 0.1
"""An object must be reported if this share of it is in view, and its errors count only then."""
_NEAR_SURFACE = 0.012
_WHOLE = 0.8
"""The share of a thing's points that a report must come near, and the other way round."""
_BOX = np.array([p for p in product(np.linspace(-0.5, 0.5, 7), repeat=3) if 0.5 in np.abs(p)])
_DIRECTIONS = np.vstack([np.c_[DIRECTIONS[::3], np.zeros(16)], [(0, 0, 1), (0, 0, -1)]])


@dataclass
class ShapeScore:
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
        for seen, real in (pair for pair in pairs if pair[1].id in in_view):
            self.position.append(1000 * math.dist(seen.position, real.position))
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
            **_statistics(errors, (50, 99), shares),
            "objects": len(self.position),
            "missed": self.missed,
            "phantoms": self.phantoms,
        }


@dataclass
class ThingScore:
    """The same for household objects, and for the cubes among them."""

    found: list[bool] = field(default_factory=list)
    outline: list[float] = field(default_factory=list)
    width: list[float] = field(default_factory=list)
    cavity: list[bool] = field(default_factory=list)
    cubes: list[bool] = field(default_factory=list)
    kept: list[bool] = field(default_factory=list)
    phantoms: int = 0

    def add(self, scene: Scene, simulator: Simulator) -> None:
        truth = simulator.truth()
        reports = pair_things(scene, truth)
        self.phantoms += len(scene.objects) - len(reports)
        for real in (o for o in truth if share_in_view(o, simulator) >= _IN_VIEW):
            seen = reports.get(real.id)
            if real.points is None:
                close = seen is not None and math.dist(seen.position, real.position) < 0.003
                self.cubes.append(close and seen is not None and seen.label == real.label)
                continue
            self.found.append(seen is not None and min(_shares(seen, real)) > _WHOLE)
            if seen and self.found[-1]:
                ours, theirs = (_surface(o) @ _DIRECTIONS.T for o in (seen, real))
                self.outline.append(1000 * np.abs(ours.max(axis=0) - theirs.max(axis=0)).max())
                self.width.append(
                    1000 * np.abs(np.ptp(ours, axis=0) - np.ptp(theirs, axis=0)).mean()
                )
                self.cavity.append(seen.is_container == real.is_container)

    def add_shove(self, before: tuple[Scene, Scene], after: tuple[Scene, Scene]) -> None:
        """Each is a report and the truth."""
        first, second = pair_things(*before), pair_things(*after)
        for real in after[1]:
            if real.id in first and math.dist(real.position, before[1][real.id].position) > 0.005:
                self.kept.append(real.id in second and second[real.id].id == first[real.id].id)

    def summary(self) -> dict[str, float]:
        errors = {"outline_mm": self.outline, "width_mm": self.width}
        shares = {"found": self.found, "cavity": self.cavity, "cube": self.cubes, "id": self.kept}
        return {
            **_statistics(errors, (50, 90), shares),
            "objects": len(self.found),
            "shoved": len(self.kept),
            "phantoms": self.phantoms,
        }


def _statistics(
    errors: dict[str, list[float]], percentiles: tuple[int, ...], shares: dict[str, list[bool]]
) -> dict[str, float]:
    """What no object gave, such as a yaw where there is no cube, is left out."""
    return {
        f"{k}_p{p}": float(np.percentile(v, p)) for k, v in errors.items() if v for p in percentiles
    } | {f"{k}_accuracy": float(np.mean(v)) for k, v in shares.items() if v}


def pair_things(scene: Scene, truth: Scene) -> dict[int, SceneObject]:
    """The report of each real object that has one, by the real one's id."""
    overlap = np.array([[np.prod(_shares(seen, real)) for real in truth] for seen in scene])
    overlap = overlap.reshape(len(scene.objects), len(truth.objects))
    pairs = zip(*linear_sum_assignment(-overlap), strict=True)
    return {truth.objects[j].id: scene.objects[i] for i, j in pairs if overlap[i, j] > 0.2}


def _shares(seen: SceneObject, real: SceneObject) -> tuple[float, float]:
    """Of each one's surface, how much is near the other's."""
    if seen.gap(real) > seen.width + real.width:
        return 0.0, 0.0
    a, b = _surface(seen), _surface(real)
    reach = max(_NEAR_SURFACE, 0.07 * real.width)
    one, other = (float(np.mean(KDTree(q).query(p)[0] < reach)) for p, q in ((a, b), (b, a)))
    return one, other


def _surface(item: SceneObject) -> Array:
    """(n, 3) in the base frame. For a plain shape, its box stands in."""
    points = _BOX * item.extents if item.points is None else item.points
    if isinstance(item, MeshObject):
        points = _dense(item.mesh)
    return np.c_[turned(points[:, :2].astype(float), item.yaw), points[:, 2]] + item.position


@cache
def _dense(mesh: Mesh) -> Array:
    return mesh.sample(3000)


def pair_up(scene: Scene, truth: Scene) -> list[tuple[SceneObject, SceneObject]]:
    """Each reported object with the real one that it stands for, if there is one."""
    seen, real = (
        np.array([(*o.position, o.label == "bowl") for o in s]).reshape(-1, 4)
        for s in (scene, truth)
    )
    gaps = np.minimum(np.linalg.norm(seen[:, None] - real, axis=-1), _SAME_OBJECT)
    pairs = zip(*linear_sum_assignment(gaps), strict=True)
    return [(scene.objects[i], truth.objects[j]) for i, j in pairs if gaps[i, j] < _SAME_OBJECT]


def share_in_view(item: SceneObject, simulator: Simulator) -> float:
    """Of rays from the camera through the object, the share that meet nothing else first."""
    model, data = simulator.model, simulator.data
    camera = CameraMount(simulator.profile).at_home[:3, 3]
    offsets = np.array(list(product(np.linspace(-0.28, 0.28, 4), repeat=3))) * item.extents
    body, geom, hits = model.body(body_name(item)).id, np.zeros(1, np.int32), 0
    for target in item.position + offsets:
        mujoco.mj_ray(model, data, camera, target - camera, None, True, -1, geom)
        hits += model.geom_bodyid[geom[0]] == body
    return 1.0 if item.label == "bowl" or item.is_container else hits / len(offsets)
