"""Whether a goal is the one meant: both must come to the same conditions on the same scenes."""

import random
from dataclasses import replace
from functools import cache

from ta_core.binding import bind
from ta_core.checker import Condition, Fact, Pattern
from ta_core.errors import TaskError
from ta_core.grammar import REPLIES
from ta_core.grounding import Grounder
from ta_core.scene import BOWL_FLOOR, COLORS, SHAPES, Scene, SceneObject
from ta_core.selection import Resolver
from ta_core.statements import Call, Goal
from ta_core.workspace import SIDES, Workspace

_AREA = Workspace((0.3, 0.7), (-0.3, 0.3))
_SCENES = 6
_TRIES = 150

Resolved = list[frozenset[Condition]]


def is_refusal(goal: Goal) -> bool:
    return goal.first.name == "refuse"


@cache
def same_meaning(written: Goal, meant: Goal) -> bool:
    if written == meant or (is_refusal(written) and is_refusal(meant)):
        return True
    if meant.first.name in REPLIES or written.first.name in REPLIES:
        ours, theirs = written.first, meant.first
        if ours.name != theirs.name or ours.name == "routine" or ours.args[1:] != theirs.args[1:]:
            return False
        written, meant = (Goal(((Call("table", c.args[:1]),),)) for c in (ours, theirs))
    if _free_text(written) != _free_text(meant):
        return False
    outcomes = [_resolve(written, scene) == resolved for scene, resolved in _scenes_for(meant)]
    return all(outcomes) if outcomes else not acts(written, meant) and not is_refusal(meant)


def acts(written: Goal, meant: Goal) -> bool:
    """Whether `written` would be carried out, on some table where the sentence might be said."""
    if written.first.name in REPLIES:
        return (
            written.first.name not in ("refuse", "no", "answer")
            or written.first.name == meant.first.name == "answer"
        )
    scenes = [] if meant.first.name in REPLIES else _scenes_for(meant)
    return any(_resolve(written, scene) for scene, _ in scenes or _plain_scenes_for(written))


def _plain_scenes_for(goal: Goal) -> list[tuple[Scene, Resolved]]:
    """Words that were taken for a name, in a sentence that names nothing, fit no object."""
    return [] if _free_text(goal) else _scenes_for(goal)


def _free_text(goal: Goal) -> set[str]:
    return {term.phrase for term in goal.terms() if any(look.args for look in term.looks)}


def _resolve(goal: Goal, scene: Scene) -> Resolved | None:
    """The conditions of each stage. Stages that move different objects count as one."""
    movable = tuple(o.id for o in scene if o.movable)
    try:
        bound = bind(goal, Resolver(scene, _AREA, recent=movable[-1:]))
        grounder = Grounder(scene, _AREA, dict.fromkeys(movable, scene))
        stages = [frozenset(map(_unordered, grounder.conditions(stage))) for stage in bound.stages]
    except TaskError:
        return None
    subjects = [i for stage in stages for i in {i for c in stage for i in c.subjects}]
    return [frozenset().union(*stages)] if len(subjects) == len(set(subjects)) else stages


def _unordered(condition: Condition) -> Condition:
    if isinstance(condition, Fact):
        x, y = condition.point
        return replace(
            condition,
            anchors=tuple(sorted(condition.anchors)),
            point=(round(x, 4), round(y, 4)),
            raised=False,
        )
    if condition.word in SIDES:
        return condition
    return Pattern(
        condition.name, tuple(sorted(tuple(sorted(g)) for g in condition.groups)), condition.word
    )


@cache
def _scenes_for(goal: Goal) -> list[tuple[Scene, Resolved]]:
    """Random tables that hold what the goal names, and on which it can be grounded."""
    rng, found = random.Random(str(goal)), []
    for _ in range(_TRIES):
        scene = _random_table(goal, rng)
        if resolved := _resolve(goal, scene):
            found.append((scene, resolved))
        if len(found) == _SCENES:
            break
    return found


def _random_table(goal: Goal, rng: random.Random) -> Scene:
    looks: list[tuple[str, str, str]] = []
    for term in dict.fromkeys(goal.terms()):
        names = [f.name for f in term.filters]
        several = term.quantity is not None or not set(names) <= {*COLORS, *SHAPES, '"'}
        for _ in range(rng.randint(1, 3) if several else 1):
            color = next((n for n in names if n in COLORS), rng.choice(list(COLORS)))
            shape = next((n for n in names if n in SHAPES), rng.choice(("cube", "cube", *SHAPES)))
            looks.append((color, shape, term.phrase if '"' in names else ""))
    looks += [(rng.choice(list(COLORS)), rng.choice(SHAPES), "") for _ in range(rng.randint(1, 4))]
    rng.shuffle(looks)
    objects: list[SceneObject] = []
    for index, (color, shape, phrase) in enumerate(looks):
        size = rng.choice((0.03, 0.04, 0.04, 0.05))
        item = SceneObject(
            index,
            shape,
            color,
            (0, 0, 0),
            (0.16, 0.16, 0.04) if shape == "bowl" else (size,) * 3,
            names=(phrase,) if phrase else (),
        )
        if objects and item.movable and rng.random() < 0.3:
            base = objects[-1]
            objects.append(item.placed(*base.xy, base.top if base.movable else BOWL_FLOOR))
        else:
            objects.append(item.placed(rng.uniform(*_AREA.x), rng.uniform(*_AREA.y), 0.0))
    return Scene(tuple(objects))
