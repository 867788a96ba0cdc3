"""Greedy decoding under the grammar, in a few forward passes instead of one for each token.

The model is trained to go on predicting the goal when blanks stand in for its tokens. So one pass
over blanks drafts the whole goal, and the next checks that draft token by token. Only checked
tokens are kept: the result is that of plain greedy decoding.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from ta_core.grammar import split_words

from ta_language_planner.codec import Branch, Codec, plain

if TYPE_CHECKING:
    from transformers import PreTrainedModel

BLANKS = 20


@dataclass(frozen=True)
class _Step:
    token: int
    log_probability: float
    branches: list[Branch]


@dataclass(frozen=True)
class Decoded:
    words: tuple[str, ...]
    """Empty if the goal ran past any sensible length."""
    log_probability: float
    passes: int


@torch.inference_mode()
def decode(model: "PreTrainedModel", codec: Codec, task: str) -> Decoded:
    body, head = model.get_decoder(), model.get_output_embeddings().weight
    names = frozenset(word for word in split_words(plain(task)) if word.isalpha())
    unread, cache, passes = codec.prompt(task), None, 0
    kept: list[_Step] = []
    draft: list[int] = []

    def follow(states: torch.Tensor, branches: list[Branch]) -> Iterator[_Step]:
        for state in states:
            choices = codec.choices(branches, names)
            tokens = list(choices)
            best = (head[tokens].float() @ state.float()).log_softmax(0).max(0)
            token = tokens[int(best.indices)]
            branches = choices[token]
            yield _Step(token, float(best.values), branches)
            if token == codec.end:
                return

    longest = 2 * (len(unread) + BLANKS)
    while len(kept) < longest:
        ahead = draft[:-1] if draft[-1:] == [codec.end] else draft + [codec.blank] * BLANKS
        ahead = ahead[: longest - len(kept)]
        inputs = torch.tensor([unread + ahead], device=model.device)
        output = body(input_ids=inputs, cache=cache, use_cache=True)
        states = output.last_hidden_state[0, len(unread) - 1 :]
        cache, passes = output.cache, passes + 1
        steps = list(follow(states, kept[-1].branches if kept else [Branch()]))
        agreed = 0
        while agreed < min(len(steps) - 1, len(ahead)) and steps[agreed].token == ahead[agreed]:
            agreed += 1
        kept += steps[: agreed + 1]
        if kept[-1].token == codec.end:
            return Decoded(
                kept[-1].branches[0].words[:-1], sum(s.log_probability for s in kept), passes
            )
        if agreed < len(ahead):
            cache.crop(agreed - len(ahead))
        unread, draft = [kept[-1].token], [step.token for step in steps[agreed + 1 :]]
    return Decoded((), 0.0, passes)
