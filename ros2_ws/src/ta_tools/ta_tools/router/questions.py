"""Generated questions, each with its topic and the things that it takes for granted."""

import random
import re
from pathlib import Path
from typing import NamedTuple

from ta_core.scene import COLORS
from ta_language_planner.asking.topics import Topic
from ta_learning.sentences import words_of

from ta_tools.language.sentences import roughen
from ta_tools.naming.nouns import everyday_nouns
from ta_tools.palme.tasks.questions import question_book

_ADJECTIVES = "white", "black", "grey", "brown", "wooden", "plastic", "metal", "small", "big"
_MIXTURE = {"q": 12, "q_caption": 1, "t_picture": 4, "t_neither": 3, "refusal": 2}
_SLOT = re.compile(r"@(kinds|kind|word|[abc])\b")


class Example(NamedTuple):
    text: str
    topic: Topic
    premise: list[bool]
    """For each word."""


class Questions:
    def __init__(self, seed: int, garbled: bool) -> None:
        self._book = question_book(Path(__file__).with_name("topics.txt"))
        self._rng, self._garbled = random.Random(seed), garbled
        plain = {"q_thing", "shape", "shapes", "bowlword"}
        taken = {w for s in plain for p in self._book.phrases[s] for w in words_of(p.words)}
        self._nouns = [noun for noun in everyday_nouns() if noun not in taken]
        self._table_words = {*taken, *COLORS, "objects", "things", "table", "see", "there"}

    def draw(self) -> Example:
        [symbol] = self._rng.choices(list(_MIXTURE), list(_MIXTURE.values()))
        if symbol.startswith("q"):
            return self.known(symbol)
        words = self._book.draw(symbol, self._rng)[0]
        # What is no task may still be a question about the table.
        if symbol == "refusal" and self._table_words.intersection(words_of(words)):
            return self.draw()
        topic = Topic.PICTURE if symbol == "t_picture" else Topic.NEITHER
        return self._example(words, topic, everyday=self._rng.random() < 0.65)

    def known(self, symbol: str) -> Example:
        """One of the embodied model's questions; half of the time, about an everyday thing."""
        meaning = "decline"
        while meaning == "decline":
            words, meaning = self._book.draw(symbol, self._rng)
        everyday = "@" in words and self._rng.random() < 0.45
        if self._garbled and self._rng.random() < 0.5:
            words = self._garble(words)
        if meaning.startswith("can"):
            return self._example(words, Topic.NEITHER if everyday else Topic.ABILITY, everyday)
        return self._example(words, Topic.PICTURE if everyday else Topic.SHAPES, everyday)

    def _garble(self, words: str) -> str:
        """An odd wording must not take a question from the embodied model: only a noun may."""
        rng, parts = self._rng, words.split()
        others = words_of(_SLOT.sub("", self._say(rng.choice(["q", "t_seen", "t_unseen"]))))
        for _ in range(rng.randint(1, 4)):
            k = rng.choice([0, len(parts), rng.randrange(len(parts)), rng.randrange(len(parts))])
            replaced = "@" not in "".join(parts[k : k + 1]) and rng.random() < 0.4
            parts[k : k + replaced] = [rng.choice([rng.choice(others or ["@word"]), "@word"])]
        return " ".join(parts)

    def _example(self, words: str, topic: Topic, everyday: bool) -> Example:
        rng, slots = self._rng, [slot for slot in _SLOT.findall(words) if slot != "word"]
        chosen = rng.sample(slots, rng.randint(1, len(slots))) if everyday and slots else []
        said = {slot: self._mention(slot, slot in chosen) for slot in (*slots, "word")}
        text = roughen(_SLOT.sub(lambda slot: said[slot[1]], words).lower(), "", rng)
        marked = f" {' '.join(words_of(text))} "
        for slot in sorted(set(chosen) - {"kind", "kinds"}):
            thing = " ".join(words_of(said[slot].removeprefix("the ")))
            marked = marked.replace(f" {thing} ", f" {thing.upper()} ")
        return Example(text, topic, [word.isupper() for word in marked.split()])

    def _mention(self, slot: str, everyday: bool) -> str:
        rng, s = self._rng, "s" if slot == "kinds" else ""
        unknown = "".join(rng.choices("bcdfgklmnprstvz", k=8))
        if slot == "word":
            return unknown
        if everyday:
            noun = rng.choice([rng.choice(self._nouns) + s] * 3 + [unknown] * 2)
            if rng.random() < 0.3:
                noun = f"{rng.choice([unknown, rng.choice(_ADJECTIVES)])} {noun}"
        elif rng.random() < 0.15:
            noun = "bowls" if s else self._say("bowlword")
        else:
            noun = self._say(rng.choice([f"shape{s}", f"shape{s}", f"q_thing{s}"]))
        if rng.random() < (0.3 if everyday else 0.7):
            noun = f"{self._say('color')} {noun}"
        elif not (everyday or slot.startswith("kind")) and rng.random() < 0.15:
            return self._say("color")
        if slot.startswith("kind"):
            return noun
        ranked = not everyday and rng.random() < 0.15
        return self._say("q_extreme").replace("@", noun) if ranked else f"the {noun}"

    def _say(self, symbol: str) -> str:
        return self._book.draw(symbol, self._rng)[0]
