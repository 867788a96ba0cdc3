"""Encoders and decoders for 32x32 images and for object tokens, made of matrix products alone."""

import torch
from ta_world_model.hrssm import Config, Latents
from ta_world_model.hrssm.layers import mlp
from torch import Tensor, nn

_PATCH, _GRID = 8, 4
_FEATURES = 48  # of one patch


class ImageEncoder(nn.Module):
    """(batch, time, 3, 32, 32) in 0 to 1, to one slot."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.patch = nn.Sequential(nn.Linear(3 * _PATCH**2, _FEATURES), nn.SiLU())
        self.where = nn.Linear(_GRID**2 * _FEATURES, config.embedding_size)
        self.what = nn.Linear(_FEATURES, config.embedding_size, bias=False)

    def forward(self, images: Tensor) -> Tensor:
        tiles = images.reshape(-1, 3, _GRID, _PATCH, _GRID, _PATCH).permute(0, 2, 4, 1, 3, 5)
        features = self.patch(tiles.reshape(*images.shape[:2], 1, _GRID**2, -1)) * 4
        return self.where(features.flatten(-2)) + self.what(features.mean(-2))


class PaletteDecoder(nn.Module):
    """z chooses a few colours, and s says where each goes.

    With no more colours than a frame shows, a new colour can come only with a boundary. The flat
    RSSM has no z, and chooses from s. The layout must not read z, which would then carry positions
    and fire between events. The palette is not squashed, since a sigmoid sticks at white.
    """

    def __init__(self, config: Config, colours: int) -> None:
        super().__init__()
        self.colours, self.hierarchical = colours, config.hierarchical
        self.palette = mlp(config.abstract_size or config.state_size, 64, 3 * colours)
        # Colours that start alike stay alike, so start from black and evenly spread hues.
        hues = torch.arange(colours) / (colours - 1) + torch.arange(3)[:, None] / 3
        start = (0.5 + 0.4 * torch.cos(2 * torch.pi * hues)) * (torch.arange(colours) > 0)
        self.register_buffer("start", start, persistent=False)
        self.layout = mlp(config.state_size, 256, _GRID**2 * _FEATURES)
        self.patch = nn.Sequential(nn.SiLU(), nn.Linear(_FEATURES, colours * _PATCH**2))

    def forward(self, latents: Latents) -> Tensor:
        """(..., 3, 32, 32), for latents with one slot."""
        features = self.layout(latents.state)
        tiles = 4 * self.patch(features.reshape(-1, _FEATURES))
        tiles = tiles.view(-1, _GRID, _GRID, self.colours, _PATCH, _PATCH)
        shares = tiles.permute(0, 3, 1, 4, 2, 5).reshape(len(tiles), self.colours, -1).softmax(1)
        palette = self.palette(latents.abstract if self.hierarchical else latents.state)
        images = (self.start + palette.view(-1, 3, self.colours) / 4) @ shares
        return images.view(*latents.state.shape[:-2], 3, _GRID * _PATCH, _GRID * _PATCH)


class TokenDecoder(nn.Module):
    """A ball's position and colour, both from s and z: which carries what is left to training."""

    def __init__(self, config: Config, size: int) -> None:
        super().__init__()
        self.network = mlp(config.abstract_size + config.state_size, 64, size)

    def forward(self, latents: Latents) -> Tensor:
        return self.network(torch.cat([latents.abstract, latents.state], -1))
