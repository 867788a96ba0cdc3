"""A pretrained vision transformer, whose patches are the tokens."""

from collections.abc import Mapping
from typing import Any

import torch
from ta_core.tokens import COLOR_WORDS, LOOKS, POSE
from ta_learning.devices import mixed_precision
from ta_learning.pretrained import pretrained
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate, max_pool2d
from transformers import AutoModel, Dinov2Config, Dinov2Model

from ta_perception.encoders.base import Encoder, Observation, Sight, StateHead
from ta_perception.encoders.geometry import mlp
from ta_perception.encoders.lens import SIZE

LAYERS = 2
"""Colour and place are all there after the first few, and the rest would only cost time."""
_SHAPE = ("hidden_size", "num_attention_heads", "patch_size")


def pretrained_backbone(name: str) -> tuple[nn.Module, dict[str, Any]]:
    """The first layers of a DINOv2 model, and the settings that rebuild their shape."""
    model = pretrained(AutoModel, name, dtype=torch.float32)
    del model.encoder.layer[LAYERS:]
    return model, {key: getattr(model.config, key) for key in _SHAPE}


class Backbone(nn.Module):
    def __init__(self, shape: Mapping[str, Any], size: int = SIZE) -> None:
        super().__init__()
        self.model = Dinov2Model(Dinov2Config(**shape, num_hidden_layers=LAYERS, image_size=size))
        self.model.get_parameter("embeddings.mask_token").requires_grad_(False)
        self.width, self.patch = shape["hidden_size"], shape["patch_size"]
        self.side = size // self.patch

    def start_from(self, source: nn.Module) -> None:
        weights, key = source.state_dict(), "embeddings.position_embeddings"
        first, grid = weights[key][:, :1], weights[key][:, 1:].mT
        grid = grid.unflatten(-1, (round(grid.shape[-1] ** 0.5), -1))
        grid = interpolate(grid, (self.side, self.side), mode="bicubic").flatten(2).mT
        self.model.load_state_dict(weights | {key: torch.cat([first, grid], 1)})

    def forward(self, image: Tensor) -> Tensor:
        """(batch, patches, width), from (batch, size, size, 3)."""
        with mixed_precision(image.device):
            pixels = (image.permute(0, 3, 1, 2) - 0.45) / 0.225
            return self.model(pixels).last_hidden_state[:, 1:].float()


class Patches(nn.Module):
    """The backbone's tokens, each told where the highest point that it shows is."""

    def __init__(self, shape: Mapping[str, Any]) -> None:
        super().__init__()
        self.backbone = Backbone(shape)
        self.place = mlp(3, 64, self.backbone.width)
        self.norm = nn.LayerNorm(self.backbone.width)

    def forward(self, observation: Observation) -> tuple[Tensor, Tensor]:
        """Tokens (batch, patches, width), and those points (batch, patches, 3)."""
        assert observation.picture
        color, points, _ = observation.picture
        heights = points[..., 2].nan_to_num(-1.0)
        _, highest = max_pool2d(heights, self.backbone.patch, return_indices=True)
        peaks = points.flatten(1, 2).take_along_dim(highest.flatten(1)[..., None], 1).nan_to_num()
        return self.norm(self.backbone(color) + 8 * self.place(peaks * 10)), peaks


class Probe(nn.Module):
    """Finds each object among an image's tokens by its colour and shape.

    It is there only to teach those tokens geometry. The language model never reads it.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(len(LOOKS), width)
        self.attention = nn.MultiheadAttention(width, 2, batch_first=True)
        self.place, self.head = nn.Linear(width, 3), StateHead(width)

    def forward(self, tokens: Tensor, observation: Observation) -> Sight:
        query = len(COLOR_WORDS) * self.query(observation.state[..., POSE:])
        found = self.attention(query, tokens, tokens, need_weights=False)[0]
        return Sight(tokens, self.head(found, 0.05 * self.place(found)))


class VitEncoder(Encoder):
    """Patches are averaged in fours, to spare the language model's time."""

    per_object = False

    def __init__(self, shape: Mapping[str, Any]) -> None:
        super().__init__()
        self.patches = Patches(shape)
        self.probe = Probe(self.patches.backbone.width)

    def look(self, observation: Observation) -> Sight:
        return self.probe(self.reduce(self.patches(observation)[0]), observation)

    def reduce(self, patches: Tensor) -> Tensor:
        grid = patches.mT.unflatten(-1, (self.patches.backbone.side, -1))
        return avg_pool2d(grid, 2).flatten(2).mT
