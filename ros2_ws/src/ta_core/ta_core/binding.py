"""Binds a goal to a scene: each selector becomes the ids of the objects that it means."""

from collections.abc import Iterator

from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import RANKS, STATEMENTS
from ta_core.selection import Objects, Resolver, Role
from ta_core.statements import Argument, Call, Goal, Selector, Term, referral

_UNORDERED: dict[str, dict[str, tuple[str, ...]]] = {
    "tower": {"up": (), "down": ()},
    "line": {
        **dict.fromkeys(("left", "right"), ("horizontal",)),
        **dict.fromkeys(("front", "back"), ("vertical",)),
    },
}


def bind(goal: Goal, resolver: Resolver) -> Goal:
    """The same goal with every selector replaced by the ids that it means in the first scene."""
    return Goal(tuple(_bind_stage(stage, resolver) for stage in goal.stages))


def ids(selector: Argument) -> tuple[int, ...]:
    """The tracks that a bound selector names."""
    assert isinstance(selector, Selector)
    return tuple(int(str(term.filters[0].args[0])) for term in selector.terms)


def _bind_stage(stage: tuple[Call, ...], resolver: Resolver) -> tuple[Call, ...]:
    return tuple(bound for statement in stage for bound in _bind_statement(statement, resolver))


def _bind_statement(statement: Call, resolver: Resolver) -> Iterator[Call]:
    if statement.name not in STATEMENTS:
        raise TaskError(ErrorCode.BAD_INPUT, f"{statement.name} is not a statement about objects.")
    first, *rest = statement.args
    moves_it = statement.name not in ("clear", "keep")
    subjects = resolver.select(first, "subject" if moves_it else "anchor")
    if statement.name in _UNORDERED and rest and not _has_order(first):
        # "All the cubes from left to right" gives a course, and leaves their order open.
        rest = [*_UNORDERED[statement.name].get(str(rest[0]), rest)]
    if not rest or not isinstance(rest[0], Selector):
        yield Call(statement.name, (_refer(subjects), *rest))
        return
    role: Role = "container" if statement.name == "in" else "anchor"
    filters = {f.name for term in rest[0].terms for f in term.filters if not f.args}
    if not filters & {"matching", "mismatched"}:
        anchors = resolver.select(rest[0], role, subjects)
        subjects = [o for o in subjects if o not in anchors] or subjects
        yield Call(statement.name, (_refer(subjects), _refer(anchors), *rest[1:]))
        return
    # Each subject has its own anchor. One with no partner stays, unless none has any.
    partnered = 0
    for subject in subjects:
        try:
            anchors = resolver.select(_any_one(rest[0]), role, [subject])
        except TaskError:
            if subject is subjects[-1] and not partnered:
                raise
            continue
        partnered += 1
        yield Call(statement.name, (_refer([subject]), _refer(anchors), *rest[1:]))


def _has_order(selector: Argument) -> bool:
    assert isinstance(selector, Selector)
    ordering = {*RANKS, "stacked"}
    return len(selector.terms) > 1 or any(f.name in ordering for f in selector.terms[0].filters)


def _any_one(selector: Selector) -> Selector:
    return Selector(tuple(Term(term.filters, "any") for term in selector.terms))


def _refer(objects: Objects) -> Selector:
    return referral(*(o.id for o in objects))
