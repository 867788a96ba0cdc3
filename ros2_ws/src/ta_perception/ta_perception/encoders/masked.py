"""A vision transformer that sees each object alone, through its mask."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from ta_perception.encoders.base import Encoder, Observation, Sight, StateHead
from ta_perception.encoders.lens import SIZE, Lens
from ta_perception.encoders.vit import Backbone

_WINDOW = 56
"""A masked image is blank outside this many pixels around its object, so only these are encoded."""


class MaskedVitEncoder(Encoder):
    ground: Tensor

    def __init__(self, shape: Mapping[str, Any], lens: Lens) -> None:
        super().__init__()
        self.backbone = Backbone(shape, _WINDOW)
        self.register_buffer("ground", lens.ground.permute(1, 2, 0), persistent=False)
        self.head = StateHead(self.backbone.width)

    def look(self, observation: Observation) -> Sight:
        image, masks = observation.image, observation.masks
        assert image is not None and masks is not None
        pixels = torch.arange(SIZE, device=image.device)
        counts = masks.sum(3), masks.sum(2)
        row, column = ((n * pixels).sum(-1) // n.sum(-1).clamp(min=1) for n in counts)
        around = pixels[:_WINDOW] - _WINDOW // 2
        rows = (row[..., None, None] + around[:, None]).clamp(0, SIZE - 1)
        columns = (column[..., None, None] + around).clamp(0, SIZE - 1)
        batch, slot = (torch.arange(n, device=image.device) for n in row.shape)
        batch, slot = batch.view(-1, 1, 1, 1), slot.view(-1, 1, 1)
        windows = image[batch, :, rows, columns] * masks[batch, slot, rows, columns, None]
        features = self.backbone(windows.flatten(0, 1).permute(0, 3, 1, 2)).mean(1)
        vectors, state = self.head(features.unflatten(0, row.shape), self.ground[row, column])
        return Sight(vectors, vectors, state)
