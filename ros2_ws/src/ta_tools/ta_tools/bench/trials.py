"""What the task benchmark's trials share: naming objects, and seeing that there is room.

A trial is drawn again when it is not plainly feasible. The stack is never asked.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from ta_core.clearance import best_grasp
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_low_level.routes.reach import reaches, working_posture
from ta_sim.scenes import MIXED, SceneSpec, capacity, random_scene

T = TypeVar("T")

CUBE = 0.04
"""This and the next two are multiplied by the work area's scale."""
_EDGE_ROOM = 0.03
_DISTINCT = 0.05
"""Twins are told apart as leftmost and rightmost when they are at least this far apart."""
_DRAWS = 5000
_TRIALS_PER_SEED = 100_000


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
        self.scale, self._profile, hand = profile.workspace.scale, profile, profile.hand
        self.finger_room = (CUBE * self.scale + hand.slack) / 2 + hand.finger_thickness + 0.005
        """From the hand's axis to the side of a neighbour, however the hand is turned."""
        self._palm_room = hand.palm_length / 2 + 0.011
        self._under_palm = CUBE * self.scale / 2 + hand.palm_height - 0.0074

    @classmethod
    def varied(
        cls, rng: np.random.Generator, profile: Profile, fewest: int = 3, stacks: int | None = None
    ) -> "Draft":
        count = int(rng.integers(fewest, max(fewest, capacity(profile.workspace)) + 1))
        bowls, stacked, twins = rng.choice([0, 0, 1, 2], 3).tolist()
        spec = fitting_scene(
            rng,
            profile,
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
        require(min(leads) > _DISTINCT * self.scale or max(leads) < -_DISTINCT * self.scale)
        return f"{'leftmost' if leads[0] > 0 else 'rightmost'} {plain}"

    def graspable(self) -> list[SceneObject]:
        """The objects that carry nothing and have room for the hand."""
        free = [o for o in self.scene if o.movable and not self.scene.load(o)]
        roomy = [o for o in free if best_grasp(self.hand, o, self.scene)[1] > 0.003]
        return [o for o in roomy if within_reach(self._profile, o.xy, o.bottom)]

    def loose(self) -> list[SceneObject]:
        """The graspable objects that stand on the table."""
        return [o for o in self.graspable() if self.scene.support(o) is None]

    def has_room(self, xy: ArrayLike, *ignored: SceneObject, bottom: float = 0.0) -> bool:
        """Whether the hand, however turned, can set something down at `xy` and height `bottom`."""
        rest = self.scene.without(*(o.id for o in ignored))
        inside = bool(self.workspace.inset(np.array(xy)) >= _EDGE_ROOM * self.scale)
        roomy = inside and all(
            distance_to(o, xy)
            >= (self._palm_room if o.top > bottom + self._under_palm else self.finger_room)
            for o in rest
            if o.top > bottom + 0.005
        )
        return roomy and within_reach(self._profile, xy, bottom)

    def spots(self) -> np.ndarray:
        """Random points (count, 2) of the work area."""
        return self.workspace.centre + self.rng.uniform(-1, 1, (60, 2)) * self.workspace.half_size


def fitting_scene(
    rng: np.random.Generator, profile: Profile, count: int, **options: Any
) -> SceneSpec:
    """A `random_scene`, or UnsuitableError if the work area is too small for it."""
    try:
        return random_scene(rng, profile.workspace, count, **options)
    except ValueError:
        raise UnsuitableError from None


def within_reach(profile: Profile, xy: ArrayLike, bottom: float) -> bool:
    """Whether the arm's joints let the hand point down at a cube that stands at height `bottom`."""
    # At table height the profile itself vouches for that.
    if bottom < CUBE * profile.workspace.scale / 2:
        return True
    x, y = np.asarray(xy, float)
    return reaches(*_solver(profile), (x, y, bottom + CUBE * profile.workspace.scale / 2 + 0.003))


@cache
def _solver(profile: Profile) -> tuple[Kinematics, np.ndarray]:
    kinematics = Kinematics(profile)
    return kinematics, working_posture(profile, kinematics)


def distance_to(item: SceneObject, xy: ArrayLike) -> float:
    """From `xy` to the circle that holds `item`."""
    radius = item.width / 2 * (1 if item.is_round else np.sqrt(2))
    return float(np.linalg.norm(np.subtract(item.xy, xy)) - radius)


def require(condition: object) -> None:
    if not condition:
        raise UnsuitableError


def trial_seed(seed: int, number: int) -> int:
    """No two seeds of a benchmark share a trial."""
    return seed * _TRIALS_PER_SEED + number


def draw(
    make: Callable[[np.random.Generator, Profile], Trial],
    seed: int,
    profile: Profile,
    tries: int = _DRAWS,
) -> Trial:
    """The first trial of one kind that is feasible and not done already.

    Raises TaskError if this robot's work area does not lend itself to the kind.
    """
    rng = np.random.default_rng(seed)
    for _ in range(tries):
        try:
            trial = make(rng, profile)
        except UnsuitableError:
            continue
        if not trial.is_done(trial.scene_spec.as_scene()):
            return trial
    raise TaskError(ErrorCode.IMPOSSIBLE, "workspace: too small for these trials. Lower its scale.")
