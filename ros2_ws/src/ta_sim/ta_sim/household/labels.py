"""Printed labels and skins. Places and sizes are shares of the label, from its top left corner."""

from typing import Self

import numpy as np
from PIL import Image, ImageDraw, ImageFont

_HEIGHT = 128


class Label:
    """Each method draws on the label and returns it."""

    def __init__(self, color: str, aspect: float = 1.0) -> None:
        """`aspect` is its width over its height."""
        self.image = Image.new("RGB", (round(_HEIGHT * aspect), _HEIGHT), color)

    def patch(self, left: float, top: float, right: float, bottom: float, color: str) -> Self:
        corners = (*self._at(left, top), *self._at(right, bottom))
        ImageDraw.Draw(self.image).rectangle(corners, color)
        return self

    def band(self, top: float, bottom: float, color: str) -> Self:
        return self.patch(0, top, 1, bottom, color)

    def disc(self, x: float, y: float, radius: float, color: str) -> Self:
        """`radius` is a share of the height."""
        ImageDraw.Draw(self.image).circle(self._at(x, y), radius * _HEIGHT, color)
        return self

    def line(self, points: list[tuple[float, float]], width: float, color: str) -> Self:
        pixels = [self._at(*point) for point in points]
        ImageDraw.Draw(self.image).line(pixels, color, max(round(width * _HEIGHT), 1), "curve")
        return self

    def text(self, words: str, y: float, size: float, color: str, x: float = 0.5) -> Self:
        font, bold = ImageFont.load_default(size * _HEIGHT), size * _HEIGHT / 30
        draw = ImageDraw.Draw(self.image)
        draw.text(self._at(x, y), words, color, font, "mm", stroke_width=bold, stroke_fill=color)
        return self

    def speckle(self, count: int, radius: float, color: str) -> Self:
        for x, y in np.random.default_rng(count).random((count, 2)):
            self.disc(x, y, radius, color)
        return self

    def fade(self, top: float, bottom: float, color: str) -> Self:
        """Blends into `color`, from not at all at the height `top` to wholly at `bottom`."""
        shares = np.clip((np.linspace(0, 1, _HEIGHT) - top) / (bottom - top), 0, 1)
        mask = Image.fromarray((255 * shares[:, None]).astype(np.uint8)).resize(self.image.size)
        self.image.paste(color, mask=mask)
        return self

    def tiled(self, across: int, down: int = 1) -> Self:
        self.image = Image.fromarray(np.tile(np.asarray(self.image), (down, across, 1)))
        return self

    def sideways(self) -> Self:
        """So that its words run along a rod, and not round it."""
        self.image = self.image.transpose(Image.Transpose.ROTATE_90)
        return self

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return x * self.image.width, y * self.image.height
