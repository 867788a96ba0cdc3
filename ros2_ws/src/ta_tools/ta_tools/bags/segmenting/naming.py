"""Gives the things of a recording the user's words, since perception only knows their colours."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from string import ascii_lowercase

from ta_core import captioner
from ta_core.scene import SHAPES, Scene, SceneObject
from ta_core.workspace import Workspace
from ta_perception.naming.namer import Namer
from ta_perception.naming.saved import key, saved_names

from ta_tools.bags.messages import BagError
from ta_tools.bags.segmenting.changes import describe
from ta_tools.bags.segments import Segment, Survey


class Naming:
    """A thing goes by the first of `calls` that fits it, or else by a saved name."""

    def __init__(self, found: Survey, calls: Sequence[str] = ()) -> None:
        """Raises BagError or TaskError. The model is loaded only if there is something to match."""
        self._found, self._namer = found, Namer()
        self._names: dict[int, tuple[str, ...]] = {}
        self._glimpses = {i: each for i, each in found.glimpses.items() if i in found.arrangement}
        for phrase in map(key, calls):
            if not _is_words(phrase):
                raise BagError(f"--call {phrase!r}: use only letters and spaces")
            if not self._call(phrase):
                raise BagError(f"--call {phrase!r}: nothing on the table looks like that")
        for name in filter(_is_words, saved_names()):
            if any(map(is_nameless, self.arrangement)):
                self._call(name)

    @property
    def arrangement(self) -> Scene:
        return self._named(self._found.arrangement)

    def save_a_name(self, object_id: int) -> None:
        """One that nothing has, so that no other routine changes its meaning."""
        color, taken = self._found.arrangement[object_id].color, saved_names()
        if object_id not in self._glimpses:
            raise BagError(f"{self._found.bag} never shows the {color} thing with the arm clear")
        name = next(name for name in _names_for(color) if name not in taken)
        self._namer.remember(object_id, name, self._glimpses)
        if object_id not in self._call(name):
            raise BagError(f"cannot tell the {color} thing from the others. Name it with --call")
        print(f'Saved the name "{name}" for a thing that had none.', file=sys.stderr)

    def moves(self, area: Workspace) -> list[Segment]:
        """With their captions in these names."""
        moves = []
        for move in reversed(self._found.moves):
            if change := move.change:
                self._names[change.moved.id] = self._names.get(change.later_id, ())
                before, [moved] = self._named(change.before), self._named(Scene((change.moved,)))
                name = captioner.name(before[moved.id], before, area)
                move = replace(
                    move, caption=describe(moved, before, area, move.skill)[0], name=name
                )
            moves.append(move)
        return moves[::-1]

    def _call(self, phrase: str) -> tuple[int, ...]:
        fitting = self._namer.find([phrase], self._glimpses)[phrase]
        self._names |= {i: (*self._names.get(i, ()), phrase) for i in fitting}
        return fitting

    def _named(self, scene: Scene) -> Scene:
        return scene.with_objects(*(replace(o, names=self._names.get(o.id, ())) for o in scene))


def is_nameless(item: SceneObject) -> bool:
    return item.label not in SHAPES and not item.names


def _is_words(phrase: str) -> bool:
    """Whether a statement can quote it."""
    return phrase.replace(" ", "").isalpha()


def _names_for(color: str) -> Iterator[str]:
    for length in count(1):
        for letters in product(ascii_lowercase, repeat=length):
            yield f"{color} thing {''.join(letters)}"
