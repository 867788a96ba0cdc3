"""Sentences as word indices, and the GRU that reads them."""

import re
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

PADDING, UNKNOWN = 0, 1


def words_of(sentence: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", sentence.lower())


class Vocabulary:
    """Save `words` beside the weights: `Vocabulary(words)` gives the same indices again."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self.words = sorted({word for sentence in sentences for word in words_of(sentence)})
        self._index = {word: i for i, word in enumerate(self.words, UNKNOWN + 1)}

    def __len__(self) -> int:
        return len(self.words) + UNKNOWN + 1

    def encode(self, sentences: Sequence[str]) -> Tensor:
        """(sentences, most words), padded at the end. A sentence with no word reads as unknown."""
        rows = [[self._index.get(w, UNKNOWN) for w in words_of(s)] or [UNKNOWN] for s in sentences]
        length = max(map(len, rows))
        return torch.tensor([row + [PADDING] * (length - len(row)) for row in rows])


class SentenceEncoder(nn.Module):
    """A GRU over word embeddings. Pass each distinct sentence once, and index the result."""

    def __init__(self, vocabulary_size: int, size: int = 64) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, size // 2, padding_idx=PADDING)
        self.gru = nn.GRU(size // 2, size, batch_first=True)

    def forward(self, tokens: Tensor, strength: Tensor | None = None) -> Tensor:
        """(sentences, words) to (sentences, size): the state after each one's last word.

        `strength` (sentences, words) scales each word's embedding.
        """
        last = (tokens != PADDING).sum(-1) - 1
        return self.states(tokens, strength)[torch.arange(len(tokens), device=tokens.device), last]

    def states(self, tokens: Tensor, strength: Tensor | None = None) -> Tensor:
        """(sentences, words, size): the state after each word."""
        words = self.embedding(tokens)
        with torch.autocast(tokens.device.type, enabled=False):  # Too small to gain from bf16.
            states: Tensor = self.gru(words if strength is None else words * strength[..., None])[0]
        return states
