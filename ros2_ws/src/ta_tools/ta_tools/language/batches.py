"""Training batches. Each is a function of the seed and its step, so a run resumes exactly."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from ta_language_planner.codec import Codec
from ta_language_planner.decoding import BLANKS
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from ta_tools.language.sentences import Sentence, generate

IGNORED = -100
_POOLED = 8
"""This many batches' worth of sentences are sorted by length together, to spare padding."""
_DRAFTED = 0.35
_OWN_SHARE = 0.3

Row = tuple[list[int], list[int]]
Encoder = Callable[[Sentence, random.Random], Row]
Batch = tuple[torch.Tensor, torch.Tensor]
"""Inputs and labels, each (sentences, tokens)."""


def causal_row(codec: Codec, sentence: Sentence, rng: random.Random) -> Row:
    """Inputs, and the next token at each. Some rows end in blanks, to teach drafting."""
    prompt, goal = codec.prompt(sentence.text, sentence.literally), codec.goal(str(sentence.goal))
    shown = goal[:-1]
    if rng.random() < _DRAFTED:
        known = rng.choice([0, 0, 0, rng.randrange(len(goal))])
        shown = goal[:known] + [codec.blank] * min(BLANKS, len(shown) - known)
    return prompt + shown, [IGNORED] * (len(prompt) - 1) + goal[: len(shown) + 1]


@dataclass(frozen=True)
class Batches:
    encode: Encoder
    size: int
    seed: int
    workers: int
    own: Sequence[Sentence] = ()
    """A user's sentences, which take the place of some of the generated ones."""

    def __call__(self, step: int) -> Iterator[Batch]:
        pools = DataLoader(
            _Pools(self),
            batch_size=None,
            sampler=itertools.count(step // _POOLED),
            num_workers=self.workers,
        )
        return itertools.islice(itertools.chain.from_iterable(pools), step % _POOLED, None)


class _Pools(torch.utils.data.Dataset[list[Batch]]):
    def __init__(self, batches: Batches) -> None:
        self._batches = batches

    def __getitem__(self, index: int) -> list[Batch]:
        rng, size = random.Random(f"{self._batches.seed} {index}"), self._batches.size
        sentences: Iterator[Sentence] = itertools.islice(generate(rng), size * _POOLED)
        if own := self._batches.own:
            sentences = (rng.choice(own) if rng.random() < _OWN_SHARE else s for s in sentences)
        rows = sorted(
            (self._batches.encode(s, rng) for s in sentences), key=lambda row: len(row[0])
        )
        # Equal shares of the tokens, so that the few long sentences do not make one huge batch.
        total = list(itertools.accumulate(len(row[0]) for row in rows))
        shares = itertools.groupby(
            zip(rows, total, strict=True), key=lambda pair: (pair[1] - 1) * _POOLED // total[-1]
        )
        groups = [[row for row, _ in share] for _, share in shares]
        rng.shuffle(groups)
        return [
            (_padded([r[0] for r in g], 0), _padded([r[1] for r in g], IGNORED)) for g in groups
        ]


def _padded(rows: list[list[int]], filler: int) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)
