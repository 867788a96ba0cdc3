"""Questions with their topics, and the training of the router on them."""

import random
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path

import torch
from ta_language_planner.asking.router import NAME, Router, Topic
from ta_learning.sentences import words_of
from ta_learning.weights import save_weights
from torch.nn.functional import cross_entropy

from ta_tools.language.phrasebook import Phrasebook, voices
from ta_tools.language.sentences import roughen
from ta_tools.naming.nouns import everyday_nouns

_BATCH = 64
_SLOT = re.compile(r"@(kinds|kind|word|[abc])\b")
_RARE = 0.0005
"""Words in a smaller share of the questions, such as typos, are read as unknown."""


class Questions:
    def __init__(self, seed: int) -> None:
        own = [files("ta_tools.palme") / name for name in ("questions.txt", "unseen_questions.txt")]
        self._book = Phrasebook([*voices("train"), *own, files(__package__) / "topics.txt"])
        self._rng = random.Random(seed)
        plain = {"q_thing", "shape", "shapes", "bowlword"}
        taken = {w for s in plain for p in self._book.phrases[s] for w in words_of(p.words)}
        self._nouns = [noun for noun in everyday_nouns() if noun not in taken]

    def draw(self) -> tuple[str, Topic]:
        symbol = self._rng.choices(["q", "q_caption", "t_picture", "t_neither"], [12, 1, 4, 4])[0]
        if symbol.startswith("q"):
            return self.known(symbol)
        words = self._book.draw(symbol, self._rng)[0]
        topic = Topic.PICTURE if symbol == "t_picture" else Topic.NEITHER
        return self._filled(words, everyday=self._rng.random() < 0.5), topic

    def known(self, symbol: str) -> tuple[str, Topic]:
        """One of the embodied model's questions; half of the time, about an everyday thing."""
        meaning = "decline"
        while meaning == "decline":
            words, meaning = self._book.draw(symbol, self._rng)
        everyday = "@" in words and self._rng.random() < 0.45
        if meaning.startswith("can"):
            return self._filled(words, everyday), Topic.NEITHER if everyday else Topic.ABILITY
        return self._filled(words, everyday), Topic.PICTURE if everyday else Topic.SHAPES

    def _filled(self, words: str, everyday: bool) -> str:
        rng, slots = self._rng, [slot for slot in _SLOT.findall(words) if slot != "word"]
        chosen = rng.sample(slots, rng.randint(1, len(slots))) if everyday and slots else []
        filled = _SLOT.sub(lambda slot: self._mention(slot[1], slot[1] in chosen), words)
        return roughen(filled.lower(), "", rng)

    def _mention(self, slot: str, everyday: bool) -> str:
        rng, s = self._rng, "s" if slot == "kinds" else ""
        unknown = "".join(rng.choices("bcdfgklmnprstvz", k=8))
        if slot == "word":
            return unknown
        if everyday:
            noun = rng.choice([rng.choice(self._nouns) + s] * 3 + [unknown] * 2)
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
        return self._say("q_extreme").replace("@", noun) if rng.random() < 0.15 else f"the {noun}"

    def _say(self, symbol: str) -> str:
        return self._book.draw(symbol, self._rng)[0]


def train_router(out: Path, steps: int, seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    questions, rng = Questions(seed), random.Random(seed)
    examples = [questions.draw() for _ in range(steps * _BATCH // 2)]
    counts = Counter(word for text, _ in examples for word in words_of(text))
    router = Router(word for word, count in counts.items() if count > max(_RARE * len(examples), 1))
    optimizer = torch.optim.AdamW(router.parameters(), 1e-2, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, steps)
    for _ in range(steps):
        texts, topics = zip(*rng.sample(examples, min(_BATCH, len(examples))), strict=True)
        loss = cross_entropy(router(texts), torch.tensor(topics))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    config = {"seed": seed, "steps": steps, "words": " ".join(router.vocabulary.words)}
    save_weights(out, NAME, router.state_dict(), config)
    return {
        "right": _share_right(router, [questions.draw() for _ in range(1000)]),
        "unseen_right": _share_right(router, [questions.known("q_unseen") for _ in range(1000)]),
    }


def _share_right(router: Router, examples: list[tuple[str, Topic]]) -> float:
    texts, topics = zip(*examples, strict=True)
    return round(float((router(texts).argmax(-1) == torch.tensor(topics)).float().mean()), 3)
