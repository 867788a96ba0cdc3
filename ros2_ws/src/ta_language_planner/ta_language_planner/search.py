"""The geometric planner: an order of moves that makes a set of conditions true.

Patterns are spelled out as facts in several ways. For each way, objects are placed one by one in
an imagined scene, clearing whatever blocks them. The plan that disturbs least wins.
"""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from ta_core import captioner
from ta_core.checker import Condition, Fact, Pattern, unmet
from ta_core.clearance import has_room
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction, Target
from ta_core.placement import ROOM, Placer
from ta_core.scene import CONTACT, Scene, SceneObject
from ta_core.workspace import Workspace

from ta_language_planner import refusals
from ta_language_planner.layouts import layouts

_TRIES = 12
_GOOD_ENOUGH = 3
"""How many plans to compare before taking the best that leaves bystanders alone."""
_GRASP_ROOM = 0.002


@dataclass(frozen=True)
class Move:
    before: Scene
    moved: SceneObject
    reason: Fact

    @property
    def after(self) -> Scene:
        return self.before.with_objects(self.moved)

    def instruction(self, area: Workspace) -> Instruction:
        text, statement = captioner.describe_move(self.reason, self.moved, self.before, area)
        return Instruction(text, str(statement), Target(self.moved.position, self.moved.yaw))


def plan(conditions: Sequence[Condition], scene: Scene, placer: Placer) -> list[Move]:
    """Raises `TaskError` when it finds no way."""
    area = placer.area
    if not unmet(conditions, scene, area):
        return []
    facts = [c for c in conditions if isinstance(c, Fact)]
    options = [
        layouts(c, [other for other in conditions if other != c], scene, area)
        for c in conditions
        if isinstance(c, Pattern)
    ]
    named = {i for c in conditions for i in c.subjects}
    rng = random.Random(0)
    plans: list[tuple[int, int, list[Move]]] = []
    failure = _stuck(unmet(conditions, scene, area)[0], scene, area)
    tried = set()
    for attempt in range(_TRIES if all(options) else 0):
        chosen = [
            ways[
                attempt % len(ways)
                if len(options) == 1 or not attempt
                else rng.randrange(len(ways))
            ]
            for ways in options
        ]
        spelled = [*(fact for layout in chosen for fact in layout), *facts]
        order = list(dict.fromkeys(fact.subject for fact in spelled))
        if frozenset(spelled) in tried:
            rng.shuffle(order)
        if (key := (frozenset(spelled), *order)) in tried:
            continue
        tried |= {key, frozenset(spelled)}
        try:
            moves = _Builder(spelled, order, scene, placer).build()
        except TaskError as error:
            failure = error if attempt == 0 else failure
            continue
        if moves and not unmet(conditions, moves[-1].after, area):
            plans.append((len({m.moved.id for m in moves} - named), len(moves), moves))
        if len(plans) >= (_GOOD_ENOUGH if options else 1) and min(p[0] for p in plans) == 0:
            break
    if not plans:
        raise failure
    return min(plans, key=lambda entry: entry[:2])[2]


def single_move(fact: Fact, facts: list[Fact], scene: Scene, placer: Placer) -> Move | None:
    """The move that makes one fact true with nothing else moved, on the way to all of `facts`."""
    builder = _Builder(facts, list(dict.fromkeys(f.subject for f in facts)), scene, placer)
    return builder.single_move(fact)


def _stuck(condition: Condition, scene: Scene, area: Workspace) -> TaskError:
    wanted = captioner.describe(condition, scene, area)
    message = f"I find no way to get {wanted}. Make room, or ask for another place."
    return TaskError(ErrorCode.IMPOSSIBLE, message)


class _Builder:
    """Works through one set of facts in an imagined scene."""

    def __init__(self, facts: list[Fact], order: list[int], scene: Scene, placer: Placer) -> None:
        self.facts = {i: [f for f in facts if f.subject == i] for i in order}
        self.scene = scene
        self.placer = placer
        self.area = placer.area
        self.kept = {f.subject for f in facts if f.name == "keep"}
        self.moves: list[Move] = []
        for own in self.facts.values():
            bases = [f.anchors[0] for f in own if f.name == "on"]
            if bases and bases[0] in self.facts:
                # A tower stands where its base does, so that only the base needs placing.
                own[:] = [
                    f
                    for f in own
                    if f.name in ("on", "keep") or not self._shared(f, bases[0], facts)
                ]

    def build(self) -> list[Move]:
        while waiting := self._waiting():
            for i in self.kept.intersection(waiting):
                raise refusals.must_stay(self.scene[i], self.scene, self.area)
            if len(self.moves) > 3 * len(self.scene.objects):
                raise _stuck(self.facts[waiting[0]][0], self.scene, self.area)
            self._advance(waiting)
        return self.moves

    def single_move(self, fact: Fact) -> Move | None:
        item = self.scene[fact.subject]
        if not item.movable or self.scene.load(item) or not self._graspable(item):
            return None
        with suppress(TaskError):
            if fact.name == "table":
                self._set_aside(item)
            elif target := self.placer.place(item, [fact], self.scene, self.scene.objects):
                self._move(target, fact)
        return self.moves[0] if self.moves else None

    @staticmethod
    def _shared(fact: Fact, base: int, facts: list[Fact]) -> bool:
        return any(replace(fact, subject=base, raised=raised) in facts for raised in (False, True))

    def _waiting(self) -> list[int]:
        """The subjects that still have to move, those that stand on one included."""
        wrong = [i for i in self.facts if unmet(self.facts[i], self.scene, self.area)]
        carried = {o.id for i in wrong for o in self.scene.load(self.scene[i])}
        return [i for i in self.facts if i in wrong or i in carried]

    def _advance(self, waiting: list[int]) -> None:
        """Makes at least one move toward placing one of the waiting objects."""
        scene = self.scene
        loose = {o.id for i in waiting for o in (scene[i], *scene.load(scene[i]))}
        ready = [i for i in waiting if not loose & self._anchors(i)] or waiting
        free = [i for i in ready if not scene.load(scene[i]) and not loose & self._anchors(i)]
        for i in free:
            if self._graspable(scene[i]) and (target := self._place(i, list(scene))):
                return self._settle(target, waiting)
        item = scene[(free or ready)[0]]
        if load := scene.load(item):
            return self._set_aside(load[-1])
        if not self._graspable(item):
            return self._set_aside(self._neighbour_to_move(item))
        if any(i in loose and item in scene.load(scene[i]) for i in self._anchors(item.id)):
            return self._set_aside(item)
        return self._make_room(item, loose)

    def _settle(self, target: SceneObject, waiting: list[int]) -> None:
        """Makes a move, unless it would wall in an object that has yet to move."""
        hand, after = self.placer.hand, self.scene.with_objects(target)
        for other in (self.scene[i] for i in waiting if i != target.id):
            walled_in = hand.fits(other) and not has_room(hand, other, after.objects, _GRASP_ROOM)
            # If the tower is too high already, it must come down before it grows.
            by_tower = after.support(target) and other.gap(target) < hand.palm_length
            if walled_in and (by_tower or self._graspable(other)) and not self.scene.load(other):
                return self._set_aside(other, _halo(target, hand.palm_length))
        return self._move(target, self._reason(target.id))

    def _make_room(self, item: SceneObject, loose: set[int]) -> None:
        """Takes the place of objects that must move anyway; failing that, of bystanders."""
        scene, anchors = self.scene, self._anchors(item.id)
        bases = [scene[f.anchors[0]] for f in self.facts[item.id] if f.name == "on"]
        covers = {o.id for base in bases for o in scene.load(base) if not self._is_settled(o)}
        needed = {*self.facts, *(a for i in self.facts for a in self._anchors(i))} - loose
        needed |= {
            o.id for o in scene if self._stays(o) or any(x.id in needed for x in scene.load(o))
        }
        bystanders = [o for o in scene if o.id not in needed | loose | covers]
        bystanders.sort(key=lambda o: len(scene.load(o)))
        yielding = (loose | covers) - anchors - self.kept
        ways = [
            set(),
            *({o.id, *(x.id for x in scene.load(o))} for o in bystanders),
            {o.id for o in bystanders},
        ]
        for extra in ways:
            if target := self._place(item.id, [o for o in scene if o.id not in yielding | extra]):
                break
        else:
            cause = refusals.no_place(self._reason(item.id), scene, self.placer)
            raise cause or _stuck(self.facts[item.id][0], scene, self.area)
        xy = np.array(target.xy)
        standing = [o for o in scene if o.id not in yielding | extra | {item.id}]
        for other in sorted(
            (o for o in scene if o.id in (yielding | extra) - {item.id}), key=lambda o: o.bottom
        ):
            over = other.id in covers or (scene.support(other) or other) not in [*standing, other]
            if over or self.placer.room(item, target, xy, [*standing, other]) < ROOM:
                continue
            standing.append(other)
        blockers = [o for o in scene if o not in standing and o.id != item.id]
        for blocker in sorted(blockers, key=lambda o: -o.bottom):
            self._set_aside(blocker, target)
        self._move(target, self._reason(item.id))

    def _set_aside(
        self, item: SceneObject, reserved: SceneObject | None = None, depth: int = 0
    ) -> None:
        """Moves an object to the nearest place where it is in nobody's way."""
        if item.id in self.kept:
            raise refusals.must_stay(item, self.scene, self.area)
        while not self._graspable(item):
            # If no neighbour's going frees it, the same ones would be moved about for ever.
            if (depth := depth + 1) > len(self.scene.objects):
                raise refusals.walled_in(item, self.scene, self.area)
            self._set_aside(self._neighbour_to_move(item), reserved, depth)
        # Room for the fingers is kept round every object and place that is still needed.
        wanted = [
            self.scene[i].placed(*f.point, 0)
            for i, own in self.facts.items()
            for f in own
            if f.name == "spot"
        ]
        needed = {i for subject in self._waiting() for i in (subject, *self._anchors(subject))}
        wanted += [o for o in self.scene if o.id in needed and o.movable]
        reason = Fact("table", item.id, word="aside")
        for margin, places in ((0.06, wanted), (0.04, []), (0.0, [])):
            halos = [_halo(o, margin) for o in [item, *places, *filter(None, [reserved])]]
            if target := self.placer.place(item, [reason], self.scene, [*self.scene, *halos]):
                return self._move(target, reason)
        raise _stuck(reason, self.scene, self.area)

    def _neighbour_to_move(self, item: SceneObject) -> SceneObject:
        """The object whose going best frees `item` for the hand."""
        tops = [
            o for o in self.scene.without(item.id) if not (self._stays(o) or self.scene.load(o))
        ]
        near = [
            o for o in tops if o.gap(item) < self.placer.hand.palm_length and o.id not in self.kept
        ]

        def gain(other: SceneObject) -> tuple[bool, bool, bool, float]:
            rest = self.scene.without(other.id).objects
            return (
                self._graspable(other),
                has_room(self.placer.hand, item, rest, _GRASP_ROOM),
                other.id in self.facts,
                -other.gap(item),
            )

        if not near:
            raise refusals.walled_in(item, self.scene, self.area)
        return max(near, key=gain)

    def _stays(self, item: SceneObject) -> bool:
        """Nobody wants a tray or a book shoved aside unasked."""
        unasked = item.id not in self.facts
        return not item.movable or (unasked and bool(item.form) and not self.placer.hand.fits(item))

    def _is_settled(self, item: SceneObject) -> bool:
        """Whether it has its place already on a top that it is to share."""
        shared = [f for f in self.facts.get(item.id, []) if f.name == "on" and f.word]
        return bool(shared) and not unmet(shared, self.scene, self.area)

    def _graspable(self, item: SceneObject) -> bool:
        hand = self.placer.hand
        return not hand.fits(item) or has_room(hand, item, self.scene.objects, _GRASP_ROOM)

    def _reason(self, subject: int) -> Fact:
        """The fact that best names a move."""
        return min(
            self.facts[subject], key=lambda fact: {"on": -1, "table": 1, "far": 1}.get(fact.name, 0)
        )

    def _anchors(self, subject: int) -> set[int]:
        return {anchor for fact in self.facts.get(subject, []) for anchor in fact.anchors}

    def _place(self, subject: int, obstacles: list[SceneObject]) -> SceneObject | None:
        return self.placer.place(self.scene[subject], self.facts[subject], self.scene, obstacles)

    def _move(self, target: SceneObject, reason: Fact) -> None:
        if target.id in self.kept:
            raise _stuck(reason, self.scene, self.area)
        if not self.area.within_reach(self.scene[target.id].xy):
            raise refusals.out_of_reach(self.scene[target.id], self.scene, self.area)
        self.moves.append(Move(self.scene, target, reason))
        self.scene = self.moves[-1].after


def _halo(item: SceneObject, margin: float) -> SceneObject:
    """A stand-in obstacle on the table, wider than `item` by `margin`."""
    width = item.width + margin
    return SceneObject(-1, "cylinder", "", (*item.xy, CONTACT * 2), (width, width, CONTACT * 4))
