"""Whether a phrase fits a thing.

The model's raw score says little: a vague phrase scores low on the right thing, and a related one
high on the wrong thing. So a phrase has to do better than it does on things in general, and to hold
its own against every other everyday noun.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp
from ta_core.routines import spoken
from ta_core.signals import Array

from ta_perception.naming.tints import WORDS
from ta_perception.naming.vocabulary import Vocabulary, normalized

_SHARPNESS = 115.0
"""From a dot product to a logit: about the model's own."""
_WEIGHTS = {"own": 1.44, "usual": -0.89, "kin": 0.77, "rivals": -0.99, "tint": 2.72, "size": 0.67}
_BIAS = -0.47
"""A logistic regression on 549 phrases, in 20 real frames and 10 simulated ones."""
_SURE = 1.4
"""Log odds. Moving a wrong thing is worse than a refusal, so even odds will not do."""
_RUNNER_UP = 2.0
"""How far behind the best, in log odds, a thing still fits."""
_SIZES = frozenset(("small", "little", "big", "large", "dark", "light"))
_SAME_THING, _SURENESS = 0.62, 25.0
"""The likeness at which a saved thing is recognised, and the log odds for each unit above it."""


@dataclass(frozen=True)
class Looks:
    """All that is kept of a glimpse."""

    vectors: NDArray[np.float32]
    """(2, width): in its surroundings, and alone."""
    tints: dict[str, float]
    pixels: int


@dataclass(frozen=True)
class Verdict:
    """On one phrase, for each of some things."""

    odds: Array
    """The log odds that the phrase means it."""
    plain: NDArray[np.bool_]
    """Whether it is plainly of that kind, as a soup can is a can, however good the others are."""

    def fitting(self) -> list[int]:
        """The best first. One must be sure; a rival need not be, to make the phrase ambiguous."""
        if self.odds.max() <= _SURE:
            return []
        fits = (self.odds > 0) & (self.plain | (self.odds > self.odds.max() - _RUNNER_UP))
        return [int(k) for k in np.argsort(-self.odds) if fits[k]]


def judge(phrase: str, vector: NDArray, things: Sequence[Looks], vocabulary: Vocabulary) -> Verdict:
    """`vector` is the phrase's."""
    pictures = _SHARPNESS * normalized(np.array([thing.vectors.sum(axis=0) for thing in things]))
    own, nouns = pictures @ vector, pictures @ vocabulary.vectors.T
    *leading, last = spoken(phrase).split()
    # In last place, "orange" is a fruit.
    colors = [WORDS[word] for word in leading if word in WORDS]
    bare = " ".join([*(word for word in leading if word not in {*WORDS, *_SIZES}), last])
    kinds = vocabulary.kinds_of(bare)
    kin = kinds | vocabulary.related_to(bare)
    shares = np.array([thing.tints[colors[0]] if colors else 1 for thing in things])
    pixels = np.array([thing.pixels for thing in things])
    evidence = {
        "own": own,
        "usual": _SHARPNESS * vocabulary.typical @ vector,
        "kin": logsumexp(np.column_stack([own, nouns[:, kin]]), axis=1) - own,
        "rivals": logsumexp(nouns[:, ~kin & ~vocabulary.implied_by(phrase)], axis=1),
        "tint": np.minimum(np.log((shares + 0.02) / 0.5), 0),
        # A fragment, blown up, can look like anything.
        "size": np.minimum(np.log(pixels / np.median(pixels)), 0),
    }
    odds = _BIAS + sum(_WEIGHTS[name] * values for name, values in evidence.items())
    return Verdict(np.asarray(odds, float), kinds[nouns.argmax(axis=1)] & (shares > 0.4))


def recognize(views: Sequence[Looks], things: Sequence[Looks], vocabulary: Vocabulary) -> Verdict:
    """Which things are the one that the views are of, seen again. Its twins are too."""
    known, seen = (
        normalized(np.array([looks.vectors[1] for looks in group]) - vocabulary.typical)
        for group in (views, things)
    )
    tints = views[0].tints
    recolored = np.array([max(abs(t.tints[name] - tints[name]) for name in tints) for t in things])
    likeness = (seen @ known.T).max(axis=1) - 0.4 * recolored
    return Verdict(_SURENESS * (likeness - _SAME_THING), np.zeros(len(things), bool))
