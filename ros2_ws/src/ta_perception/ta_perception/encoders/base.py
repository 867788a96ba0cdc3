"""The interface that all encoders share. Rows of objects are padded to `SLOTS`."""

from typing import NamedTuple

import torch
from ta_core.tokens import COLOR_WORDS, POSE, STATE
from torch import Tensor, nn

from ta_perception.encoders.geometry import Geometry, mlp


class Observation(NamedTuple):
    state: Tensor
    """(batch, SLOTS, STATE), from the tracker. Only the state encoder describes objects by it."""
    present: Tensor
    """(batch, SLOTS): which rows hold an object."""
    image: Tensor | None = None
    """(batch, 3, SIZE, SIZE), RGB from 0 to 1."""
    masks: Tensor | None = None
    """(batch, SLOTS, SIZE, SIZE)."""


class Sight(NamedTuple):
    vectors: Tensor
    """(batch, tokens, width)."""
    objects: Tensor
    """(batch, SLOTS, OBJECT_WIDTH): the same as `vectors`, if the encoder is `per_object`."""
    state: Tensor
    """(batch, SLOTS, STATE), as estimated."""
    loss: Tensor | float = 0.0
    """The encoder's own objective, while it trains."""


class Encoding(NamedTuple):
    """A batch of `ta_core.tokens.Tokens`."""

    vectors: Tensor
    properties: Tensor
    relations: Tensor


OBJECT_WIDTH = 64


class Encoder(nn.Module):
    per_object = True
    """Whether each vector stands for one object, so that a sentence can refer to it."""
    sees = True
    """Whether it needs the image."""
    width = OBJECT_WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.geometry = Geometry(OBJECT_WIDTH)

    def look(self, observation: Observation) -> Sight:
        raise NotImplementedError

    def forward(self, observation: Observation) -> Encoding:
        sight, present = self.look(observation), observation.present
        properties, relations = self.geometry(sight.state, sight.objects, present)
        properties = torch.cat([sight.state[..., POSE:], properties.sigmoid()], -1)
        pairs = present[:, :, None] & present[:, None]
        return Encoding(sight.vectors.float(), properties, relations.sigmoid() * pairs[..., None])


class StateHead(nn.Module):
    """Reads an object's state off its features, given the point of the table where it shows."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.net = mlp(width + 2, 256, STATE + OBJECT_WIDTH)

    def forward(self, features: Tensor, ground: Tensor) -> tuple[Tensor, Tensor]:
        """(..., OBJECT_WIDTH) and (..., STATE), from (..., width) and (..., 2)."""
        out = self.net(torch.cat([features.float(), ground * 5], -1))
        vector, pose, color, shape = out.tensor_split(
            [OBJECT_WIDTH, OBJECT_WIDTH + POSE, OBJECT_WIDTH + POSE + len(COLOR_WORDS)], -1
        )
        pose = 0.02 * pose + nn.functional.pad(ground, (0, POSE - 2), value=0.04)
        state = torch.cat([pose, color.softmax(-1), shape.softmax(-1)], -1)
        return nn.functional.layer_norm(vector, (OBJECT_WIDTH,)), state


def state_error(estimate: Tensor, truth: Tensor) -> Tensor:
    """(...), from (..., STATE). Yaw is left out: nothing is asked about it."""
    metres = (estimate - truth)[..., : POSE - 1].abs().sum(-1)
    return 20 * metres - (truth[..., POSE:] * (estimate[..., POSE:] + 1e-6).log()).sum(-1)
