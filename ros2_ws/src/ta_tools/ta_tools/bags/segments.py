"""What a recording was found to hold: its stretches, and what was done in each."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from ta_core.checker import Fact
from ta_core.scene import Scene, SceneObject
from ta_core.statements import Call
from ta_perception.naming.glimpse import Glimpse

_BRIEFEST_GAP = 0.05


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
    """One of "pick_and_place", "push", "by_hand", "knock" and "motion"; empty between moves."""
    caption: str
    name: str = ""
    """Of the object, as in "the red cube"."""
    change: Change | None = None
    pictures: tuple[bytes, ...] = ()
    """JPEG thumbnails, from before and after."""


@dataclass
class Task:
    """A sentence, and when the work that it describes went on."""

    sentence: str
    goal: str
    """As the stack understood it; empty if a person showed what it means."""
    start: float = -math.inf
    end: float = math.inf


@dataclass
class Survey:
    """Times are the stamps of the bag's messages."""

    bag: Path
    start: float = math.inf
    end: float = -math.inf
    views: int = 0
    """How many frames showed the table. With none, `moves` come from the joint states alone."""
    moves: list[Segment] = field(default_factory=list)
    surprises: list[float] = field(default_factory=list)
    """When each run of surprising views began."""
    tasks: list[Task] = field(default_factory=list)
    arrangement: Scene = field(default_factory=lambda: Scene(()))
    """What stands on the table in the end."""
    unsettled: str = ""
    """The name of an object that is then still on its way, if one is."""
    glimpses: dict[int, Glimpse] = field(default_factory=dict)
    """What each of them looks like."""
    notes: list[str] = field(default_factory=list)
    """What was lost, missing or skipped."""

    @property
    def boundaries(self) -> list[float]:
        times = {time for move in self.moves for time in (move.start, move.end)}
        return sorted(time for time in times if self.start < time < self.end)

    @property
    def segments(self) -> list[Segment]:
        """The moves, and the stretches before, between and after them."""
        found, time = [], self.start
        for move in self.moves:
            if move.start - time > _BRIEFEST_GAP:
                by_arm = move.skill in ("pick_and_place", "push")
                words = f"reach for {move.name or 'something'}" if by_arm else "wait"
                found.append(Segment(time, move.start, "", words))
            found.append(move)
            time = max(time, move.end)
        if self.end - time > _BRIEFEST_GAP:
            by_arm = bool(found) and found[-1].skill in ("pick_and_place", "push")
            found.append(Segment(time, self.end, "", "withdraw" if by_arm else "wait"))
        return found
