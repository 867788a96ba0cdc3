"""What a question can be about."""

from dataclasses import dataclass
from enum import IntEnum


class Topic(IntEnum):
    SHAPES = 0
    """What the embodied language model knows of coloured cubes, cylinders, spheres and bowls."""
    ABILITY = 1
    """Whether the arm can move those."""
    PICTURE = 2
    """Anything else that can be seen."""
    NEITHER = 3


@dataclass(frozen=True)
class Route:
    topic: Topic
    premises: tuple[str, ...]
    """The everyday things that it takes to be there: "teapot" in "what colour is the teapot?"."""
