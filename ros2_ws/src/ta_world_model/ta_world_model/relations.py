"""The abstract action: what one move means to each object, given how the objects bear on others."""

import numpy as np
import torch
from numpy.typing import NDArray
from ta_core.scene import CONTACT, Scene, SceneObject
from torch import Tensor, nn

from ta_world_model.hrssm.layers import mlp

PLACE, SOURCE, YAW, WIDTH, HEIGHT = slice(0, 3), slice(3, 6), 6, 7, 8
ROUND, BALL, MOVER, PUSHED, PRESENT = range(9, 14)
COLUMNS = 14
"""Of a packed move. `PLACE` is where an object is meant to end, and `SOURCE` where it began."""

_OWN, _PAIR, _HEADS = 15, 13, 4
_REACH = 0.2
"""Objects that end further apart than this, in metres, are not shown to each other."""


def pack(
    scene: Scene, placed: SceneObject, pushed: bool, scale: float = 1.0
) -> NDArray[np.float32]:
    """(movable objects, COLUMNS), in the scene's order. Bowls stay put and are left out."""
    rows = []
    for old in (o for o in scene if o.movable):
        new = placed if old.id == placed.id else old
        flags = new.is_round, new.label == "sphere", new is placed, pushed, True
        rows.append((*new.position, *old.position, new.yaw, new.width, new.extents[2], *flags))
    packed = np.array(rows, np.float32).reshape(-1, COLUMNS)
    packed[:, np.r_[PLACE, SOURCE, WIDTH, HEIGHT]] /= scale
    return packed


def turn(vectors: Tensor, yaw: Tensor) -> Tensor:
    """Rotates (..., 2 or 3) about the vertical."""
    x, y, cos, sin = vectors[..., 0], vectors[..., 1], yaw.cos(), yaw.sin()
    return torch.cat(
        [torch.stack([x * cos - y * sin, x * sin + y * cos], -1), vectors[..., 2:]], -1
    )


class Relations(nn.Module):
    """Two rounds of attention. Each object sees the others in its own frame, at its own scale."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(_OWN, width)
        self.rounds = nn.ModuleList(_Round(width) for _ in range(2))
        self.out = nn.Linear(width, outputs)

    def forward(self, moves: Tensor) -> Tensor:
        """From packed moves (batch, objects, COLUMNS) to (batch, objects, outputs)."""
        with torch.autocast(moves.device.type, enabled=False):  # Millimetres need all the bits.
            own, (pairs, weight) = _own_features(moves), _pair_features(moves)
        hidden = self.own(own)
        for layer in self.rounds:
            hidden = layer(hidden, pairs, weight)
        return self.out(hidden)


class _Round(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        edge = width // 2
        self.pair, self.ends = nn.Linear(_PAIR, edge), nn.Linear(width, 2 * edge, bias=False)
        self.attend = nn.Linear(edge, _HEADS)
        self.update = mlp(width + _HEADS * (edge + _PAIR), 2 * width, width)

    def forward(self, hidden: Tensor, pairs: Tensor, weight: Tensor) -> Tensor:
        receiver, sender = self.ends(hidden).chunk(2, -1)
        edges = nn.functional.relu(self.pair(pairs) + receiver[:, :, None] + sender[:, None])
        # Attention starts out in proportion to volume, so a head can find a centre of mass.
        shares = (4 * self.attend(edges).mT.float() + weight[:, :, None]).softmax(-1)
        heard = [shares.to(part.dtype) @ part for part in (edges, pairs)]
        return hidden + self.update(torch.cat([hidden, *(h.flatten(2) for h in heard)], -1))


def _carries(moves: Tensor, centres: Tensor) -> Tensor:
    """(batch, lower, upper): whether one bears the other, directly or not."""
    width, half, z = moves[..., WIDTH], moves[..., HEIGHT] / 2, centres[..., 2]
    apart = (centres[:, None, :, :2] - centres[:, :, None, :2]).norm(dim=-1)
    level = ((z - half)[:, None] - (z + half)[:, :, None]).abs() <= CONTACT
    bears = (level & (apart < (width[:, None] + width[:, :, None]) / 2)).float()
    for _ in range(3):
        bears = (bears + bears @ bears).clamp(max=1)
    return bears


def _own_features(moves: Tensor) -> Tensor:
    mover, place, yaw = moves[..., MOVER, None], moves[..., PLACE], moves[..., YAW]
    start, end = ((moves[..., part] * mover).sum(1, keepdim=True) for part in (SOURCE, PLACE))
    way, offset = (end - start)[..., :2], (place - start)[..., :2]
    along = (offset * way).sum(-1, keepdim=True) / way.square().sum(-1, keepdim=True).clamp(1e-8)
    aside = offset - along.clamp(0, 1) * way
    width = moves[..., WIDTH, None]
    room = aside.norm(dim=-1, keepdim=True) - (width + (width * mover).sum(1, keepdim=True)) / 2
    # What lies on the way matters only to a push.
    path = [room / 0.015, turn(aside, -yaw) / 0.05, turn(way * (1 - along).clamp(0, 1), -yaw) / 0.2]
    features = [
        moves[..., ROUND : PUSHED + 1],
        (width.clamp(0.01) / 0.04).log() * 2,
        ((place[..., 2:] - moves[..., HEIGHT, None] / 2) / 0.1).tanh(),
        _carries(moves, moves[..., SOURCE]) @ mover,
        _carries(moves, place) @ mover,
        _carries(moves, place).amax(1)[..., None],
        ((place - end).norm(dim=-1, keepdim=True) / 0.15).tanh(),
        torch.cat(path, -1).tanh() * moves[..., PUSHED, None],
    ]
    return torch.cat(features, -1)


def _pair_features(moves: Tensor) -> tuple[Tensor, Tensor]:
    """(batch, receiver, sender, features), and the log of each sender's weight."""
    place, size = moves[..., PLACE], moves[..., WIDTH].clamp(0.01)
    offset = turn(place[:, None] - place[:, :, None], -moves[..., YAW, None])
    flat, apart = offset[..., :2], offset[..., :2].norm(dim=-1)
    bears, itself = _carries(moves, place), torch.eye(moves.shape[1], device=moves.device)
    twist = 4 * (moves[:, None, :, YAW] - moves[:, :, None, YAW])
    volume = 3 * size.log() - 0.24 * moves[..., ROUND] - 0.41 * moves[..., BALL]
    scalars = [
        (offset[..., 2] / 0.1).tanh(),
        (apart / 0.1).tanh(),
        (volume[:, None] - volume[:, :, None]) / 2,
        bears,
        bears.mT,
        itself.expand_as(bears),
        twist.cos() * (1 - moves[:, None, :, ROUND]) * (1 - moves[:, :, None, ROUND]),
        moves[:, None, :, MOVER].expand_as(bears),
        (bears + bears.mT) * (offset[..., 2].abs() < (size[:, None] + size[:, :, None]) * 0.55),
    ]
    scaled = (2 * flat / size[:, :, None, None]).clamp(-5, 5) * (bears + bears.mT)[..., None]
    features = torch.cat([2 * scaled, (flat / 0.08).tanh(), torch.stack(scalars, -1)], -1)
    shown = (moves[:, None, :, PRESENT] > 0) & (apart < _REACH) | (itself > 0)
    return features, volume[:, None].where(shown, -1e4)
