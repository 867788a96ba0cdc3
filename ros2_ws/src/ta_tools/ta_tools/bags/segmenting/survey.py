"""One pass over a bag, through the nodes' own perception and world model."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
from ta_core.instruction import Progress
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import Frame, JointState
from ta_perception.perception import Perception
from ta_world_model.arm_model import ArmModel
from ta_world_model.monitor import Monitor

from ta_tools.bags.reading import Bag
from ta_tools.bags.segmenting.moves import Moment, MoveFinder
from ta_tools.bags.segmenting.sensing import SKIPPED, Sensing, View
from ta_tools.bags.segmenting.strokes import Strokes
from ta_tools.bags.segments import Survey, Task

_THUMBNAIL_WIDTH = 240
_MOST_FAULTS = 8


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
    sensing = Sensing(bag, profile, namespace, camera_pose)
    onlooker = _Onlooker(Survey(bag.path), profile, model, sensing.faults)
    for news in sensing:
        match news:
            case JointState():
                onlooker.feel(news)
            case View():
                if (scene := onlooker.see(news)) and watch:
                    watch(news, scene)
            case Progress():
                _note_progress(onlooker.found, news)
            case str():
                onlooker.found.tasks.append(Task(news, ""))
    found = onlooker.finish()
    found.notes = list(bag.contents.losses)
    if missing := sensing.missing():
        found.notes.append(f"The bag has no {', '.join(missing)}. It has {bag.contents.listing()}.")
    found.notes += _counted(sensing.faults, skipped_frames=not missing)
    if not found.views:
        found.notes.append("With no view of the table, boundaries come from joint states alone.")
    return found


class _Onlooker:
    """Fills in a survey from the joint states and the views, in the order of their times."""

    def __init__(
        self, found: Survey, profile: Profile, model: ArmModel, faults: Counter[str]
    ) -> None:
        self.found, self._model, self._faults = found, model, faults
        self._strokes, self._finder = Strokes(profile), MoveFinder(profile.workspace)
        self._observers: tuple[Perception, Monitor] | None = None
        """Made at the first view, whose profile has the calibrations."""
        self._surprised = False

    def feel(self, joints: JointState) -> None:
        self._strokes.add(joints)
        self.found.start, self.found.end = min(self.found.start, joints.stamp), joints.stamp

    def see(self, view: View) -> Scene | None:
        """What is on the table, if the view counts."""
        if not self._observers:
            self._observers = Perception(view.profile), Monitor(view.profile, self._model)
        perception, monitor = self._observers
        scene = perception.update(view.frame, view.joints)
        if perception.fault:
            self._faults[f"{SKIPPED}: {perception.fault.rstrip('.')}"] += 1
            return None
        if not (belief := monitor.observe(scene, view.joints)):
            return None
        self.found.views += 1
        if belief.surprising and not self._surprised:
            self.found.surprises.append(scene.stamp)
        self._surprised = bool(belief.surprising)
        tool, handled = self._strokes.tool(view.joints), self._model.handling(belief.states)
        self._finder.add(Moment(scene, tool, handled, _thumbnail(view.frame)))
        return scene

    def finish(self) -> Survey:
        found, finder = self.found, self._finder
        finder.finish()
        moves = self._strokes.sharpen(finder.moves) if found.views else self._strokes.moves()
        found.moves = [
            replace(m, start=max(m.start, found.start), end=min(m.end, found.end)) for m in moves
        ]
        found.arrangement, found.unsettled = finder.arrangement, finder.unsettled
        found.glimpses = self._observers[0].glimpses() if self._observers else {}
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
        if skipped_frames or not fault.startswith(SKIPPED)
    ]
