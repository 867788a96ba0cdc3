"""An entry of the household catalogues, and the parts that several entries share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ta_sim.household.forms import Paint, lathe, rod
from ta_sim.meshes import Mesh

STEEL, WHITE, BLACK = "#c4c7cc", "#f6f5f0", "#1c1c1e"


@dataclass(frozen=True)
class Thing:
    make: Callable[[], Mesh]
    """In millimetres, the way up that it usually stands."""
    phrases: tuple[str, ...]
    """What a user might call it."""
    color: str
    mass: float
    """In kilograms."""
    takes: Literal["", "in", "on"] = ""
    """How it holds other things, if it is made to and is too wide for a hand."""

    @property
    def name(self) -> str:
        return self.make.__name__


def tin(radius: float, height: float, label: Paint) -> Mesh:
    """A steel can with a rolled rim, a grooved lid and a ring pull."""
    r, h = radius, height
    rim = lathe([(r, h - 3), (r + 0.5, h - 3), (r + 0.5, h + 1), (r - 2, h + 1), (r - 2, h)], STEEL)
    foot = lathe([(r + 0.5, 0), (r + 0.5, 3), (r, 3)], STEEL)
    lid = rod(r - 2, h - 1, h + 0.2, "#8e9298") + rod(r - 4.5, h, h + 0.4, STEEL)
    lid += rod(0.68 * r, h, h + 0.5, "#9da1a7") + rod(0.6 * r, h, h + 0.6, STEEL)
    return rod(r, 0, h, label) + (rim + foot + lid + ring_pull(h).moved(0.4 * r, 0, 0)).trim()


def ring_pull(height: float) -> Mesh:
    ring = rod(8, height, height + 0.9, "#e4e6ea") + rod(5, height, height + 1, "#63666b")
    return ring.scaled((1.3, 1, 1))
