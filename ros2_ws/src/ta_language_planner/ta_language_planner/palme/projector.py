"""The projectors ψ, from an encoder's tokens into the language model's word space."""

from collections.abc import Callable

import torch
from ta_core.tokens import COLOR_WORDS, LOOKS, PROPERTIES, RELATIONS, SHAPE_WORDS, SLOTS
from ta_learning.devices import send
from torch import Tensor, nn

from ta_language_planner.palme.sentence import LETTERS

PER_OBJECT = 6
_LENGTHS = (0.0, 0.005, 0.01, 0.015, 0.03, 0.04, 0.05, 0.06, 0.07, 0.1)
"""A distance is coded by which of these it exceeds, softly."""
_FACTS = len(LOOKS) + len(PROPERTIES)
_BENEATH, _ON, _IN = (RELATIONS.index(name) for name in ("beneath", "on", "in"))


def _linear(inputs: int, outputs: int, active: int) -> nn.Linear:
    """Starts at half the size of a word, when `active` of its inputs are one."""
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=0.06 / active**0.5)
    return layer


class Projector(nn.Module):
    """An affine map of each token, for encoders that find no objects."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.affine = nn.Linear(inputs, width)
        nn.init.normal_(self.affine.weight, std=0.1 / inputs**0.5)

    def scene(self, vectors: Tensor, properties: Tensor, relations: Tensor) -> Tensor:
        """(views, vectors, width)."""
        return self.affine(vectors)


class ObjectProjector(nn.Module):
    """Gives each object six vectors that read as a phrase: "cube red C beneath nothing table".

    Each is a soft mixture of the language model's own word embeddings, weighted by the encoder's
    beliefs, plus a learned map of all that the encoder says about the object. The model can then
    find and copy a name with the attention that it already has.
    """

    def __init__(self, inputs: int, width: int, embed: Callable[[list[str]], Tensor]) -> None:
        super().__init__()
        words = [*LOOKS, *LETTERS, "beneath", "nothing", "table"]
        self.words: Tensor
        self.register_buffer("words", embed(words).detach().float(), persistent=False)
        described = SLOTS + _FACTS + SLOTS * len(RELATIONS) + inputs
        self.tags = _linear(described, PER_OBJECT * width, 16)
        self.gist = nn.Sequential(_linear(described, 256, 1), nn.GELU(), _linear(256, width, 64))
        self.pairs = _linear(len(RELATIONS) + 2 * (2 * SLOTS + _FACTS), width, 6)
        self.lengths = _linear(len(_LENGTHS), width, 1)

    def scene(self, vectors: Tensor, properties: Tensor, relations: Tensor) -> Tensor:
        """(views, SLOTS * PER_OBJECT, width)."""
        colors, shapes, letters, (beneath, nothing, table) = self.words.split(
            [len(COLOR_WORDS), len(SHAPE_WORDS), SLOTS, 3]
        )

        def pointer(weights: Tensor, otherwise: Tensor) -> Tensor:
            total = weights.sum(-1, keepdim=True)
            return weights / total.clamp(min=1) @ letters + (1 - total).relu() * otherwise

        phrase = torch.broadcast_tensors(
            properties[..., len(COLOR_WORDS) : len(LOOKS)] @ shapes,
            properties[..., : len(COLOR_WORDS)] @ colors,
            letters,
            beneath,
            pointer(relations[..., _BENEATH], nothing),
            pointer(relations[..., _ON].maximum(relations[..., _IN] / 2), table),
        )
        # Half of all pairs are "further left", which would drown the relations that are rare.
        weights = send([0.3 if "further" in r else 1.0 for r in RELATIONS], vectors.device)
        names = torch.eye(SLOTS, device=vectors.device).expand(len(vectors), -1, -1)
        known = torch.cat([names, properties, (relations * weights).flatten(2), 0.1 * vectors], -1)
        learned = self.tags(known).unflatten(-1, (PER_OBJECT, -1))
        gist = nn.functional.pad(self.gist(known)[:, :, None], (0, 0, 3, PER_OBJECT - 4))
        return (torch.stack(phrase, 2) + learned + gist).flatten(1, 2)

    def pair(self, properties: Tensor, relations: Tensor, which: Tensor) -> Tensor:
        """(n, width), for n rows of a view and two slots."""
        view, first, second = which.T
        names = torch.eye(SLOTS, device=which.device).expand(len(properties), -1, -1)
        own = torch.cat([names, relations[..., _BENEATH], properties], -1)
        between = 2 * relations[view, first, second]
        return self.pairs(torch.cat([between, own[view, first], 0.5 * own[view, second]], -1))

    def length(self, metres: Tensor) -> Tensor:
        """(n, width)."""
        return self.lengths(((metres[:, None] - send(_LENGTHS, metres.device)) / 0.003).tanh())
