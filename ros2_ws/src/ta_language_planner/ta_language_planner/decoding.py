"""Greedy decoding under the grammar, in a few forward passes instead of one for each token.

The model is trained to go on predicting the goal when blanks stand in for its tokens. So one pass
over blanks drafts the whole goal, and the next checks that draft token by token. Only checked
tokens are kept: the result is that of plain greedy decoding.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from ta_core.grammar import split_words

from ta_language_planner.codec import Branch, Codec, plain

if TYPE_CHECKING:
    from transformers import PreTrainedModel

BLANKS = 14
"""The most that training shows in a row."""
_FIRST_BLANKS, _MORE_BLANKS, _LONGEST_DRAFT = 10, 3, 10
"""Most goals fit in the first blanks. A draft goes wrong sooner the further it runs ahead."""
_LONGEST_GOAL = 96
"""Tokens, about ten statements. The model loses its way before that, and may go round for ever."""


@dataclass(frozen=True)
class _Step:
    token: int
    log_probability: float
    branches: list[Branch]


@dataclass(frozen=True)
class Decoded:
    words: tuple[str, ...]
    """Empty if the goal is too long."""
    log_probability: float
    passes: int


@torch.inference_mode()
def decode(model: "PreTrainedModel", codec: Codec, task: str, literally: bool = False) -> Decoded:
    body, head = model.get_decoder(), model.get_output_embeddings().weight
    names = frozenset(word for word in split_words(plain(task)) if word.isalpha())
    unread, ahead = codec.prompt(task, literally), [codec.blank] * _FIRST_BLANKS
    kept: list[_Step] = []
    cache, passes = None, 0
    while len(kept) < _LONGEST_GOAL:
        tokens = torch.tensor([unread + ahead], device=model.device)
        output = body(input_ids=tokens, cache=cache, use_cache=True)
        cache, passes = output.cache, passes + 1
        states = output.last_hidden_state[0, len(unread) - 1 :]
        steps = list(_follow(states, kept[-1].branches if kept else [Branch()], head, codec, names))
        agreed = 0
        while agreed < len(steps) - 1 and steps[agreed].token == ahead[agreed]:
            agreed += 1
        kept += steps[: agreed + 1]
        if kept[-1].token == codec.end:
            words = kept[-1].branches[0].words[:-1]
            return Decoded(words, sum(step.log_probability for step in kept), passes)
        if agreed < len(ahead):
            cache.crop(agreed - len(ahead))
        unread, draft = [kept[-1].token], [step.token for step in steps[agreed + 1 :]]
        ahead = draft[:-1] if codec.end in draft else draft + [codec.blank] * _MORE_BLANKS
        ahead = ahead[: _LONGEST_DRAFT + _MORE_BLANKS]
    return Decoded((), -math.inf, passes)


def _follow(
    states: torch.Tensor,
    branches: list[Branch],
    head: torch.Tensor,
    codec: Codec,
    names: frozenset[str],
) -> Iterator[_Step]:
    """The likeliest token that the grammar allows, for each of the `states` (tokens, width)."""
    for state in states:
        choices = codec.choices(branches, names)
        tokens = list(choices)
        best = (head[tokens].float() @ state.float()).log_softmax(0).max(0)
        token = tokens[int(best.indices)]
        branches = choices[token]
        yield _Step(token, float(best.values), branches)
        if token == codec.end:
            return
