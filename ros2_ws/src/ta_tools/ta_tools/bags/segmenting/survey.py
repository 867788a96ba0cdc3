"""One pass over a bag, through the nodes' own perception and world model."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
from ta_core.instruction import Progress
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import Frame, JointState
from ta_perception.naming.glimpse import Glimpse
from ta_perception.perception import Perception
from ta_world_model.arm_model import ArmModel
from ta_world_model.monitor import Monitor

from ta_tools.bags.reading import Bag
from ta_tools.bags.segmenting.moves import Moment, MoveFinder
from ta_tools.bags.segmenting.sensing import Sensing, View
from ta_tools.bags.segmenting.strokes import Strokes
from ta_tools.bags.segments import Segment

_THUMBNAIL_WIDTH = 240
_BRIEFEST_GAP = 0.05
_MOST_FAULTS = 8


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


Watcher = Callable[[View, Scene], None]


def survey(
    path: Path,
    profile: Profile,
    model: ArmModel,
    namespace: str = "/",
    camera_pose: str = "",
    watch: Watcher | None = None,
) -> Survey:
    """Raises BagError. `watch` is shown each view, and what perception made of it."""
    bag = Bag(path)
    found, sensing, strokes = (
        Survey(bag.path),
        Sensing(bag, profile, namespace, camera_pose),
        Strokes(profile),
    )
    finder, surprised = MoveFinder(profile.workspace), False
    observers: tuple[Perception, Monitor] | None = None
    for news in sensing:
        if isinstance(news, JointState):
            strokes.add(news)
            found.start, found.end = min(found.start, news.stamp), news.stamp
        elif isinstance(news, Progress):
            _note_progress(found, news)
        elif isinstance(news, str):
            found.tasks.append(Task(news, ""))
        else:
            observers = observers or (Perception(news.profile), Monitor(news.profile, model))
            perception, monitor = observers
            scene = perception.update(news.frame, news.joints)
            if perception.fault:
                sensing.faults[f"A frame was skipped: {perception.fault.rstrip('.')}"] += 1
            elif belief := monitor.observe(scene, news.joints):
                found.views += 1
                found.surprises += [scene.stamp] * (bool(belief.surprising) and not surprised)
                surprised = bool(belief.surprising)
                handled = model.handling(belief.states)
                finder.add(
                    Moment(scene, strokes.tool(news.joints), handled, _thumbnail(news.frame))
                )
                if watch:
                    watch(news, scene)
    finder.finish()
    moves = strokes.sharpen(finder.moves) if found.views else strokes.moves()
    found.moves = [
        replace(m, start=max(m.start, found.start), end=min(m.end, found.end)) for m in moves
    ]
    found.arrangement, found.unsettled = finder.arrangement, finder.unsettled
    found.glimpses = observers[0].glimpses() if observers else {}
    found.notes = list(bag.contents.losses)
    if missing := sensing.missing():
        found.notes.append(f"The bag has no {', '.join(missing)}. It has {bag.contents.listing()}.")
    found.notes += _counted(sensing.faults, skipped_frames=not missing)
    if not found.views:
        found.notes.append("With no view of the table, boundaries come from joint states alone.")
    return found


def _note_progress(found: Survey, progress: Progress) -> None:
    """A task runs from when its first subgoal is under way until none is left."""
    last = found.tasks[-1] if found.tasks else None
    running = last if last and last.goal and last.end == math.inf else None
    if running and (
        progress.task != running.sentence or (progress.fraction in (1, 0) and not progress.current)
    ):
        running.end, running = found.end, None
    if progress.current and not running:
        found.tasks.append(Task(progress.task, progress.goal, found.end))


def _thumbnail(frame: Frame) -> bytes:
    height, width = frame.depth.shape
    small = cv2.resize(frame.color, (_THUMBNAIL_WIDTH, max(_THUMBNAIL_WIDTH * height // width, 1)))
    return cv2.imencode(".jpg", small[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 70))[1].tobytes()


def _counted(faults: Counter[str], skipped_frames: bool) -> list[str]:
    return [
        f"{fault}{f' ({count} times)' if count > 1 else ''}."
        for fault, count in faults.most_common(_MOST_FAULTS)
        if skipped_frames or not fault.startswith("A frame was skipped")
    ]
