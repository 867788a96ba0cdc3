"""Greedy decoding under the grammar, in a few forward passes instead of one for each token.

The model is trained to go on predicting the goal when blanks stand in for its tokens. So one pass
over blanks drafts the whole goal, and the next checks that draft token by token. Only checked
tokens are kept: the result is that of plain greedy decoding.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from ta_core.grammar import split_words

from ta_language_planner.codec import Branch, Codec, plain

if TYPE_CHECKING:
    from transformers import PreTrainedModel

BLANKS = 14


@dataclass(frozen=True)
class Step:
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
def decode(model: "PreTrainedModel", codec: Codec, task: str, literally: bool = False) -> Decoded:
    head = model.get_output_embeddings().weight
    names = frozenset(word for word in split_words(plain(task)) if word.isalpha())

    def follow(states: torch.Tensor, kept: list[Step]) -> Iterator[Step]:
        branches = kept[-1].branches if kept else [Branch()]
        for state in states:
            choices = codec.choices(branches, names)
            tokens = list(choices)
            best = (head[tokens].float() @ state.float()).log_softmax(0).max(0)
            token = tokens[int(best.indices)]
            branches = choices[token]
            yield Step(token, float(best.values), branches)
            if token == codec.end:
                return

    tokens = torch.tensor(codec.prompt(task, literally), device=model.device)
    prompt = model.get_input_embeddings()(tokens)
    kept, passes = draft_and_verify(
        model, codec, prompt, follow, BLANKS, 2 * (len(prompt) + BLANKS)
    )
    words = kept[-1].branches[0].words[:-1] if kept else ()
    return Decoded(words, sum(step.log_probability for step in kept), passes)


def draft_and_verify(
    model: "PreTrainedModel",
    codec: Codec,
    prompt: torch.Tensor,
    follow: Callable[[torch.Tensor, list[Step]], Iterator[Step]],
    blanks: int,
    longest: int,
) -> tuple[list[Step], int]:
    """What follows an embedded prompt (tokens, width), and how many passes that took.

    `follow` picks a token for each hidden state, given the steps kept so far. There are no steps
    if the text does not end.
    """
    body, embed = model.get_decoder(), model.get_input_embeddings()
    unread, cache, passes = prompt, None, 0
    kept: list[Step] = []
    draft: list[int] = []
    while len(kept) < longest:
        ahead = draft[:-1] if draft[-1:] == [codec.end] else draft + [codec.blank] * blanks
        ahead = ahead[: longest - len(kept)]
        drafted = embed(torch.tensor(ahead, dtype=torch.long, device=model.device))
        inputs = torch.cat([unread, drafted])[None]
        output = body(inputs_embeds=inputs, cache=cache, use_cache=True)
        states = output.last_hidden_state[0, len(unread) - 1 :]
        cache, passes = output.cache, passes + 1
        steps = list(follow(states, kept))
        agreed = 0
        while agreed < min(len(steps) - 1, len(ahead)) and steps[agreed].token == ahead[agreed]:
            agreed += 1
        kept += steps[: agreed + 1]
        if kept[-1].token == codec.end:
            return kept, passes
        if agreed < len(ahead):
            cache.crop(agreed - len(ahead))
        unread = embed(torch.tensor([kept[-1].token], device=model.device))
        draft = [step.token for step in steps[agreed + 1 :]][: 2 * blanks]
    return [], passes
