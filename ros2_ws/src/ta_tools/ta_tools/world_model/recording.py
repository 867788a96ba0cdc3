"""A task as the world model saw it, beside the contacts that really began and ended."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
from ta_core.instruction import Progress
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import JointState
from ta_sim.simulator import Simulator

from ta_tools.batch import Episode, Hook, run_task
from ta_tools.bench.tasks import KnownGoal
from ta_tools.bench.trials import Trial
from ta_tools.parts import Parts
from ta_tools.world_model.chores import Pushing


@dataclass(frozen=True)
class Recording:
    kind: str
    """One of `chores.CHORES`."""
    views: tuple[tuple[Scene, JointState], ...]
    changes: tuple[tuple[float, tuple[int, int]], ...]
    """When each of `Simulator.contacts` began or ended, by turns; those of the start began at 0.

    It is for scoring. Training never reads it.
    """
    version: Literal[1] = 1

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=lambda value: value.tolist())

    @staticmethod
    def from_json(text: bytes) -> "Recording":
        saved = json.loads(text)
        views = tuple(
            (
                Scene(**scene | {"objects": tuple(map(_object, scene["objects"]))}),
                JointState(**joints),
            )
            for scene, joints in saved["views"]
        )
        return Recording(
            saved["kind"], views, tuple((t, tuple(pair)) for t, pair in saved["changes"])
        )


def _object(saved: dict[str, Any]) -> SceneObject:
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in saved.items()}
    fields["points"] = np.array(saved["points"], np.float32) if saved.get("points") else None
    return SceneObject(**fields)


def record(
    profile: Profile, kind: str, trial: Trial, seed: int, parts: Parts, hook: Hook | None = None
) -> tuple[Recording, Episode]:
    changes: list[tuple[float, tuple[int, int]]] = []
    before: set[tuple[int, int]] = set()

    def watch(simulator: Simulator, progress: Progress) -> None:
        nonlocal before
        now = simulator.contacts()
        time = simulator.time if changes else 0.0
        changes.extend([(time, pair) for pair in sorted(now ^ before)])
        before = now
        if hook:
            hook(simulator, progress)

    parts = replace(parts, planner=Pushing) if kind == "push" else parts
    reader = KnownGoal(trial.goal)
    episode = run_task(profile, reader, trial.sentence, trial.scene_spec, seed, watch, parts)
    return Recording(kind, episode.views, tuple(changes)), episode
