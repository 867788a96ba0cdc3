"""Multimodal sentences: text in which special words stand for observations.

    <scene:0> task : #2 on #0 <pair:0:2:0> . step :

`<scene:V>` is all of view V, `<pair:V:I:J>` is how object I stands toward object J in it, and
`<length:M>` is a distance in metres. Any number of them may stand anywhere. `#I` is an entity
referral: the model reads and writes it as a letter, which `<scene:V>` ties to that object.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ta_core.grammar import split_words
from ta_core.scene import Scene
from ta_core.tokens import SLOTS, Tokens

from ta_language_planner.codec import plain

LETTERS = "BCDEFGHJKLMN"[:SLOTS]
"""One for each slot. A and I are left out, being words."""
SCENE = "<scene:0>"


@dataclass(frozen=True)
class Prompt:
    text: str
    """Words and marks, split by spaces."""
    views: tuple[Tokens, ...]
    longest: int = 36
    """How many tokens the model may write. This many do for a step or a short answer."""


@dataclass(frozen=True)
class Writing:
    text: str
    confidence: float
    """The probability of the least likely token."""


class Writer(Protocol):
    def write(self, prompt: Prompt) -> Writing: ...


def quoted(text: str) -> str:
    """A user's words. Each mark stands apart, so that none of them can form a special word."""
    return " ".join(split_words(plain(text)))


def pair(subject: int, other: int, view: int = 0) -> str:
    return f"<pair:{view}:{subject}:{other}>"


def length(metres: float) -> str:
    return f"<length:{metres:.4f}>"


@dataclass(frozen=True)
class Cast:
    """The objects that a sentence can refer to."""

    slots: Mapping[int, int]
    """By track id."""
    looks: Mapping[int, str]
    """"red cube", by track id: the only names there are if the encoder finds no objects."""
    views: Sequence[Sequence[int]]
    """The slots that each view fills."""

    @classmethod
    def of(cls, scenes: Sequence[Scene]) -> "Cast":
        looks = {o.id: f"{o.color} {o.label}" for scene in scenes for o in scene}
        slots = {track: slot for slot, track in enumerate(looks)}
        return cls(slots, looks, [[slots[o.id] for o in scene] for scene in scenes])

    def refer(self, text: str, by_letter: bool) -> str:
        """What the model wrote, with its names for objects turned into referrals."""
        looks = list(self.looks.values())
        for track, slot in self.slots.items():
            name = LETTERS[slot] if by_letter else self.looks[track]
            if by_letter or looks.count(name) == 1:
                text = re.sub(rf"(?<!\ba )(?<!\ban )\b{re.escape(name)}\b", f"#{track}", text)
        return text


@dataclass
class Sources:
    """What the positions of a batch of sentences are filled with, where it is not a word.

    Each list holds the position in the flattened batch, and which vector goes there.
    """

    scene: list[tuple[int, int, int]] = field(default_factory=list)
    """The view, and which of its vectors."""
    pair: list[tuple[int, int, int, int]] = field(default_factory=list)
    """The view, and two slots."""
    length: list[tuple[int, float]] = field(default_factory=list)
