"""Labelled sentences: endless noisy ones for training, and the fixed ones that are held out."""

import random
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from ta_core.grammar import RANKS, parse
from ta_core.scene import COLORS, SHAPES
from ta_core.statements import Argument, Call, Goal, Selector, Term
from ta_language_planner.reading import MAX_TASK_LENGTH

from ta_tools.language.phrasebook import Phrasebook, read_voice, voices

_LITERAL_SHARE = 0.45
_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
_WORD = re.compile(r"[a-z]{3,}")


@dataclass(frozen=True)
class Sentence:
    text: str
    goal: Goal
    voice: str = ""
    literally: bool = False
    """Whether it is said at a table that holds more than plain shapes."""


def held_out(split: str) -> list[Sentence]:
    """The split `dev` chooses and calibrates a model. `test` and `household` only score it."""
    phrases = [phrase for path in voices(split) for phrase in read_voice(path)]
    literally = split == "household"
    return [Sentence(p.words, canonical(parse(p.meaning)), p.voice, literally) for p in phrases]


@cache
def training_book(literally: bool) -> Phrasebook:
    return Phrasebook(voices("train"), voices("literal") if literally else ())


def generate(rng: random.Random) -> Iterator[Sentence]:
    while True:
        literally = rng.random() < _LITERAL_SHARE
        words, meaning = training_book(literally).draw("task", rng)
        goal = canonical(parse(meaning))
        if len(words) <= MAX_TASK_LENGTH and not _pronoun_is_captured(goal):
            yield Sentence(roughen(words, meaning, rng), goal, literally=literally)


def canonical(goal: Goal) -> Goal:
    """One spelling for goals that differ only in the order of filters, or by a needless `thing`."""
    return Goal(tuple(tuple(dict.fromkeys(map(_tidy, stage))) for stage in goal.stages))


def _tidy(call: Call) -> Call:
    return replace(call, args=tuple(map(_tidy_argument, call.args)))


def _tidy_argument(argument: Argument) -> Argument:
    if not isinstance(argument, Selector):
        return argument
    terms = []
    for term in argument.terms:
        filters = [_tidy(f) for f in term.filters if f.name != "thing"] or [Call("thing")]
        if len(texts := [str(f.args[0]) for f in filters if f.name == '"']) > 1:
            filters = [Call('"', (" ".join(texts),)), *(f for f in filters if f.name != '"')]
        terms.append(Term(tuple(sorted(filters, key=_place_in_term)), term.quantity))
    return Selector(tuple(terms))


def _place_in_term(call: Call) -> int:
    """As in English: "other leftmost red cube on(...)"."""
    if call.name in COLORS or call.name == '"':
        return 2
    if call.name in SHAPES:
        return 3
    if call.name in RANKS:
        return 4 if call.args and not isinstance(call.args[0], int) else 1
    return 4 if call.args else 0


def _pronoun_is_captured(goal: Goal) -> bool:
    """After a clause about something else, "it" would mean that, not the last task's object."""
    has_it = [bool(re.search(r"\bit\b", str(s))) for stage in goal.stages for s in stage]
    return any(has_it) and not has_it[0]


def roughen(words: str, meaning: str, rng: random.Random) -> str:
    """Typing as people do it. Names that the goal quotes stay as they are."""
    words = re.sub(r" ([,.;](?=\s|$)|'s\b)", r"\1", " ".join(words.split()))
    quoted = " ".join(meaning.split('"')[1::2]).split()
    if rng.random() < 0.15:
        rate = rng.choice([0.08, 0.08, 0.25])
        words = _WORD.sub(
            lambda m: m[0] if m[0] in quoted or rng.random() > rate else _typo(m[0], rng), words
        )
    if rng.random() < 0.05:
        words = re.sub(r"\bthe ", "", words)
    if rng.random() < 0.12:
        words = re.sub(r"[,.;:?!](?=\s|$)|'", "", words)
    if words[-1:].isalnum():
        words += rng.choices(["", ".", "!", "?", "...", "!!"], [50, 36, 6, 5, 1.5, 1.5])[0]
    return words


def _typo(word: str, rng: random.Random) -> str:
    i = rng.randrange(1, len(word))
    key = _KEYBOARD.index(word[i])
    neighbour = rng.choice(_KEYBOARD[max(key - 1, 0) : key + 2].replace(" ", ""))
    return rng.choice(
        [
            word[:i] + word[i + 1 :],
            word[:i] + neighbour + word[i:],
            word[:i] + neighbour + word[i + 1 :],
            word[: i - 1] + word[i] + word[i - 1] + word[i + 1 :],
            word[:i]
            + rng.choice("aeiou" if word[i] in "aeiou" else string.ascii_lowercase)
            + word[i + 1 :],
        ]
    )
