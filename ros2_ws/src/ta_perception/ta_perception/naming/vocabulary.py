"""Everyday nouns and their vectors: what else a thing might be, if it is not what was asked for."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from ta_core.routines import spoken

_FILLERS = frozenset(("a", "an", "the", "of", "with", "and"))


def stems(phrase: str) -> frozenset[str]:
    """Its words in a form in which "boxes" and "box" are one."""
    words = (word for word in spoken(phrase).split() if word not in _FILLERS)
    return frozenset(word.removesuffix("s").removesuffix("e") for word in words)


def normalized(vectors: NDArray) -> NDArray[np.float32]:
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


class Vocabulary:
    def __init__(self, nouns: Sequence[str], vectors: NDArray, typical: NDArray) -> None:
        """`typical` is the mean vector of many pictures of things."""
        self.typical = typical
        self.nouns, self.vectors = list(nouns), normalized(vectors)
        self._stems = [stems(noun) for noun in nouns]
        counts = Counter(stem for noun in self._stems for stem in noun)
        self._rare = {stem for stem, count in counts.items() if count <= 2}

    def kinds_of(self, phrase: str) -> NDArray[np.bool_]:
        """The nouns that say all that the phrase does: "soup can" is a kind of "can"."""
        words = stems(phrase)
        return np.array([bool(words) and words <= noun for noun in self._stems])

    def related_to(self, phrase: str) -> NDArray[np.bool_]:
        """The nouns that share a rare word with it, as "soup can" does with "tomato soup"."""
        words = stems(phrase) & self._rare
        return np.array([bool(words & noun) for noun in self._stems])

    def implied_by(self, phrase: str) -> NDArray[np.bool_]:
        """The nouns that say no more than the phrase does: "chipped mug" implies "mug"."""
        words = stems(phrase)
        return np.array([noun <= words for noun in self._stems])
