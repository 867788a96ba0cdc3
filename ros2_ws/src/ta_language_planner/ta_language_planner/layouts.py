"""Ways to build each pattern, as facts about single objects, the likeliest first."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, permutations, product

import numpy as np
from scipy.optimize import linear_sum_assignment
from ta_core.checker import (
    APART,
    Condition,
    Fact,
    Pattern,
    course_axis,
    holds,
    margin,
    on_table,
    packing,
)
from ta_core.clearance import body_clearance
from ta_core.grounding import stacking_order
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array
from ta_core.workspace import CORNERS, SIDES, Workspace

Layout = list[Fact]
_MOST = 12
_LINE_SPACES = (0.03, 0.015, 0.009)
"""Between neighbours in a line, in metres."""
_SITE_ERROR = 0.006
_SQUARE = 0.15


def layouts(
    pattern: Pattern, rest: Sequence[Condition], scene: Scene, area: Workspace
) -> list[Layout]:
    """`rest` are the other conditions of the goal, which steer the choice."""
    groups = [[scene[i] for i in group] for group in pattern.groups]
    match pattern.name:
        case "tower":
            return _towers(groups[0], rest, scene)
        case "line":
            return _lines(groups[0], pattern.word, rest, scene, area)
        case "groups":
            return _gatherings(groups, rest, scene, area)
        case "corners":
            return _corners(groups, scene, area)
    placed = {i for condition in rest for i in condition.subjects}
    covers = [
        (o, base) for base in groups[0] for o in scene if o in scene.load(base) or o.is_inside(base)
    ]
    return [[Fact("off", o.id, (base.id,)) for o, base in covers if o.id not in placed]]


def _towers(members: list[SceneObject], rest: Sequence[Condition], scene: Scene) -> list[Layout]:
    lowest = {c.subjects for c in rest if c.name in ("table", "keep")}
    highest = {c.anchors for c in rest if c.name == "clear"}
    joints = [c for c in rest if isinstance(c, Fact) and c.name == "on"]
    # "Stack red and blue" is most often heard as red on blue, so the last named is tried first.
    last_first = members[::-1]
    order = sorted(last_first, key=lambda o: ((o.id,) in highest, *stacking_order(o)))
    bases = [o for o in order if (o.id,) in lowest] or [
        o
        for o in order
        if stacking_order(o)[:2] == stacking_order(order[0])[:2] and (o.id,) not in highest
    ]
    options = []
    for base in bases:
        levels = [base]
        while left := [o for o in order if o not in levels]:
            asked = [o for o in left if Fact("on", o.id, (levels[-1].id,)) in joints]
            built = [
                o
                for o in left
                if o.rests_on(levels[-1]) and o.has_flat_top and (o.id,) not in highest
            ]
            levels.append((asked or built or left)[0])
        facts = [Fact("on", upper.id, (lower.id,)) for lower, upper in pairwise(levels)]
        grounded = any(base.id in c.subjects for c in rest if c.name in ("on", "in"))
        options.append(facts if grounded else [Fact("table", base.id), *facts])
    return sorted(
        options,
        key=lambda facts: (
            -sum(scene[f.subject].rests_on(scene[a]) for f in facts for a in f.anchors)
        ),
    )


def _lines(
    members: list[SceneObject],
    course: str,
    rest: Sequence[Condition],
    scene: Scene,
    area: Workspace,
) -> list[Layout]:
    courses = [course] if course else ["horizontal", "vertical"]
    width = max(o.width for o in members)
    forms = [
        np.outer(np.arange(len(members)), course_axis(word, area)) * (width + space * area.spread)
        for space, word in product(_LINE_SPACES, courses)
    ]
    sites = _sites(members, forms, rest, scene, area)
    ranked = _ranked(members, sites, scene, ordered=course in SIDES)
    return [_site_facts(members, site, "in the line") for site in ranked[:_MOST]]


def _gatherings(
    groups: list[list[SceneObject]], rest: Sequence[Condition], scene: Scene, area: Workspace
) -> list[Layout]:
    """Packs each group in turn where that costs least, apart from those packed before."""
    groups = sorted(groups, key=len, reverse=True)
    floor = scene.without(*(o.id for group in groups for o in group))
    sites = [_sites(group, _packings(group), rest, scene, area) for group in groups]
    options = []
    for choice in (0, 1, 3, 9, 27, 81):
        taken = np.full((1, 2), np.inf)
        layout: Layout = []
        for group, own in zip(groups, sites, strict=True):
            nearest = np.linalg.norm(own[:, :, None] - taken, axis=-1).min(
                axis=(1, 2), initial=np.inf
            )
            ranked = _ranked(group, own[nearest >= APART * area.scale + _SITE_ERROR], floor)
            if not ranked:
                break
            site = ranked[min(0 if layout else choice, len(ranked) - 1)]
            taken = np.concatenate([taken, site])
            layout += _site_facts(group, site, "with its group" if group[1:] else "on its own")
        else:
            options.append(layout)
    return options


def _corners(groups: list[list[SceneObject]], scene: Scene, area: Workspace) -> list[Layout]:
    floor = scene.without(*(o.id for group in groups for o in group))

    def into(group: list[SceneObject], corner: str) -> Layout:
        facts = [Fact("at", o.id, word=corner) for o in group]
        if len(group) <= 2:
            return facts
        ranked = _ranked(group, _sites(group, _packings(group), facts, scene, area), floor)
        return _site_facts(group, ranked[0], f"in the {corner} corner") if ranked else facts

    def cost(chosen: tuple[str, ...]) -> float:
        pairs = [(o, corner) for group, corner in zip(groups, chosen, strict=True) for o in group]
        away = [(o, c) for o, c in pairs if not holds(Fact("at", o.id, word=c), scene, area)]
        return sum(1 + math.dist(area.landmark(corner), o.xy) for o, corner in away)

    best = sorted(permutations(CORNERS, len(groups)), key=cost)[:_MOST]
    return [
        [f for g, corner in zip(groups, chosen, strict=True) for f in into(g, corner)]
        for chosen in best
    ]


def _packings(members: list[SceneObject]) -> list[Array]:
    form = packing(members)
    return [form, form[:, ::-1]]


def _sites(
    members: list[SceneObject],
    forms: list[Array],
    rest: Sequence[Condition],
    scene: Scene,
    area: Workspace,
) -> Array:
    """(sites, members, 2): each form through each member, and all over the table.

    Only those are kept that lie in the work area, miss the bowls, and meet the facts in `rest`
    that apply to all members.
    """
    xy, width = np.array([o.xy for o in members]), max(o.width for o in members)
    shares = np.array(list(product(np.linspace(-1, 1, 13), repeat=2)))
    found = []
    for form in forms:
        leeway = area.half_size - np.ptp(form, axis=0) / 2 - width / 2 - 0.001
        middle = (form.min(axis=0) + form.max(axis=0)) / 2
        starts = np.concatenate(
            [(xy[:, None] - form).reshape(-1, 2), area.centre + shares * leeway - middle]
        )
        found.append(starts[:, None] + form)
    sites = np.concatenate(found)
    sites = sites[area.inset(sites).min(axis=-1) >= width / 2]
    for bowl in (o for o in scene if o.is_container and o not in members):
        sites = sites[
            np.linalg.norm(sites - bowl.xy, axis=-1).min(axis=-1) >= bowl.width / 2 + 0.9 * width
        ]
    for fact in rest:
        if isinstance(fact, Fact) and all(replace(fact, subject=o.id) in rest for o in members):
            sites = sites[margin(fact, sites, scene, area).min(axis=-1) >= _SITE_ERROR]
    return sites


def _ranked(
    members: list[SceneObject], sites: Array, scene: Scene, ordered: bool = False
) -> list[Array]:
    """The sites, cheapest first, each with its slots in the order of the members that take them."""
    xy, widest = np.array([o.xy for o in members]), max(members, key=lambda o: o.width)
    room = body_clearance(widest.placed(0, 0, 0), sites, [o for o in scene if o not in members])
    crowding = (100 * (room < _SITE_ERROR) + 0.5 * (room < 0.035)).sum(axis=-1)
    travel = np.linalg.norm(xy[:, None] - sites[:, None], axis=-1)
    stays = (travel <= _SITE_ERROR) & np.array([on_table(o, scene) for o in members])[:, None]
    crowding += 0.2 * (~stays & (travel < widest.width + _SITE_ERROR)).sum(axis=(1, 2))
    # A cube that stays askew leaves no room for a neighbour in a tight form.
    askew = np.array([not o.is_round and abs(math.sin(2 * o.yaw)) > _SQUARE for o in members])
    pitch = np.linalg.norm(sites[:, 1:2] - sites[:, :1], axis=-1).min(axis=-1, initial=np.inf)
    crowding += 50 * (pitch < math.sqrt(2) * widest.width) * stays[:, askew].any(axis=(1, 2))
    costs, slots = travel + ~stays, np.tile(np.arange(len(xy)), (len(sites), 1))
    for k, cost in enumerate(() if ordered else costs):
        slots[k] = linear_sum_assignment(cost)[1]
    slots = slots[..., None]
    totals = crowding + np.take_along_axis(costs, slots, axis=2).sum(axis=(1, 2))
    # Earlier forms are the roomier ones.
    order = np.argsort(totals + np.linspace(0, 0.3, len(sites), endpoint=False), kind="stable")
    return list(np.take_along_axis(sites, slots, axis=1)[order])


def _site_facts(members: list[SceneObject], site: Array, words: str) -> Layout:
    return [
        Fact("spot", o.id, word=words, length=_SITE_ERROR, point=(x, y))
        for o, (x, y) in zip(members, site.tolist(), strict=True)
    ]
