"""The parts of a goal, as parsed. Printing one gives its text back.

on(leftmost red cube, blue cube); at(all cylinder, back left) then shift(it, left, 5 cm)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ta_core.scene import COLORS, SHAPES

UNITS = {"mm": 0.001, "cm": 0.01, "m": 1.0, "inch": 0.0254}
_NAMING = ("call", "routine")


@dataclass(frozen=True)
class Length:
    amount: float
    unit: str

    @property
    def metres(self) -> float:
        return self.amount * UNITS[self.unit]

    def __str__(self) -> str:
        return f"{np.format_float_positional(float(self.amount), trim='-')} {self.unit}"


@dataclass(frozen=True)
class Call:
    """A statement, or one filter of a selector: a name, and perhaps arguments.

    The filter named # holds a track id, and the one named " holds free text.
    """

    name: str
    args: tuple["Argument", ...] = ()

    @property
    def name_given(self) -> str:
        """The name in `call(red cube, "widget")` or `routine("dinner")`."""
        return str(self.args[-1]).strip('"')

    def terms(self) -> Iterator["Term"]:
        """Those of its arguments, and of their filters in turn."""
        objects = self.args[:-1] if self.name in _NAMING else self.args
        for selector in (a for a in objects if isinstance(a, Selector)):
            for term in selector.terms:
                yield term
                for inner in term.filters:
                    yield from inner.terms()

    def __str__(self) -> str:
        if self.name == "#":
            return f"#{self.args[0]}"
        if self.name == '"':
            return f'"{self.args[0]}"'
        return f"{self.name}({', '.join(map(str, self.args))})" if self.args else self.name


@dataclass(frozen=True)
class Term:
    """Objects that pass every filter. With no quantity, exactly one is meant."""

    filters: tuple[Call, ...]
    quantity: str | int | None = None
    """A count, "all" or "any"."""

    @property
    def looks(self) -> tuple[Call, ...]:
        """The filters that say what it looks like: colours, shapes and free text."""
        return tuple(f for f in self.filters if f.name in (*COLORS, *SHAPES, '"'))

    @property
    def phrase(self) -> str:
        """Those as words: "red coffee mug"."""
        return " ".join(str(f.args[0]) if f.args else f.name for f in self.looks)

    def __str__(self) -> str:
        return " ".join(str(part) for part in (self.quantity, *self.filters) if part is not None)


@dataclass(frozen=True)
class Selector:
    """The objects of several terms, in order."""

    terms: tuple[Term, ...]

    def __str__(self) -> str:
        return " + ".join(map(str, self.terms))


@dataclass(frozen=True)
class Goal:
    """Stages to reach one after another; each is a set of statements that hold together."""

    stages: tuple[tuple[Call, ...], ...]

    @property
    def first(self) -> Call:
        return self.stages[0][0]

    def terms(self) -> Iterator[Term]:
        return (term for stage in self.stages for call in stage for term in call.terms())

    def __str__(self) -> str:
        return " then ".join("; ".join(map(str, stage)) for stage in self.stages)


Argument: TypeAlias = Selector | Length | str | int


def referral(*object_ids: int) -> Selector:
    """A selector that names tracks by id."""
    return Selector(tuple(Term((Call("#", (i,)),)) for i in object_ids))
