"""An encoder that reads each object off the mean colour and place of its pixels."""

from collections.abc import Mapping
from typing import Any

import torch
from ta_perception.encoders.base import Encoder, Observation, Sight, StateHead


class MeanPixel(Encoder):
    def __init__(self, backbone: Mapping[str, Any]) -> None:
        super().__init__()
        self.head = StateHead(3)

    def look(self, observation: Observation) -> Sight:
        assert observation.picture
        color, points, rows = observation.picture
        slots = torch.arange(observation.present.shape[1], device=color.device)
        masks = (rows[:, None] == slots[:, None, None]) & points[:, None, ..., 0].isfinite()
        shares = masks / masks.sum((2, 3), keepdim=True).clamp(min=1)
        mean_color, mean_point = (
            torch.einsum("bohw,bhwc->boc", shares, image.nan_to_num()) for image in (color, points)
        )
        state = self.head(4 * mean_color - 2, mean_point)
        return Sight(state, state)
