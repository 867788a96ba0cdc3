"""A stretch of a recording, and what was done in it."""

from dataclasses import dataclass

from ta_core.checker import Fact
from ta_core.scene import Scene, SceneObject
from ta_core.statements import Call


@dataclass(frozen=True)
class Change:
    """One object's way from one rest to the next."""

    before: Scene
    moved: SceneObject
    """As it ends, with the id that it has in `before`."""
    fact: Fact
    """What the caption says of it."""
    statement: Call
    later_id: int
    """Perception may give a new id to what a hand has hidden on its way."""

    @property
    def after(self) -> Scene:
        return self.before.with_objects(self.moved)


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    skill: str
    """"pick_and_place", "push", "by_hand", "knock" or "motion"; empty between moves."""
    caption: str
    name: str = ""
    """Of the object, as in "the red cube"."""
    change: Change | None = None
    pictures: tuple[bytes, ...] = ()
    """JPEG thumbnails, from before and after."""
