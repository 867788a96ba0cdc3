"""A small GRU that tells which model a question is for.

A word that it has never read is most likely the name of some everyday thing, and it has learned to
take it so.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from importlib.resources import files
from pathlib import Path

import torch
from ta_learning.sentences import SentenceEncoder, Vocabulary
from ta_learning.weights import load_weights
from torch import Tensor, nn

NAME = "router"
_SIZE = 64


class Topic(IntEnum):
    SHAPES = 0
    """What the embodied language model knows of coloured cubes, cylinders, spheres and bowls."""
    ABILITY = 1
    """Whether the arm can move those."""
    PICTURE = 2
    """Anything else that can be seen."""
    NEITHER = 3


class Router(nn.Module):
    def __init__(self, words: Iterable[str]) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(words)
        self.encoder = SentenceEncoder(len(self.vocabulary), _SIZE)
        self.head = nn.Linear(_SIZE, len(Topic))

    @classmethod
    def load(cls) -> "Router":
        tensors, config = load_weights(Path(str(files("ta_language_planner") / "weights")), NAME)
        router = cls(config["words"].split())
        router.load_state_dict(tensors)
        return router.eval()

    def forward(self, questions: Sequence[str]) -> Tensor:
        """(questions, topics): logits."""
        return self.head(self.encoder(self.vocabulary.encode(questions)))

    @torch.inference_mode()
    def topic(self, question: str) -> Topic:
        return Topic(int(self([question]).argmax()))
