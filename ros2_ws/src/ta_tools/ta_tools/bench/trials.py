"""What the task benchmark's trials share: naming objects, and seeing that there is room.

A trial is drawn again when it is not plainly feasible. The stack is never asked.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from ta_core.clearance import best_grasp
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.scene_file import SceneSpec
from ta_sim.scenes import MIXED, random_scene

T = TypeVar("T")

_FINGER_ROOM = 0.055
_PALM_ROOM = 0.115
"""From the hand's axis to the side of a neighbour, however the hand is turned."""
_EDGE_ROOM = 0.03
_DISTINCT = 0.05
"""Twins are told apart as leftmost and rightmost when they are at least this far apart."""


class UnsuitableError(Exception):
    """This scene does not lend itself to the task."""


@dataclass(frozen=True)
class Trial:
    scene_spec: SceneSpec
    sentence: str
    goal: str
    """What the sentence means, in the statement language."""
    movers: Sequence[SceneObject]
    """The objects that the task lets the arm move."""
    is_done: Callable[[Scene], bool]


class Draft:
    """A random scene, and the choices from which a trial is made."""

    def __init__(self, rng: np.random.Generator, profile: Profile, spec: SceneSpec) -> None:
        self.rng, self.hand, self.workspace = rng, profile.hand, profile.workspace
        self.spec, self.scene = spec, spec.as_scene()

    @classmethod
    def varied(
        cls, rng: np.random.Generator, profile: Profile, fewest: int = 3, stacks: int | None = None
    ) -> "Draft":
        count = int(rng.integers(fewest, 13))
        bowls, stacked, twins = rng.choice([0, 0, 1, 2], 3).tolist()
        spec = random_scene(
            rng,
            profile.workspace,
            count,
            shapes=MIXED,
            bowls=bowls,
            stacks=stacked if stacks is None else stacks,
            twins=twins,
        )
        return cls(rng, profile, spec)

    def choose(self, options: Iterable[T]) -> T:
        return self.sample(options, 1)[0]

    def sample(self, options: Iterable[T], count: int) -> list[T]:
        pool = list(options)
        require(len(pool) >= count)
        return [pool[i] for i in self.rng.permutation(len(pool))[:count]]

    def name(self, item: SceneObject) -> str:
        """Words that pick out `item`; they are a selector as well."""
        plain = f"{item.color} {item.label}"
        twins = [o for o in self.scene.without(item.id) if f"{o.color} {o.label}" == plain]
        if not twins:
            return plain
        leads = [np.subtract(item.xy, o.xy) @ self.workspace.axis("left") for o in twins]
        require(min(leads) > _DISTINCT or max(leads) < -_DISTINCT)
        return f"{'leftmost' if leads[0] > 0 else 'rightmost'} {plain}"

    def graspable(self) -> list[SceneObject]:
        """The objects that carry nothing and have room for the hand."""
        free = [o for o in self.scene if o.movable and not self.scene.load(o)]
        return [o for o in free if best_grasp(self.hand, o, self.scene)[1] > 0.003]

    def loose(self) -> list[SceneObject]:
        """The graspable objects that stand on the table."""
        return [o for o in self.graspable() if self.scene.support(o) is None]

    def has_room(self, xy: ArrayLike, *ignored: SceneObject, bottom: float = 0.0) -> bool:
        """Whether the hand, however turned, can set something down at `xy` and height `bottom`."""
        rest = self.scene.without(*(o.id for o in ignored))
        return bool(self.workspace.inset(np.array(xy)) >= _EDGE_ROOM) and all(
            distance_to(o, xy) >= (_PALM_ROOM if o.top > bottom + 0.05 else _FINGER_ROOM)
            for o in rest
            if o.top > bottom + 0.005
        )

    def spots(self) -> np.ndarray:
        """Random points (count, 2) of the work area."""
        return self.workspace.centre + self.rng.uniform(-1, 1, (60, 2)) * self.workspace.half_size


def distance_to(item: SceneObject, xy: ArrayLike) -> float:
    """From `xy` to the circle that holds `item`."""
    radius = item.width / 2 * (1 if item.is_round else np.sqrt(2))
    return float(np.linalg.norm(np.subtract(item.xy, xy)) - radius)


def require(condition: object) -> None:
    if not condition:
        raise UnsuitableError


def draw(
    make: Callable[[np.random.Generator, Profile], Trial], seed: int, profile: Profile
) -> Trial:
    """The first trial of one kind that is feasible and not done already."""
    rng = np.random.default_rng(seed)
    while True:
        try:
            trial = make(rng, profile)
        except UnsuitableError:
            continue
        if not trial.is_done(trial.scene_spec.as_scene()):
            return trial
