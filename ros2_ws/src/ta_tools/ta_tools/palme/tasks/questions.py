"""Questions about a scene with their answers. Their wordings are in `questions.txt`.

An answer is a thought, which names the objects meant, then a colon and what the user is told.
Each item of a list is followed by "and" or ";", since the model finds out only by pointing whether
there is another.
"""

import random
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ta_core.scene import COLORS, SHAPES, Scene, SceneObject
from ta_core.tokens import REGIONS
from ta_core.workspace import SIDES, Workspace
from ta_language_planner.palme.answers import AMBIGUOUS, DECLINED, MISSING, question_text

from ta_tools.language.phrasebook import Phrasebook, voices
from ta_tools.language.sentences import roughen
from ta_tools.palme.labels import Labels, first_blocker
from ta_tools.palme.passages import Exchange, cued

_NUMBERS = "none one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_DISTINCT = 0.02
"""An object is called the leftmost only if it leads by this much, in metres."""


@cache
def question_book(*more: Path) -> Phrasebook:
    """The wordings of questions, with the training voices' words for things, and `more` files."""
    own = (files(__package__) / name for name in ("questions.txt", "unseen_questions.txt"))
    return Phrasebook([*voices("train"), *own, *more])


def _yes(truth: object) -> str:
    return "yes" if truth else "no"


def _listed(ids: list[int], otherwise: str = "nothing") -> str:
    return " ".join(f"#{i}" for i in ids) or otherwise


class Oracle:
    """The true answers about one scene. Each public method takes the objects asked about."""

    def __init__(self, scene: Scene, labels: Labels, area: Workspace) -> None:
        self._scene, self._labels, self._area = scene, labels, area

    def color(self, a: int) -> str:
        return f"#{a} : {self._scene[a].color}"

    def shape(self, a: int) -> str:
        return f"#{a} : a {self._scene[a].label}"

    def which(self, a: int) -> str:
        return f"#{a} : #{a}"

    def where(self, a: int) -> str:
        return f"#{a} : {self._place(a)}"

    def third(self, a: int) -> str:
        sides = [s for s in ("left", "right") if a in self._labels.having(f"{s} third")]
        return f"#{a} : {(*sides, 'center')[0]}"

    def above(self, a: int) -> str:
        found = self._labels.related(a, "holds") or self._labels.related(a, "under")
        return f"#{a} : {' '.join(f'#{i} and' for i in found) or 'nothing'}"

    def below(self, a: int) -> str:
        found = self._labels.related(a, "on") or self._labels.related(a, "in")
        return f"#{a} : {_listed(found[:1], otherwise='the table')}"

    def color_of(self, relation: str, a: int) -> str:
        """Of the object that `a` is "on" or "under"."""
        found = self._labels.related(a, relation)[:1]
        color = self._scene[found[0]].color if found else MISSING
        return f"#{a} {relation} {_listed(found)} : {color}"

    def holds(self, relation: str, a: int, b: int) -> str:
        return f"#{a} #{b} : {_yes(b in self._labels.related(a, relation))}"

    def at(self, region: str, a: int) -> str:
        return f"#{a} at {region} : {_yes(a in self._labels.having(f'at {region}'))}"

    def can(self, relation: str, a: int, b: int | None = None) -> str:
        item, anchor = self._scene[a], None if b is None else self._scene[b]
        named = [o for o in (item, anchor) if o]
        thought = _listed([o.id for o in named])
        if not item.movable:
            return f"{thought} : no , a bowl stays where it is"
        if anchor and a == b:
            return f"{thought} : no , that is the same object"
        if anchor and relation == "on" and anchor.label == "sphere":
            return f"{thought} : no , nothing stays on a sphere"
        if anchor and relation == "in" and not anchor.is_container:
            return f"{thought} : no , that is solid"
        handled = [o.id for o in (named if relation == "on" else [item]) if o.movable]
        top, more = first_blocker(handled, self._scene, self._labels)
        return f"{thought} , {more} : yes{'' if top is None else f' , after moving #{top}'}"

    def feasible(self, a: int, b: int, c: int) -> str:
        """Grasp `a`, put it on `b`, and grasp `c`, with nothing else moved."""
        covered = self._labels.having("covered")
        thought = ""
        for i in (a, b):
            thought += f"#{i} {'covered' if i in covered else 'free'} "
            if i in covered:
                return f"{thought}: no"
        if c == b:
            return f"{thought}#{c} same : no"
        if c not in covered:
            return f"{thought}#{c} free : yes"
        return f"{thought}#{c} covered by #{a} : {_yes(c in self._labels.related(a, 'on'))}"

    def describe(self) -> str:
        def clause(o: SceneObject) -> str:
            article = "an" if o.color[0] in "aeiou" else "a"
            return f"#{o.id} : {article} {o.color} {o.label} {self._place(o.id)} ;"

        return " ".join(map(clause, self._scene))

    def _place(self, a: int) -> str:
        for relation in ("on", "in"):
            if found := self._labels.related(a, relation):
                return f"{relation} #{found[0]}"
        order = ("back", "front", "left", "right")
        sides = [side for side in order if a in self._labels.having(f"{side} third")]
        return f"at the {' '.join(sides)}" if sides else "in the middle"


def leads(item: SceneObject, rivals: list[SceneObject], side: str, area: Workspace) -> bool:
    others = [o for o in rivals if o.id != item.id]
    axis = area.axis(side)
    return bool(others) and all(np.subtract(item.xy, o.xy) @ axis > _DISTINCT for o in others)


class Mention(NamedTuple):
    words: str
    cue: str
    """The same in the model's own words."""
    found: list[int]
    """All the objects that they fit."""


class Asker:
    """Draws questions about one scene."""

    def __init__(self, scene: Scene, labels: Labels, area: Workspace, rng: random.Random) -> None:
        self.scene, self.labels, self.area, self.rng = scene, labels, area, rng
        self.oracle, self.book = Oracle(scene, labels, area), question_book()

    def question(self, symbol: str = "q") -> Exchange:
        words, meaning = self.book.draw(symbol, self.rng)
        kind, _, argument = meaning.partition(" ")
        slots = sorted(set(re.findall(r"@[abc]", words)))
        if kind in ("count", "exists"):
            text, cue, found = self._kind(plural="@kinds" in words)
            told = _NUMBERS[len(found)] if kind == "count" else _yes(found)
            return self._worded(re.sub(r"@kinds?", text, words)), f"{cue} {_listed(found)} : {told}"
        mentions = [
            self._mention(self.scene[i], kind if slot == "@a" else "")
            for slot, i in zip(slots, self._subjects(kind, argument, len(slots)), strict=True)
        ]
        for slot, mention in zip(slots, mentions, strict=True):
            words = words.replace(slot, mention.words)
        if kind == "decline":
            return self._worded(words), f"? : {DECLINED}"
        cues, named = [mention.cue for mention in mentions], list[int]()
        if argument and cues[1:]:
            cues[1] = f"{argument} {cues[1]}"
        for mention in mentions:
            if len(mention.found) != 1:
                fault = f"{_listed(mention.found[:2])} : {AMBIGUOUS if mention.found else MISSING}"
                return self._worded(words), cued(
                    " ".join([*(f"#{i}" for i in named), fault]), cues[: len(named) + 1]
                )
            named += mention.found
        answer: Callable[..., str] = getattr(self.oracle, kind)
        told = answer(*filter(None, [argument]), *named)
        return self._worded(words), cued(told, cues)

    def _worded(self, words: str) -> str:
        return question_text(roughen(words.lower(), "", self.rng))

    def _subjects(self, kind: str, argument: str, count: int) -> list[int]:
        """About half of the time, objects for which the answer is not a plain no."""
        rng, ids = self.rng, [o.id for o in self.scene]
        apt: list[list[int]] = []
        if kind in ("holds", "color_of"):
            apt = self.labels.pairs(argument)
        elif kind in ("above", "below"):
            names = ("under", "holds") if kind == "above" else ("on", "in")
            apt = [pair for name in names for pair in self.labels.pairs(name)]
        elif kind == "at" and argument in REGIONS:
            apt = [[i] for i in self.labels.having(f"at {argument}")]
        elif kind == "can" and argument == "in":
            apt = [[i, o.id] for o in self.scene if o.is_container for i in ids]
        if apt and rng.random() < 0.65:
            chosen = rng.choice(apt)[:count]
            return chosen[::-1] if rng.random() < 0.15 else chosen
        return rng.sample(ids, count) if count <= len(ids) else rng.choices(ids, k=count)

    def _say(self, symbol: str, meaning: str) -> str:
        options = [p for p in self.book.phrases[symbol] if p.meaning == meaning]
        [phrase] = self.rng.choices(options, [p.weight for p in options])
        return self.book.expand(phrase, self.rng)[0]

    def _noun(self, color: str, shape: str, plural: bool = False) -> str:
        """An empty colour or shape is left unsaid."""
        s = "s" if plural else ""
        if not shape:
            noun = self.book.draw(f"q_thing{s}", self.rng)[0]
        elif shape == "bowl":
            noun = "bowls" if plural else self._say("bowlword", shape)
        else:
            noun = self._say(f"shape{s}", shape)
        return f"{self._say('color', color)} {noun}" if color else noun

    def _fitting(self, color: str, shape: str) -> list[SceneObject]:
        return [o for o in self.scene if color in ("", o.color) and shape in ("", o.label)]

    def _kind(self, plural: bool) -> Mention:
        rng = self.rng
        item = rng.choice(self.scene.objects)
        color, shape = item.color, item.label
        if rng.random() < 0.4:
            color, shape = rng.choice(list(COLORS)), rng.choice(SHAPES)
        color, shape = rng.choices(
            [(color, shape), (color, ""), ("", shape), ("", "")], [3, 3, 4, 1.5]
        )[0]
        found = [o.id for o in self._fitting(color, shape)]
        return Mention(self._noun(color, shape, plural), f"{shape} {color}".strip() or "all", found)

    def _mention(self, item: SceneObject, asked: str) -> Mention:
        rng, color, shape = self.rng, item.color, item.label
        forms = [(color, shape), (color, ""), ("", shape), ("", "")]
        weights: dict[str, list[float]]
        weights = {"color": [0.3, 0, 5, 4], "shape": [0.3, 5, 0, 3], "which": [1, 0, 4, 4]}
        for _ in range(3):
            color, shape = rng.choices(forms, weights.get(asked, [14, 3, 1.5, 0.7]))[0]
            if rng.random() < 0.025:
                color, shape = color and rng.choice(list(COLORS)), shape and rng.choice(SHAPES)
            fitting = self._fitting(color, shape)
            ranked = bool(shape or not color)
            sides = [
                s
                for s in SIDES
                if ranked and item in fitting and leads(item, fitting, s, self.area)
            ]
            if sides and rng.random() < 0.9:
                wording = self._say("q_extreme", side := rng.choice(sides))
                words = wording.replace("@", self._noun(color, shape))
                return Mention(words, f"{shape} {color} {side}", [item.id])
            if len(fitting) <= 1:
                break
        bare = color and not shape and rng.random() < 0.3
        words = self._say("color", color) if bare else f"the {self._noun(color, shape)}"
        return Mention(words, f"{shape} {color}", [o.id for o in fitting])
