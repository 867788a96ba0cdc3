"""From a sentence to the two things that it names and the relation between them."""

import numpy as np
import torch
from ta_learning.sentences import PADDING, SentenceEncoder, Vocabulary
from ta_sim.clevr.objects import ATTRIBUTES, COLORS, SHAPES, Integers
from ta_sim.clevr.wording import all_words, say
from torch import Tensor, nn
from torch.nn import functional

VOCABULARY = Vocabulary(all_words())
READING = (3, ATTRIBUTES.shape[1])
"""Scores of each attribute for the thing named first and the one named last, then the relation."""
_GROUPS = [len(COLORS), len(SHAPES)]
_GAIN = 16.0
"""Lets what is learned of single words, which must grow large, keep pace with the other weights."""


class PointerReader(nn.Module):
    """Learns which words name a colour or a shape, and points at the first and the last of each.

    A GRU reads the sentence with those words faded out, and gives the relation and which way round
    it goes. A colour's word has one meaning in every role, which the systematic split asks for.
    """

    def __init__(self, size: int = 32) -> None:
        super().__init__()
        self.encoder = SentenceEncoder(len(VOCABULARY), size)
        self.relation = nn.Linear(size, READING[1])
        self.names = nn.Parameter(torch.zeros(len(VOCABULARY), len(_GROUPS)))
        self.attributes = nn.Parameter(0.1 / _GAIN * torch.randn(len(VOCABULARY), READING[1]))

    def forward(self, tokens: Tensor) -> Tensor:
        """(sentences, words) to (sentences, 3, 8)."""
        odds = (_GAIN * self.names[tokens] - 2).masked_fill(tokens[..., None] == PADDING, -30)
        named, passed = functional.logsigmoid(odds), functional.logsigmoid(-odds)
        before = passed.cumsum(1) - passed
        after = passed.sum(1, keepdim=True) - passed.cumsum(1)
        pointers = (named[:, None] + torch.stack([before, after], 1)).softmax(2)
        meanings = (_GAIN * self.attributes[tokens]).split(_GROUPS, -1)
        things = [pointers[..., i] @ group.softmax(-1) for i, group in enumerate(meanings)]
        rest = self.encoder(tokens, passed.sum(-1).exp().detach())
        relation = functional.normalize(self.relation(rest), dim=-1)
        return torch.cat([(torch.cat(things, -1) + 1e-6).log(), relation[:, None]], 1)


class Phrasebook:
    """Some wordings of each of a set of meanings, as tokens."""

    def __init__(self, wordings: dict[int, list[str]], vocabulary: Vocabulary) -> None:
        self.sentences = [sentence for group in wordings.values() for sentence in group]
        self.tokens = vocabulary.encode(self.sentences)
        self._count, self._first = np.zeros((2, max(wordings) + 1), np.int64)
        self._count[list(wordings)] = counts = [len(group) for group in wordings.values()]
        self._first[list(wordings)] = np.cumsum(counts) - counts

    @classmethod
    def written(cls, meanings: Integers, each: int, rng: np.random.Generator) -> "Phrasebook":
        wordings = {int(m): [say(m, rng) for _ in range(each)] for m in meanings}
        return cls(wordings, VOCABULARY)

    def draw(self, meanings: Integers, rng: np.random.Generator) -> Integers:
        """A row of `tokens` for each meaning."""
        return np.asarray(self._first[meanings] + rng.integers(self._count[meanings]))

    def read(self, reader: nn.Module, meanings: Integers, rng: np.random.Generator) -> Tensor:
        """The reader's output for each of `meanings`, from one sentence for each distinct one."""
        distinct, rows = np.unique(meanings, return_inverse=True)
        tokens = self.tokens[self.draw(distinct, rng)].to(next(reader.parameters()).device)
        readings: Tensor = reader(tokens)
        return readings[rows]

    def read_all(self, reader: nn.Module, rng: np.random.Generator) -> Tensor:
        """A table of readings, by meaning. Rows of meanings that the book lacks are arbitrary."""
        meanings = np.arange(len(self._count))
        return self.read(reader, np.where(self._count > 0, meanings, meanings[-1]), rng)
