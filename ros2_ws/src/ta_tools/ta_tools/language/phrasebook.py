"""A synchronous grammar that writes a sentence and its goal together.

Each file under `phrases/` is one voice. A header names a symbol and a meaning, and each line
under it is one way to say that meaning:

    [do] on({one.a}, {one.b})
    (put|set) {one.a} on {one.b}
    {one.b} goes under {one.a}(, please|)

A slot expands to another symbol's words in a line, and to its meaning in the header. A suffix
tells two draws of one symbol apart. `[do *3]` makes the lines below three times as likely.
Under the meaning `=`, a line is a list of words, split by bars, that each mean themselves.
"""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable

_HEADER = re.compile(r"\[(\w+)(?: \*([\d.]+))?\](.*)")
_SLOT = re.compile(r"\{((\w+)(?:\.\w+)?)\}")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_REDRAWS = 5


@dataclass(frozen=True)
class Phrase:
    symbol: str
    words: str
    meaning: str
    weight: float
    voice: str
    line: int


def read_voice(path: Traversable) -> Iterator[Phrase]:
    header = None
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if found := _HEADER.fullmatch(text):
            header = found
        elif text.strip() and not text.startswith("#"):
            if header is None:
                raise ValueError(f"{path.name}:{number}: a phrase comes before any header")
            symbol, weight, meaning = header.groups()
            if unsaid := set(_SLOT.findall(meaning)) - set(_SLOT.findall(text)):
                raise ValueError(f"{path.name}:{number}: the phrase lacks {min(unsaid)[0]}")
            voice = path.name.removesuffix(".txt")
            literal = meaning.strip() == "="
            for words in text.split("|") if literal else [text.strip()]:
                meant = words if literal else meaning.strip()
                yield Phrase(symbol, words, meant, float(weight or 1), voice, number)


def voices(split: str) -> list[Traversable]:
    folder = files(__package__) / "phrases" / split
    return sorted((p for p in folder.iterdir() if p.name.endswith(".txt")), key=lambda p: p.name)


class Phrasebook:
    def __init__(self, paths: Iterable[Traversable], instead: Iterable[Traversable] = ()) -> None:
        """A symbol that the voices `instead` have is theirs alone."""
        self.phrases: dict[str, list[Phrase]] = defaultdict(list)
        for path in paths:
            for phrase in read_voice(path):
                self.phrases[phrase.symbol].append(phrase)
        if instead:
            self.phrases |= Phrasebook(instead).phrases
        self._weights = {
            symbol: list(itertools.accumulate(p.weight for p in phrases))
            for symbol, phrases in self.phrases.items()
        }

    def draw(self, symbol: str, rng: random.Random) -> tuple[str, str]:
        """Random words for a symbol, and their meaning."""
        [phrase] = rng.choices(self.phrases[symbol], cum_weights=self._weights[symbol])
        return self.expand(phrase, rng)

    def expand(self, phrase: Phrase, rng: random.Random) -> tuple[str, str]:
        words, replaced = phrase.words, 1
        while replaced:
            words, replaced = _CHOICE.subn(lambda m: rng.choice(m[1].split("|")), words)
        drawn: dict[str, tuple[str, str]] = {}
        for slot, symbol in dict.fromkeys(_SLOT.findall(phrase.words)):
            if symbol not in self._weights:
                raise ValueError(f"{phrase.voice}:{phrase.line}: no symbol is named {symbol}")
            # People seldom name the same thing in two roles.
            taken = {meaning for _, meaning in drawn.values() if meaning}
            for _ in range(_REDRAWS):
                drawn[slot] = self.draw(symbol, rng)
                if drawn[slot][1] not in taken:
                    break
        return (
            _SLOT.sub(lambda m: drawn[m[1]][0], words),
            _SLOT.sub(lambda m: drawn[m[1]][1], phrase.meaning),
        )
