"""Chooses, among all that a move made true, what a person would say that it did."""

from ta_core import captioner
from ta_core.checker import Fact, holds, on_table
from ta_core.scene import Scene, SceneObject
from ta_core.workspace import CORNERS, SIDES, Workspace

from ta_tools.bags.segments import Change


def facts_of(moved: SceneObject, before: Scene, area: Workspace) -> list[Fact]:
    """What the move made true, the most telling first. The last is the bare displacement."""
    i, after = moved.id, before.with_objects(moved)
    others = sorted(after.without(i), key=moved.gap)
    facts = [Fact("in", i, (o.id,)) for o in others if o.is_container]
    for other in others if on_table(moved, after) else ():
        if on_table(other, after):
            facts += [Fact("side", i, (other.id,), side) for side in SIDES]
            facts.append(Fact("near", i, (other.id,)))
    facts += [Fact("at", i, word=region) for region in (*CORNERS, "middle")]
    facts = [f for f in facts if holds(f, after, area) and not holds(f, before, area)]
    # Off centre, an object is not `on` another as a goal would have it, but it is to an onlooker.
    if base := after.support(moved):
        facts.insert(0, Fact("on", i, (base.id,)))
    elif (base := before.support(before[i])) and on_table(moved, after):
        facts.append(Fact("off", i, (base.id,)))
    return [*facts, Fact("spot", i, point=moved.xy)]


def describe(moved: SceneObject, before: Scene, area: Workspace, skill: str) -> tuple[str, Change]:
    """The captioner's words for the move, and what they are about."""
    fact = facts_of(moved, before, area)[0]
    words, statement = captioner.describe_move(fact, moved, before, area)
    if skill in ("push", "knock") and fact.name != "off":
        words = f"{skill} {words.partition(' ')[2]}"
    return words, Change(before, moved, fact, statement, moved.id)
