"""A goal as the model is told it: one aim for each object, in a multimodal sentence.

Words carry no measures. So where a goal has one (a distance, a line, a group, a swap), geometry
lays out a mark for the object, and the model observes how far the object is from it.
"""

import math
from collections.abc import Sequence

from ta_core.checker import EXACT, Condition, Fact
from ta_core.scene import Scene, SceneObject
from ta_core.tokens import REGIONS

from ta_language_planner.palme.sentence import length, pair
from ta_language_planner.palme.steps import phrase


def aims_for(conditions: Sequence[Condition], scene: Scene, layout: Scene) -> list[Fact]:
    """`layout` is a scene that meets the conditions. An aim follows those of its anchors."""
    wanted = [c for c in conditions if c.name != "keep"]
    subjects = dict.fromkeys(i for c in wanted for i in c.subjects)
    waiting = [_aim(layout[i], [c for c in wanted if i in c.subjects], layout) for i in subjects]
    waiting.sort(key=lambda aim: len(scene.load(scene[aim.subject])))
    aims = [Fact("clear", i) for c in wanted if c.name == "clear" for i in c.anchors]
    while waiting:
        moving = {aim.subject for aim in waiting}
        aims.append(next((a for a in waiting if not moving & {*a.anchors}), waiting[0]))
        waiting.remove(aims[-1])
    return aims


def _aim(item: SceneObject, conditions: list[Condition], layout: Scene) -> Fact:
    rest = [c for c in conditions if c.name != "tower"]
    support = layout.support(item)
    if support and (len(rest) != 1 or rest != conditions or not _has_words(rest[0])):
        return Fact("on", item.id, (support.id,))
    if not rest:
        return Fact("table", item.id)
    if len(rest) == 1 and isinstance(rest[0], Fact) and _has_words(rest[0]):
        return Fact(rest[0].name, item.id, rest[0].anchors, rest[0].word)
    return Fact("spot", item.id, length=EXACT, point=item.xy)


def _has_words(condition: Condition) -> bool:
    if not isinstance(condition, Fact) or condition.length is not None:
        return False
    plain = condition.name in ("on", "in", "near", "side", "table")
    return plain or (condition.name == "at" and condition.word in REGIONS)


def stray_nearest(mark: Fact, aims: Sequence[Fact], scene: Scene) -> tuple[int, float] | None:
    """Of the free objects that are not on a mark of their own, the nearest, and its distance."""
    placed = {a.subject for a in aims if a.name == "spot" and _off_mark(a, scene) <= EXACT}
    strays = [o for o in scene if o.movable and o.id not in {*placed, mark.subject}]
    gaps = [(o.id, math.dist(o.xy, mark.point)) for o in strays if not scene.load(o)]
    return min(gaps, key=lambda entry: entry[1], default=None)


def _off_mark(mark: Fact, scene: Scene) -> float:
    return math.dist(scene[mark.subject].xy, mark.point)


def task_text(aims: Sequence[Fact], scene: Scene) -> str:
    """What follows the scene. Each aim comes with an observation of the objects that it names."""
    parts = []
    for aim in aims:
        text = f"{phrase(aim)} {pair(aim.subject, (*aim.anchors, aim.subject)[0])}"
        if aim.name == "spot":
            text += f" {length(_off_mark(aim, scene))}"
            if stray := stray_nearest(aim, aims, scene):
                text += f" by #{stray[0]} {length(stray[1])}"
        parts.append(text)
    return f"goal {' , '.join(parts)} ? step"
