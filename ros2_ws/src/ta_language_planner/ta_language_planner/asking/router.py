"""A small GRU that tells which model a question is for.

A word that it has never read is most likely the name of some everyday thing, and it has learned to
take it so.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

import torch
from ta_learning.sentences import PADDING, SentenceEncoder, Vocabulary, words_of
from ta_learning.weights import open_weights, shipped
from torch import Tensor, nn

from ta_language_planner.asking.topics import Route, Topic

NAME = "router"
_SIZE = 64


class Router(nn.Module):
    def __init__(self, words: Iterable[str]) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(words)
        self.encoder = SentenceEncoder(len(self.vocabulary), _SIZE)
        self.head = nn.Linear(_SIZE, len(Topic))
        self.tagger = nn.Sequential(nn.Linear(_SIZE * 3 // 2, 32), nn.ReLU(), nn.Linear(32, 1))

    @classmethod
    def load(cls) -> "Router":
        with open_weights(shipped("ta_language_planner"), NAME, "router") as (tensors, config):
            router = cls(config["words"].split())
            router.load_state_dict(tensors)
        return router.eval()

    def forward(self, questions: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Logits of the topic (questions, 4), and that a word is in a premise (questions, n)."""
        tokens = self.vocabulary.encode(questions)
        states = self.encoder.states(tokens)
        last = states[torch.arange(len(tokens)), (tokens != PADDING).sum(-1) - 1]
        ahead = self.encoder.embedding(nn.functional.pad(tokens[:, 1:], (0, 1)))
        return self.head(last), self.tagger(torch.cat([states, ahead], -1))[..., 0]

    @torch.inference_mode()
    def route(self, question: str) -> Route:
        topics, tags = self([question])
        tagged = zip(words_of(question), (tags[0] > 0).tolist(), strict=False)
        runs = groupby(tagged, key=itemgetter(1))
        premises = [" ".join(word for word, _ in run) for inside, run in runs if inside]
        return Route(Topic(int(topics.argmax())), tuple(premises))
