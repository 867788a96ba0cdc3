"""The relational network: one small network, applied to every pair of things.

A thing is a row of features whose first two are its x and y, scaled to be of order one.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

_GEOMETRY = 6


def mlp(*sizes: int) -> nn.Sequential:
    """Linear layers with a ReLU between each two."""
    layers = [m for a, b in pairwise(sizes) for m in (nn.ReLU(inplace=True), nn.Linear(a, b))]
    return nn.Sequential(*layers[1:])


class Relations(nn.Module):
    """Features of each pair of one thing from `first` and one from `second`."""

    def __init__(self, first_size: int, second_size: int, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(first_size, width), nn.Linear(second_size, width)
        self.geometry, self.out = nn.Linear(_GEOMETRY, width), nn.Linear(width, width)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """(batch, m, first_size) and (batch, n, second_size) to (batch, m, n, width)."""
        offset = second[:, None, :, :2].float() - first[:, :, None, :2].float()
        gap = (offset.square().sum(-1, keepdim=True) + 1e-6).sqrt()
        geometry = torch.cat([offset, offset / gap, gap, (-2 * gap).exp()], -1)
        pairs = self.geometry(geometry) + self.first(first)[:, :, None]
        return torch.relu_(self.out(torch.relu_(pairs + self.second(second)[:, None])))


class RelationalQ(nn.Module):
    """Values of candidate actions, each related to every object in the light of the sentence.

    Any number of objects and of candidates, in any order. A candidate may be a place to put
    something, or an object to push with one of `outputs` directions.
    """

    def __init__(
        self, object_size: int, candidate_size: int, sentence_size: int, width: int, outputs: int
    ) -> None:
        super().__init__()
        self.relations = Relations(candidate_size + sentence_size, object_size, width)
        self.head = mlp(width + candidate_size + sentence_size, width, width, outputs)

    def forward(self, objects: Tensor, candidates: Tensor, sentence: Tensor) -> Tensor:
        """To (batch, candidates, outputs).

        `objects` is (batch, n, object_size), `candidates` (batch, m, candidate_size), and
        `sentence` (batch, sentence_size).
        """
        told = torch.cat([candidates, sentence[:, None].expand(-1, candidates.shape[1], -1)], -1)
        pairs = self.relations(told, objects)
        values: Tensor = self.head(torch.cat([pairs.sum(2), told.to(pairs.dtype)], -1))
        return values
