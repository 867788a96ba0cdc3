"""Whether a phrase fits a thing.

The model's raw score says little: a vague phrase scores low on the right thing, and a related one
high on the wrong thing. So the phrase has to hold its own against every other everyday noun.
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
_PHRASE, _KINDS, _RIVALS, _TINT, _BIAS = 1.0, 0.7, -0.7, 1.5, 0.0
_FITS = 0.0
_RUNNER_UP = 2.5
_SIZES = frozenset(("small", "little", "big", "large", "dark", "light"))
_SAME_THING, _TWIN = 0.85, 0.02


@dataclass(frozen=True)
class Looks:
    """All that is kept of a glimpse."""

    vectors: NDArray[np.float32]
    """(2, width): in its surroundings, and alone."""
    tints: dict[str, float]


def odds(phrase: str, vector: NDArray, things: Sequence[Looks], vocabulary: Vocabulary) -> Array:
    """For each thing, the log odds that the phrase, which has that `vector`, means it."""
    pictures = _SHARPNESS * normalized(np.array([thing.vectors.sum(axis=0) for thing in things]))
    own, nouns = pictures @ vector, pictures @ vocabulary.vectors.T
    words = spoken(phrase).split()
    # In last place, "orange" is a fruit.
    colors = [WORDS[word] for word in words[:-1] if word in WORDS]
    bare = [word for word in words[:-1] if word not in WORDS and word not in _SIZES] + words[-1:]
    kinds = vocabulary.kinds_of(" ".join(bare))
    support = logsumexp(np.column_stack([own, nouns[:, kinds]]), axis=1) - own
    rivals = logsumexp(nouns[:, ~kinds & ~vocabulary.implied_by(phrase)], axis=1)
    shares = np.array([thing.tints[colors[0]] if colors else 1 for thing in things])
    tint = np.minimum(np.log((shares + 0.02) / 0.5), 0)
    return _PHRASE * own + _KINDS * support + _RIVALS * rivals + _TINT * tint + _BIAS


def fitting(scores: Array) -> list[int]:
    """Which of the log odds stand for a match, the best first."""
    least = max(_FITS, scores.max() - _RUNNER_UP)
    return [int(k) for k in np.argsort(-scores) if scores[k] >= least]


def recognized(saved: Looks, things: Sequence[Looks]) -> list[int]:
    """Which of the things is the saved one, seen again. Its twins are too."""
    scores = np.array([saved.vectors[1] @ thing.vectors[1] for thing in things])
    least = max(_SAME_THING, scores.max() - _TWIN)
    return [int(k) for k in np.argsort(-scores) if scores[k] >= least]
