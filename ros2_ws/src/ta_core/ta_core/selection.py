"""Finds the objects that a selector means in a scene."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ta_core import captioner
from ta_core.checker import Fact, holds, project, region_margin
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import EXTREMES, RANKS, RELATIONS
from ta_core.scene import CONTACT, Scene, SceneObject
from ta_core.statements import Argument, Call, Selector, Term
from ta_core.workspace import Workspace

Role = Literal["subject", "anchor", "container"]
Objects = list[SceneObject]

_TIE = 0.006
"""Candidates that differ by less than this, in metres, cannot be ranked."""
_ASKEW = (0.4, 1.0, 0.3)
"""A direction along which no two of a row or a stack are level, so that twins can be numbered."""
_BESIDE = 0.09
"""The widest space between an object and one that people would call next to it."""


class AmbiguousError(TaskError):
    def __init__(self, term: Term, candidates: Objects, scene: Scene, area: Workspace) -> None:
        self.options = captioner.join((captioner.name(o, scene, area) for o in candidates), "or")
        super().__init__(
            ErrorCode.AMBIGUOUS, f"Which do you mean: {self.options}? Answer as the next task."
        )
        self.term = term
        self.candidates = tuple(o.id for o in candidates)


def is_plainly(item: SceneObject, term: Term) -> bool:
    """Whether its colour and label alone say that it looks as `term` has it."""
    return set(term.phrase.split()) <= {item.color, *item.label.split()}


@dataclass
class Resolver:
    """Resolves the selectors of one goal, in the order in which they were said."""

    scene: Scene
    area: Workspace
    recent: tuple[int, ...] = ()
    """What the task before moved: the meaning of `it`."""
    answers: dict[Term, tuple[int, ...]] = field(default_factory=dict)
    """The user's choices for terms that were ambiguous."""
    variant: int = 0
    """Which candidate to take where any would do."""
    pool: tuple[int, ...] | None = None
    """The only objects that may be chosen, when the selector answers a question."""
    had_choice: bool = False
    mentioned: list[int] = field(default_factory=list)
    """What the goal has named so far, which `other` leaves out."""

    def select(self, selector: Argument, role: Role, subjects: Objects | None = None) -> Objects:
        """`subjects` are the objects to be placed relative to those selected."""
        assert isinstance(selector, Selector)
        found: dict[int, SceneObject] = {}
        pool = [o for o in self.scene if self.pool is None or o.id in self.pool]
        for term in selector.terms:
            chosen = self._choose(term, role, subjects or [], pool)
            self.mentioned += [o.id for o in chosen]
            found.update((o.id, o) for o in chosen)
        return list(found.values())

    def _choose(self, term: Term, role: Role, subjects: Objects, pool: Objects) -> Objects:
        if term in self.answers:
            candidates = [o for o in self.scene if o.id in self.answers[term]]
        else:
            candidates = self._candidates(term, role, subjects, pool)
        if not candidates:
            raise self._absent(f"I see no {Term(term.filters)}")
        if term.quantity is None:
            if len(candidates) > 1 and not (term in self.answers or Call("it") in term.filters):
                raise AmbiguousError(term, candidates, self.scene, self.area)
            return candidates
        if term.quantity == "all":
            return candidates
        count = term.quantity if isinstance(term.quantity, int) else 1
        if not 0 < count <= len(candidates):
            raise self._absent(f"You ask for {term}, and I see {len(candidates)}")
        fresh = [o for o in candidates if o.id not in self.mentioned]
        choices = sorted(
            fresh if len(fresh) >= count else candidates, key=lambda o: len(self.scene.load(o))
        )
        self.had_choice |= len(choices) > count
        return [choices[(self.variant + k) % len(choices)] for k in range(count)]

    def _absent(self, what: str) -> TaskError:
        there = captioner.inventory(self.scene)
        return TaskError(ErrorCode.NO_SUCH_OBJECT, f"{what}. Name what is on the table: {there}.")

    def _candidates(self, term: Term, role: Role, subjects: Objects, found: Objects) -> Objects:
        plain = [f for f in term.filters if f.name not in RANKS]
        for call in sorted(plain, key=lambda call: bool(call.args) or call.name == "other"):
            found = self._filter(call, found, term, subjects)
        # "The red one" is the red cube when it is to be moved, and the red bowl when filled.
        fitting = [o for o in found if (o.is_container if role == "container" else o.movable)]
        # But "the mug" is every mug, also one whose inside is hidden.
        found = found if any(f.args for f in term.looks) else fitting or found
        if role == "subject" and term.quantity == "all" and Call("bowl") not in term.filters:
            found = [o for o in found if o.movable]
        ranks = [f for f in term.filters if f.name in RANKS]
        if all(rank in (Call("nearest"), Call("farthest")) for rank in ranks):
            found = [o for o in found if o not in subjects] or found
        for call in ranks:
            found = found and self._rank(call, found, term, subjects)
        return found

    def _filter(self, call: Call, found: Objects, term: Term, subjects: Objects) -> Objects:
        scene = self.scene
        match call.name:
            case _ if call in term.looks:
                return [o for o in found if term.phrase in o.names or is_plainly(o, term)]
            case "#":
                return [o for o in found if o.id == call.args[0]]
            case "thing":
                return found
            case "it" if not self.recent and term.quantity == "all":
                return found  # With nothing said before, "them" is what is on the table.
            case "it" if not self.recent:
                message = 'Nothing has been moved yet, so "it" means nothing. Name the object.'
                raise TaskError(ErrorCode.AMBIGUOUS, message)
            case "it":
                return [o for o in found if o.id in self.recent]
            case "other":
                named = [o for o in found if o.id in self.mentioned]
                return [o for o in found if o.id not in (self.mentioned if named else self.recent)]
            case "matching" | "mismatched":
                if call.args:
                    subjects = self._reference(call.args[0])
                colors = {o.color for o in subjects}
                wanted_same = call.name == "matching"
                return [
                    o for o in found if o not in subjects and (o.color in colors) == wanted_same
                ]
            case "stacked":
                in_stacks = [o for o in found if scene.support(o) or scene.load(o)]
                return sorted(in_stacks, key=lambda o: o.bottom)
            case "loose":
                return [o for o in found if not any(self._joined(o, other) for other in scene)]
            case "at":
                return [o for o in found if self._in_region(o, str(call.args[0]))]
            case "not":
                assert isinstance(call.args[0], Selector)
                terms = call.args[0].terms
                excluded = [o for t in terms for o in self._excluded(t, found, subjects)]
                return [o for o in found if o not in excluded]
        anchors = self._reference(call.args[0], "container" if call.name == "in" else "anchor")
        return self._related(call.name, [o for o in found if o not in anchors], anchors, term)

    def _excluded(self, term: Term, among: Objects, subjects: Objects) -> Objects:
        """An exception covers all that fit it; its ranks count among what it is taken from."""
        ranks = [f for f in term.filters if f.name in RANKS]
        for call in (f for f in term.filters if f.name not in RANKS):
            among = self._filter(call, among, Term(term.filters, "all"), subjects)
        among = [o for o in among if o.movable] or among
        for call in ranks:
            among = among and self._rank(call, among, term, subjects)
        return among

    def _reference(self, selector: Argument, role: Role = "anchor") -> Objects:
        """Objects that only serve to point at others, and so do not count as mentioned."""
        assert isinstance(selector, Selector)
        return [o for term in selector.terms for o in self._choose(term, role, [], [*self.scene])]

    def _related(self, relation: str, found: Objects, anchors: Objects, term: Term) -> Objects:
        """Those in the loose sense of a relation; where one is meant, the strict sense first."""

        def senses(o: SceneObject, anchor: SceneObject) -> tuple[bool, bool]:
            if relation in ("on", "in"):
                inside = o.is_inside(anchor)
                return inside or o in self.scene.load(anchor), inside or o.rests_on(anchor)
            if relation == "under":
                return anchor.is_inside(o) or anchor in self.scene.load(o), anchor.rests_on(o)
            if relation == "between":
                fact = Fact("between", o.id, tuple(a.id for a in anchors))
                strict = len(anchors) == 2 and holds(fact, self.scene, self.area)
                detour = sum(o.gap(a) for a in anchors) - anchors[0].gap(anchors[-1])
                return strict or detour < _BESIDE / 2, strict
            if relation == "near":
                space = o.gap(anchor) - (o.width + anchor.width) / 2
                return -CONTACT < space < 2 * _BESIDE, -CONTACT < space < _BESIDE
            ahead, aside = project(
                np.subtract(o.xy, anchor.xy), self.area.axis(RELATIONS[relation])
            )
            return bool(ahead > 2 * CONTACT), bool(ahead > max(float(aside), 2 * CONTACT))

        loose, strict = (
            [o for o in found if any(senses(o, a)[k] for a in anchors)] for k in (0, 1)
        )
        return (strict or loose) if term.quantity != "all" or relation == "near" else loose

    def _rank(self, call: Call, found: Objects, term: Term, subjects: Objects) -> Objects:
        scene, name = self.scene, call.name
        if name == "number":
            ordered = sorted(found, key=lambda o: float(np.dot(o.position, _ASKEW)))
            return [o for k, o in enumerate(ordered, 1) if k == call.args[0]]
        if name in ("growing", "shrinking"):
            return sorted(found, key=lambda o: o.width, reverse=name == "shrinking")
        if name in ("top", "bottom"):
            piled = [o for o in found if scene.support(o) or scene.load(o)]
            if piled:
                beyond = (
                    (lambda a, b: b in scene.load(a))
                    if name == "top"
                    else (lambda a, b: a in scene.load(b))
                )
                ends = [o for o in piled if not any(beyond(o, other) for other in piled)]
                proper = [o for o in ends if (scene.support(o) if name == "top" else scene.load(o))]
                return proper or ends
            name = "backmost" if name == "top" else "frontmost"
        if name in ("nearest", "farthest") and call.args and isinstance(call.args[0], Selector):
            subjects = self._reference(call.args[0])
            found = [o for o in found if o not in subjects]
        key = self._order(name, call, found, subjects)
        nth = call.args[-1] if call.args and isinstance(call.args[-1], int) else 1
        last = nth + (term.quantity if isinstance(term.quantity, int) else 1) - 1
        values = sorted(map(key, found))
        if not 1 <= nth <= last <= len(values):
            return []
        picked = [o for o in found if values[nth - 1] - _TIE < key(o) < values[last - 1] + _TIE]
        return sorted(picked, key=key)

    def _order(
        self, name: str, call: Call, found: Objects, references: Objects
    ) -> Callable[[SceneObject], float]:
        """A sort key that puts the best candidate first."""
        area = self.area
        if name in EXTREMES:
            return lambda o: -float(np.dot(o.xy, area.axis(EXTREMES[name])))
        if name in ("largest", "smallest"):
            return lambda o: 2 * (-o.width if name == "largest" else o.width)
        if name == "central":
            sandwiched = [o for o in found if self.scene.support(o) and self.scene.load(o)]
            middle = np.median([o.position for o in sandwiched or found], axis=0)
            return lambda o: float(np.linalg.norm(o.position - middle))
        sign = 1 if name == "nearest" else -1
        place = call.args[0] if call.args and isinstance(call.args[0], str) else ""
        if references and not place:
            return lambda o: sign * min(o.gap(other) for other in references)
        if place == "middle" or " " in place:
            return lambda o: sign * float(np.linalg.norm(o.xy - area.landmark(place)))
        return lambda o: sign * float(area.to_edge(np.array(o.xy), place or "front"))

    def _in_region(self, item: SceneObject, region: str) -> bool:
        """As a description, a side is that half of the table, and a corner that quarter."""
        xy = np.array(item.xy)
        if region in ("middle", "corner", "edge"):
            return bool(region_margin(region, xy, self.area) >= 0)
        return all(
            (xy - self.area.centre) @ self.area.axis(s) > 2 * CONTACT for s in region.split()
        )

    @staticmethod
    def _joined(a: SceneObject, b: SceneObject) -> bool:
        return a.rests_on(b) or b.rests_on(a) or a.is_inside(b) or b.is_inside(a)
