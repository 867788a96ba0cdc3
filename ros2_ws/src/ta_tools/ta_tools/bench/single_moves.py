"""Trials that take one move, one kind for each relation."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.workspace import CORNERS, SIDES

from ta_tools.bench import judge
from ta_tools.bench.trials import Draft, Trial, require

_RELATIONS = {
    "left_of": ("left", "to the left of"),
    "right_of": ("right", "to the right of"),
    "front_of": ("front", "in front of"),
    "behind": ("back", "behind"),
}
_HEADINGS = {"left": "to the left", "right": "to the right", "front": "toward me", "back": "back"}
_SHIFTS = (3, 5, 8, 10, 15, 20)


def _begin(rng: Generator, profile: Profile) -> tuple[Draft, SceneObject, list[SceneObject]]:
    """A scene, the object to move, and the others that are neither bowls nor under it."""
    draft = Draft.varied(rng, profile)
    item = draft.choose(draft.graspable())
    return draft, item, [o for o in draft.scene if o.movable and o.gap(item) > 0]


def _beside_spot(draft: Draft, other: SceneObject, side: str) -> np.ndarray:
    reach = draft.finger_room + 0.035 * draft.scale
    return np.asarray(other.xy + reach * draft.workspace.axis(side))


def _trial(
    draft: Draft,
    item: SceneObject,
    words: str,
    goal: str,
    is_done: Callable[[SceneObject, Scene], bool],
    *others: SceneObject,
) -> Trial:
    """`words` and `goal` have a {} for `item`, and one for each of `others`."""
    names = [draft.name(o) for o in (item, *others)]
    sentence, statement = words.format(*names), goal.format(*names)
    return Trial(draft.spec, sentence, statement, [item], lambda end: is_done(end[item.id], end))


def _beside(relation: str, rng: Generator, profile: Profile) -> Trial:
    draft, item, rest = _begin(rng, profile)
    side, words = _RELATIONS[relation]
    other, axis = draft.choose(filter(judge.on_table, rest)), profile.workspace.axis(side)
    require(draft.has_room(_beside_spot(draft, other, side), item))
    words, goal = f"put the {{}} {words} the {{}}", relation + "({}, {})"
    return _trial(
        draft,
        item,
        words,
        goal,
        lambda o, s: judge.beside(o, s[other.id], axis, draft.scale),
        other,
    )


def _near(rng: Generator, profile: Profile) -> Trial:
    draft, item, rest = _begin(rng, profile)
    other = draft.choose(filter(judge.on_table, rest))
    require(any(draft.has_room(_beside_spot(draft, other, s), item) for s in SIDES))
    words, goal = "put the {} next to the {}", "near({}, {})"
    return _trial(
        draft, item, words, goal, lambda o, s: judge.near(o, s[other.id], draft.scale), other
    )


def _far(rng: Generator, profile: Profile) -> Trial:
    draft, item, rest = _begin(rng, profile)
    spread = profile.workspace.spread
    other = draft.choose(o for o in rest if o.gap(item) < 0.2 * spread)
    distant = [xy for xy in draft.spots() if math.dist(xy, other.xy) > 0.35 * spread]
    require(any(draft.has_room(xy, item) for xy in distant))
    words, goal = "move the {} far away from the {}", "far({}, {})"
    return _trial(draft, item, words, goal, lambda o, s: o.gap(s[other.id]) >= 0.25 * spread, other)


def _on(rng: Generator, profile: Profile) -> Trial:
    draft, item, rest = _begin(rng, profile)
    base = draft.choose(o for o in rest if o.has_flat_top and not draft.scene.load(o))
    require(draft.has_room(base.xy, item, bottom=base.top))
    words, goal = "stack the {} on the {}", "on({}, {})"
    return _trial(draft, item, words, goal, lambda o, s: judge.on(o, s[base.id]), base)


def _in(rng: Generator, profile: Profile) -> Trial:
    draft, item, _ = _begin(rng, profile)
    bowl = draft.choose(o for o in draft.scene if o.is_container)
    require(draft.has_room(bowl.xy, item, bowl))
    words, goal = "put the {} in the {}", "in({}, {})"
    return _trial(draft, item, words, goal, lambda o, _: judge.inside(o, bowl, draft.scale), bowl)


def _between(rng: Generator, profile: Profile) -> Trial:
    draft, item, rest = _begin(rng, profile)
    a, b = draft.sample(rest, 2)
    require(draft.has_room([(p + q) / 2 for p, q in zip(a.xy, b.xy, strict=True)], item))
    words, goal = "put the {} between the {} and the {}", "between({}, {} + {})"
    return _trial(
        draft, item, words, goal, lambda o, s: judge.between(o, s[a.id], s[b.id], draft.scale), a, b
    )


def _at(rng: Generator, profile: Profile) -> Trial:
    draft, item, _ = _begin(rng, profile)
    region, workspace = draft.choose((*SIDES, *CORNERS, "middle")), profile.workspace
    inward = sum(workspace.axis(side) for side in region.split() if side in SIDES)
    require(
        draft.has_room(
            workspace.landmark(region) - max(0.06 * workspace.spread, 0.04 * draft.scale) * inward,
            item,
        )
    )
    place = "side" if region in SIDES else "corner" if region in CORNERS else "of the table"
    words, goal = f"move the {{}} to the {region} {place}", f"at({{}}, {region})"
    return _trial(draft, item, words, goal, lambda o, _: judge.at(o, region, workspace))


def _shift(rng: Generator, profile: Profile) -> Trial:
    draft, item, _ = _begin(rng, profile)
    side, cm = draft.choose(SIDES), draft.choose(_SHIFTS)
    axis = profile.workspace.axis(side)
    require(draft.has_room(item.xy + cm / 100 * axis, item))
    words, goal = f"move the {{}} {cm} cm {_HEADINGS[side]}", f"shift({{}}, {side}, {cm} cm)"
    return _trial(draft, item, words, goal, lambda o, _: judge.shifted(o, item, axis, cm / 100))


def _table(rng: Generator, profile: Profile) -> Trial:
    draft, item, _ = _begin(rng, profile)
    require(any(draft.has_room(xy, item) for xy in draft.spots()))
    words = "put the {} on the table"
    return _trial(draft, item, words, "table({})", lambda o, _: judge.on_table(o))


SINGLE_MOVES: dict[str, Callable[[Generator, Profile], Trial]] = {
    **{relation: partial(_beside, relation) for relation in _RELATIONS},
    "near": _near,
    "far": _far,
    "on": _on,
    "in": _in,
    "between": _between,
    "at": _at,
    "shift": _shift,
    "table": _table,
}
