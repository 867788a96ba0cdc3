"""The statement language: its vocabulary, and one parser that both reads goals and tells a
decoder which words may come next. `docs/tasks.md` gives the meaning of each word.
"""

import re
from collections.abc import Collection, Sequence

from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import COLORS, SHAPES
from ta_core.statements import UNITS, Argument, Call, Goal, Length, Selector, Term
from ta_core.workspace import CORNERS, SIDES

END = "<end>"
FREE_WORD = "<word>"
"""Stands for any word, inside the quotes of a free-text name."""

RELATIONS = {"left_of": "left", "right_of": "right", "front_of": "front", "behind": "back"}
EXTREMES = {"leftmost": "left", "rightmost": "right", "frontmost": "front", "backmost": "back"}

# A signature lists the kinds of the arguments; "?" marks those that may be left out.
STATEMENTS = {
    **dict.fromkeys(RELATIONS, "objects objects length?"),
    **dict.fromkeys(
        ("near", "far", "against", "on", "in", "between", "instead"), "objects objects"
    ),
    **dict.fromkeys(("toward", "away"), "objects place length?"),
    **dict.fromkeys(("table", "clear", "keep", "return", "swap"), "objects"),
    **dict.fromkeys(("group", "spread", "corners"), "objects"),
    "at": "objects region",
    "spot": "objects length length",
    "shift": "objects direction length?",
    "line": "objects course?",
    "tower": "objects order?",
    "sort": "objects attribute layout?",
}
REPLIES = {
    **dict.fromkeys(("undo", "again", "yes", "no"), ""),
    **dict.fromkeys(("same", "answer"), "objects"),
    "call": "objects name",
    "routine": "name",
    "refuse": "reason",
}
"""Goals that stand alone: turns of a conversation, names, routines and refusals."""
RANKS = {
    **dict.fromkeys((*EXTREMES, "largest", "smallest"), "count?"),
    **dict.fromkeys(("nearest", "farthest"), "place? count?"),
    **dict.fromkeys(("central", "top", "bottom", "growing", "shrinking"), ""),
    "number": "count",
}
"""Filters that compare candidates with each other, and so apply last."""
FILTERS = {
    **dict.fromkeys((*COLORS, *SHAPES, "thing", "it", "other", "stacked", "loose"), ""),
    **dict.fromkeys(("matching", "mismatched"), "objects?"),
    **dict.fromkeys((*RELATIONS, "near", "on", "under", "in", "between", "not"), "objects"),
    "at": "region",
    **RANKS,
}

_DIRECTIONS = (*SIDES, *CORNERS, "inner", "outer")
CHOICES = {
    "direction": _DIRECTIONS,
    "landmark": (*_DIRECTIONS, "middle"),
    "region": (*_DIRECTIONS, "middle", "corner", "edge"),
    "course": (*SIDES, "horizontal", "vertical"),
    "order": ("up", "down"),
    "attribute": ("color", "shape", "size"),
    "layout": ("corners", "bowls", "towers", "lines"),
    "reason": ("unrelated", "unsupported", "incomplete", "question", "negated"),
}

_DIGITS = tuple("0123456789")
_MAX_DIGITS = 7
"""On each side of the point. A float holds that many, so a goal prints as it was written."""
_MAX_DEPTH = 4
_WORD = re.compile(r"[^\W\d]+|\S")


class GrammarError(TaskError):
    def __init__(self, found: str, expected: Collection[str]) -> None:
        choices = " ".join(sorted(expected))
        super().__init__(ErrorCode.BAD_INPUT, f"Found {found!r} in place of one of: {choices}")


def split_words(text: str) -> list[str]:
    """Runs of letters; each digit and each mark is a word of its own."""
    return _WORD.findall(text)


def parse(text: str) -> Goal:
    return _Parser(split_words(text)).goal()


def next_words(words: Sequence[str]) -> frozenset[str]:
    """What may follow the start of a goal, `END` and `FREE_WORD` included."""
    parser = _Parser(words)
    try:
        parser.goal()
    except GrammarError:
        if parser.position < len(words):
            raise
    return frozenset(parser.expected)


class _Parser:
    """Recursive descent that remembers every word it would have taken at its position."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.position = 0
        self.depth = 0
        self.expected: set[str] = set()

    def goal(self) -> Goal:
        stages: list[tuple[Call, ...]]
        if reply := self.take(REPLIES):
            stages = [(self.call(reply, REPLIES),)]
        else:
            stages = [self.stage()]
            while self.take(["then"]):
                stages.append(self.stage())
        self.expected.add(END)
        if self.position < len(self.words):
            raise self.error()
        return Goal(tuple(stages))

    def stage(self) -> tuple[Call, ...]:
        statements = [self.call(self.need(STATEMENTS), STATEMENTS)]
        while self.take([";"]):
            statements.append(self.call(self.need(STATEMENTS), STATEMENTS))
        return tuple(statements)

    def call(self, name: str, signatures: dict[str, str]) -> Call:
        args: list[Argument] = []
        self.depth += 1
        for kind in signatures[name].split():
            opener = ["," if args else "("]
            if not (self.take(opener) if kind.endswith("?") else self.need(opener)):
                break
            args.append(self.argument(kind.rstrip("?")))
        if args:
            self.need([")"])
        self.depth -= 1
        return Call(name, tuple(args))

    def argument(self, kind: str) -> Argument:
        match kind:
            case "objects":
                return self.selector()
            case "place":
                return self.choice("landmark") or self.selector()
            case "name":
                self.need(['"'])
                return Selector((Term((self.quoted(),)),))
            case "count":
                return int(self.digits() or self.need(_DIGITS))
            case "length":
                amount = self.digits() or self.need(_DIGITS)
                if self.take(["."]):
                    amount += "." + (self.digits() or self.need(_DIGITS))
                return Length(float(amount), self.need(UNITS))
        return self.choice(kind) or self.need(())

    def choice(self, kind: str) -> str | None:
        options = [option.split() for option in CHOICES[kind]]
        first = self.take([option[0] for option in options])
        second = self.take([option[1] for option in options if option[0] == first and option[1:]])
        return f"{first} {second}" if second else first

    def selector(self) -> Selector:
        terms = [self.term()]
        while self.take(["+"]):
            terms.append(self.term())
        return Selector(tuple(terms))

    def term(self) -> Term:
        count = self.digits()
        quantity = int(count) if count else self.take(["all", "any"])
        filters = []
        while found := self.filter():
            filters.append(found)
        if not filters:
            raise self.error()
        return Term(tuple(filters), quantity)

    def filter(self) -> Call | None:
        if self.take(["#"]):
            return Call("#", (self.argument("count"),))
        if self.take(['"']):
            return self.quoted()
        shallow = self.depth < _MAX_DEPTH
        name = self.take(FILTERS if shallow else [n for n, kinds in FILTERS.items() if not kinds])
        return self.call(name, FILTERS) if name else None

    def quoted(self) -> Call:
        text = [self.free_word()]
        while not self.take(['"']):
            text.append(self.free_word())
        return Call('"', (" ".join(text),))

    def free_word(self) -> str:
        word = self.peek()
        return self.need([word] if word.isalpha() else [FREE_WORD])

    def digits(self) -> str:
        number = ""
        while len(number) < _MAX_DIGITS and (digit := self.take(_DIGITS)):
            number += digit
        return number

    def peek(self) -> str:
        return self.words[self.position] if self.position < len(self.words) else END

    def take(self, options: Collection[str]) -> str | None:
        word = self.peek()
        if word not in options:
            self.expected.update(options)
            return None
        self.position += 1
        self.expected = set()
        return word

    def need(self, options: Collection[str]) -> str:
        if word := self.take(options):
            return word
        raise self.error()

    def error(self) -> GrammarError:
        return GrammarError(self.peek(), self.expected)
