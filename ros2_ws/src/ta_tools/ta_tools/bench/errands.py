"""The trials of `ta bench objects`: one sentence about household objects, and how to judge it.

A trial is drawn again unless it plainly leaves the hand room. Neither that nor the verdict asks the
stack's own geometry: both go by dense samples of the true meshes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import Delaunay, KDTree
from ta_core.captioner import SIDE_WORDS
from ta_core.errors import ErrorCode, TaskError
from ta_core.form import turned
from ta_core.grammar import RELATIONS
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array
from ta_core.workspace import CORNERS, Workspace
from ta_sim.household import Thing
from ta_sim.meshes import Mesh
from ta_sim.scenes import MeshObject, SceneSpec, household_scene

from ta_tools.bench import judge
from ta_tools.bench.trials import UnsuitableError, require

KINDS = ("near", "in", "side", "on", "at")

_OBJECTS, _SPACING = 5, 0.04
_PALM_ROOM, _PALM_HEIGHT = 0.115, 0.045
_NEAR, _BESIDE, _LIFTED = 0.06, 0.12, 0.002
_VERBS = ("put", "place", "move", "set")
_NEAR_WORDS = ("next to", "beside", "near")
_DRAWS = 2000


@dataclass(frozen=True)
class Errand:
    """Object 0 of the scene is to move, and object 1 is where it goes, unless one is absent."""

    scene_spec: SceneSpec
    sentence: str
    goal: str
    named: tuple[Thing, ...]
    is_done: Callable[[Scene], bool] | None
    """None if the sentence names something that is not there."""


def draw_errand(
    rng: np.random.Generator, area: Workspace, things: Sequence[Thing], item: Thing, kind: str
) -> Errand:
    """An errand for `item`. "In" becomes "on" where no container is wide enough for it."""
    small = [t for t in things if not t.takes and t is not item]
    anchors = [t for t in things if t.takes == kind and (kind == "on" or _holds(t, item))]
    if kind == "in" and not anchors:
        return draw_errand(rng, area, things, item, "on")
    anchors = anchors or [t for t in things if t is not item]
    anchor = anchors[rng.integers(len(anchors))]
    others = [small[k] for k in rng.permutation(len(small)) if small[k] is not anchor]
    word = str(rng.choice(list(SIDE_WORDS) if kind == "side" else ["middle", *CORNERS]))
    is_done = _judge(kind, word, area)
    for _ in range(_DRAWS):
        try:
            spec = household_scene(rng, area, [item, anchor, *others][:_OBJECTS], _SPACING)
            require(_has_room(scene := spec.as_scene(), kind, word, area) and not is_done(scene))
        except (UnsuitableError, ValueError):
            continue
        named = (item,) if kind == "at" else (item, anchor)
        return Errand(spec, *_words(rng, kind, word, named), named, is_done)
    raise TaskError(ErrorCode.IMPOSSIBLE, "workspace: too small for five household objects.")


def without_one(rng: np.random.Generator, errand: Errand) -> Errand:
    """The same sentence, with one of the objects that it names taken off the table."""
    gone = errand.named[rng.integers(len(errand.named))].name
    spec = SceneSpec(objects=tuple(o for o in errand.scene_spec.objects if o.name != gone))
    return Errand(spec, errand.sentence, errand.goal, errand.named, None)


def _words(
    rng: np.random.Generator, kind: str, word: str, named: Sequence[Thing]
) -> tuple[str, str]:
    phrases = [str(rng.choice(thing.phrases)) for thing in named]
    arguments = ", ".join(f'"{phrase.lower()}"' for phrase in phrases)
    if kind == "at":
        place = "in the middle" if word == "middle" else f"in the {word} corner"
        return f"put the {phrases[0]} {place}", f"at({arguments}, {word})"
    words = {"near": str(rng.choice(_NEAR_WORDS)), "side": SIDE_WORDS.get(word)}.get(kind, kind)
    verb = rng.choice(_VERBS if kind in ("near", "side") else _VERBS[:2])
    name = next(r for r, side in RELATIONS.items() if side == word) if kind == "side" else kind
    return f"{verb} the {phrases[0]} {words} the {phrases[1]}", f"{name}({arguments})"


def _judge(kind: str, word: str, area: Workspace) -> Callable[[Scene], bool]:
    def is_done(scene: Scene) -> bool:
        item, anchor = scene[0], scene[1]
        if kind in ("in", "on"):
            over = Delaunay(_footprint(anchor)).find_simplex(item.xy) >= 0
            lowest = anchor.top - 0.006 if not anchor.is_container else _LIFTED
            return bool(over) and lowest < item.bottom < anchor.top + 0.006
        if area.inset(np.array(item.xy)) < 0 or not judge.on_table(item):
            return False
        if kind == "at":
            return judge.at(item, word, area)
        gap = KDTree(_footprint(anchor)).query(_footprint(item))[0].min()
        if kind == "near":
            return bool(gap <= _NEAR)
        ahead, aside = judge.offset(item, anchor, area.axis(word))
        return bool(gap <= _BESIDE and aside <= ahead)

    return is_done


def _has_room(scene: Scene, kind: str, word: str, area: Workspace) -> bool:
    item, anchor = scene[0], scene[1]
    radius = float(np.linalg.norm(_footprint(item) - item.xy, axis=1).max())

    def is_free(xy: Array, others: Scene, body: float) -> bool:
        palm = max(item.extents[2], _PALM_HEIGHT)
        return all(
            np.linalg.norm(_footprint(o) - xy, axis=1).min()
            >= max(body, _PALM_ROOM * (o.top > palm))
            for o in others
        )

    def beside(side: str) -> Array:
        axis = area.axis(side)
        reach = ((_footprint(anchor) - anchor.xy) @ axis).max() + radius + 0.03
        return np.asarray(anchor.xy + axis * reach)

    if not is_free(np.array(item.xy), scene.without(0), 0.0):
        return False
    if kind in ("in", "on"):
        return is_free(np.array(anchor.xy), scene.without(0, 1), radius + 0.01)
    if kind == "at":
        spot = area.landmark(word) - 0.08 * np.sign(area.landmark(word) - area.centre)
        return is_free(spot, scene.without(0), radius + 0.025)
    return any(
        area.inset(spot) >= 0.03 and is_free(spot, scene.without(0, 1), radius + 0.025)
        for spot in map(beside, [word] if kind == "side" else SIDE_WORDS)
    )


def _holds(container: Thing, item: Thing) -> bool:
    """Whether `item` fits however it is turned, with a quarter of the width to spare."""
    inner, outer = (np.array(t.make().extents[:2]) for t in (item, container))
    return bool(np.linalg.norm(inner) <= 0.75 * outer.min())


def _footprint(item: SceneObject) -> Array:
    assert isinstance(item, MeshObject)
    return np.asarray(turned(_from_above(item.mesh), item.yaw) + item.xy)


@cache
def _from_above(mesh: Mesh) -> Array:
    return mesh.sample(1500)[:, :2]
