"""How well perception reads a scene from one first view, and what a frame costs."""

import argparse
import math
import time
from contextlib import closing
from dataclasses import dataclass, field
from itertools import product

import mujoco
import numpy as np
from scipy.optimize import linear_sum_assignment
from ta_bringup.data import robot_path
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_core.scene_file import SceneSpec
from ta_perception.perception import Perception
from ta_sim.bodies import body_name
from ta_sim.simulator import Simulator

from ta_tools.bench.perception_scenes import KINDS, make_scene

_SAME_OBJECT = 0.02
"""A report farther than this from an object is not a report of it."""
_IN_VIEW = 0.1
"""An object must be reported if this share of it is in view, and its errors count only then."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--robot", default="panda", help="a profile's name or path")
    parser.add_argument("--scenes", type=int, default=30, help="how many of each kind")
    parser.add_argument("--seed", type=int, default=0)


def measure(args: argparse.Namespace) -> dict[str, float]:
    if args.scenes < 1 or args.seed < 0:
        raise SystemExit("--scenes must be at least 1, and --seed at least 0")
    profile = load_profile(robot_path(args.robot))
    scores = {"random": Score(), "hard": Score()}
    first: list[float] = []
    later: list[float] = []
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
