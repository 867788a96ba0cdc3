"""What a sensor encoder makes of one observation, and the meaning of each of its numbers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ta_core.scene import COLORS, SHAPES, Scene
from ta_core.workspace import CORNERS, SIDES, Workspace

Floats = NDArray[np.float32]

SLOTS = 12
"""The most objects that an encoder takes."""
COLOR_WORDS = (*COLORS, "grey")
SHAPE_WORDS = (*SHAPES, "object")
LOOKS = (*COLOR_WORDS, *SHAPE_WORDS)
REGIONS = (*SIDES, *CORNERS, "middle")

POSE = 6
"""A state vector is x, y, z, width, height and yaw in the table frame, then `LOOKS`, one-hot."""
STATE = POSE + len(LOOKS)

PROPERTIES = (
    *(f"{how} {region}" for how in ("at", "nearest") for region in REGIONS),
    *(f"{side} {part}" for part in ("half", "third") for side in SIDES),
    *(f"{side}most {among}" for among in ("thing", "shape", "twin") for side in SIDES),
    "on table",
    "covered",
)
"""What may be true of one object."""
RELATIONS = (
    *("on", "under", "in", "holds", "beneath", "near", "matches"),
    *SIDES,
    *(f"further {side}" for side in SIDES),
)
"""What may be true of one object toward another. It is `beneath` the top of what it carries or
holds, and it `matches` in colour."""


@dataclass(frozen=True)
class Tokens:
    scene: Scene
    """The tracks of the same moment. Rows follow their order."""
    encoder: str
    """Names the encoder and its weights."""
    vectors: Floats
    """(tokens, width): each object's estimated state, or an image's patches."""
    properties: Floats
    """(objects, `LOOKS` + `PROPERTIES`) probabilities. No rows if the encoder finds no objects."""
    relations: Floats
    """(objects, objects, `RELATIONS`) probabilities."""


def table_frame(area: Workspace) -> NDArray[np.float64]:
    """(4, 4), from the work frame to one at the middle of the work area: x front and y right."""
    frame = np.eye(4)
    frame[:2, :2] = area.axis("front"), area.axis("right")
    frame[:2, 3] = -frame[:2, :2] @ area.centre
    return frame


def state_vectors(scene: Scene, area: Workspace) -> Floats:
    """(objects, `STATE`)."""
    frame, states = table_frame(area), np.zeros((len(scene.objects), STATE), np.float32)
    for state, item in zip(states, scene, strict=True):
        state[:POSE] = *(frame[:3] @ (*item.position, 1)), item.width, item.extents[2], item.yaw
        state[POSE + LOOKS.index(item.color if item.color in COLORS else "grey")] = 1
        state[POSE + LOOKS.index(item.label if item.label in SHAPES else "object")] = 1
    return states
