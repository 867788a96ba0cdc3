"""State estimation vectors, through an MLP."""

import torch
from ta_core.tokens import POSE, STATE
from torch import nn

from ta_perception.encoders.base import OBJECT_WIDTH, Encoder, Observation, Sight
from ta_perception.encoders.geometry import mlp


class StateEncoder(Encoder):
    sees = False

    def __init__(self) -> None:
        super().__init__()
        self.net = nn.Sequential(mlp(STATE - 1, 128, OBJECT_WIDTH), nn.LayerNorm(OBJECT_WIDTH))

    def look(self, observation: Observation) -> Sight:
        state = observation.state
        vectors = self.net(torch.cat([state[..., : POSE - 1] * 10, state[..., POSE:]], -1))
        return Sight(vectors, vectors, state)
