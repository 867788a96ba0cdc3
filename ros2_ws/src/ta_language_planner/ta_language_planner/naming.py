"""The user's own words for objects, such as "white mug". Perception says which tracks they fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from ta_core.scene import COLORS, SHAPES, Scene
from ta_core.selection import is_plainly
from ta_core.statements import Goal, Term

_REMEMBERED = 64
"""How many phrases are kept, to call objects by in later tasks."""


class Namer(Protocol):
    """A call that has no answer yet is made again. Both raise TaskError."""

    def find(self, phrases: Sequence[str]) -> Mapping[str, Sequence[int]] | None: ...

    def remember(self, object_id: int, name: str) -> bool:
        """Whether the name is saved by now."""


def has_everyday_things(scene: Scene) -> bool:
    return any(o.label not in SHAPES for o in scene)


class Names:
    def __init__(self, namer: Namer | None) -> None:
        self.asked = False
        """Whether this task has needed the namer."""
        self._namer = namer
        self._fits: dict[str, Sequence[int]] = {}
        self._checked: dict[str, frozenset[int]] = {}
        """The tracks among which each phrase was looked for, in this task."""

    def begin_task(self) -> None:
        self.asked, self._checked = False, {}
        self._fits = dict(list(self._fits.items())[-_REMEMBERED:])

    def look_up(self, goal: Goal, scene: Scene) -> bool:
        """Whether it is known by now which objects of `scene` the goal's phrases fit."""
        tracks = frozenset(o.id for o in scene)
        terms = [t for t in goal.terms() if self._checked.get(t.phrase) != tracks]
        for term in terms:
            self._fits.pop(term.phrase, None)
        phrases = list(dict.fromkeys(t.phrase for t in terms if _needs_a_look(t, scene)))
        if phrases and self._namer and tracks:
            self.asked = True
            if (found := self._namer.find(phrases)) is None:
                return False
            self._fits |= found
        self._checked |= {term.phrase: tracks for term in terms}
        return True

    def attached_to(self, scene: Scene) -> Scene:
        def names(i: int) -> tuple[str, ...]:
            return tuple(phrase for phrase, ids in reversed(self._fits.items()) if i in ids)

        return scene.with_objects(*(replace(o, names=n) for o in scene if (n := names(o.id))))


def _needs_a_look(term: Term, scene: Scene) -> bool:
    """A real bowl or ball need not be one of the plain shapes, so those words may need one too."""
    if any(look.args for look in term.looks):
        return True
    if all(look.name in COLORS for look in term.looks):
        return False
    return has_everyday_things(scene) and not any(is_plainly(o, term) for o in scene)
