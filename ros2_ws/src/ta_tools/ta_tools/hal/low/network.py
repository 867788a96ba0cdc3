"""The low level's Q network. One pass over a scene serves every instruction about it.

The trunk fills a table with the value of each push for each subject, anchor and side. The sentence
attends to the objects that it names, and so reads its own row of that table.
"""

import torch
from ta_learning.relational import mlp
from ta_sim.clevr.objects import COUNT
from ta_sim.clevr.physics import DIRECTIONS, PUSHES
from torch import Tensor, nn

from ta_tools.hal.pairs import PairNetwork

_WAYS = len(DIRECTIONS)
CHANNELS = 4
_BYSTANDER_WIDTH = 32


def attend(reading: Tensor, objects: Tensor) -> Tensor:
    """Weights (batch, goals, n * n * channels) on the table, from readings (batch, goals, 3, 8).

    A batch of one stands for all, where every scene has the same objects and the same goals.
    """
    attributes = objects[: len(reading), None, :, 2:]
    with torch.autocast(objects.device.type, enabled=False):
        first, last = (reading[:, :, :2].float() @ attributes.mT).unbind(2)
        itself = 1e4 * torch.eye(COUNT, device=objects.device)
        pair = (first[..., None] + last[..., None, :] - itself).flatten(2).softmax(-1)
        both_ways = torch.stack([pair, pair.unflatten(2, (COUNT, COUNT)).mT.flatten(2)], -1)
        return (both_ways @ reading[:, :, 2].float().unflatten(-1, (2, CHANNELS))).flatten(2)


class LowNetwork(nn.Module):
    def __init__(self, reader: nn.Module, width: int, rounds: int) -> None:
        super().__init__()
        self.reader, self.trunk = reader, PairNetwork(width, rounds)
        self.named = mlp(width, width, (2 * _WAYS + 1) * CHANNELS)
        self.triples = nn.Linear(width, 3 * _BYSTANDER_WIDTH)
        self.bystander = nn.Parameter(0.05 * torch.randn(_BYSTANDER_WIDTH, CHANNELS, _WAYS))
        self.placing = nn.Buffer(_placing(), persistent=False)

    def forward(self, objects: Tensor, readings: Tensor) -> Tensor:
        """Logits (batch, goals, 40), for `readings` (batch or 1, goals, 3, 8) from `reader`."""
        weights, table = attend(readings, objects), self._table(objects)
        return weights.to(table.dtype).expand(len(table), -1, -1) @ table

    def _table(self, objects: Tensor) -> Tensor:
        """(batch, subject * anchor * channel, 40).

        Products with sparse matrices lay it out, since a CPU broadcasts short rows slowly.
        """
        pairs = self.trunk(objects)
        named = (self.named(pairs).flatten(1, 2).transpose(0, 1) @ self.placing).transpose(0, 1)
        both, to_subject, to_anchor = self.triples(pairs).chunk(3, -1)
        triples = torch.cat([both] * COUNT, -1).add_(to_subject.flatten(2)[:, :, None])
        triples = triples.add_(to_anchor.flatten(2)[:, None]).relu_().flatten(1, 2)
        each = torch.einsum("kl,hcd->khcld", torch.eye(COUNT).to(self.bystander), self.bystander)
        table = triples @ each.reshape(COUNT * _BYSTANDER_WIDTH, -1)
        return table.add_(named).view(len(objects), -1, PUSHES)


def _placing() -> Tensor:
    """Where each pair's values of pushing its subject, its anchor, or anything, go in the table."""
    same, ways = torch.eye(COUNT), torch.eye(_WAYS)
    subject = torch.einsum("ik,j,ed->ijekd", same, torch.ones(COUNT), ways)
    parts = torch.cat([subject, subject.transpose(0, 1), torch.ones_like(subject[:, :, :1])], 2)
    placing = torch.einsum("ijekd,bc->ijebckd", parts, torch.eye(CHANNELS))
    return placing.reshape(COUNT * COUNT, -1, CHANNELS * PUSHES)
