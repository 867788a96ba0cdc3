"""A lookalike of Language-Table's three long tasks: eight blocks, two of each of four colours.

The model's last thought comes back in its next prompt, since a task can name a block by where it
was. An ideal low level carries out its steps, but some fail, and a passer-by moves blocks.
"""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from ta_core.checker import Fact, Pattern, holds
from ta_core.placement import Placer
from ta_core.scene import Scene
from ta_core.signals import Array
from ta_core.tokens import REGIONS
from ta_core.workspace import CORNERS, Workspace
from ta_language_planner.palme.steps import DONE, parse_step, phrase, spoken
from ta_sim.scenes import random_scene

from ta_tools.palme.labels import Flags, label
from ta_tools.palme.passages import Episode, Passage
from ta_tools.palme.tasks.scenes import moved, numpy_rng, shuffled

_CORNER_OF = dict(zip(("red", "blue", "green", "yellow"), CORNERS, strict=True))
"""The expert's habit. Any four corners would do for the task."""
_DISTINCT = 0.02
"""By how much a block must be the nearest, or be on its side, for the task to name it."""
_FAILING = 0.1
_SHOVES = 2
_SHOVE = (0.06, 0.2)
_PATIENCE = 24


def blocks(rng: random.Random, area: Workspace) -> Scene:
    spots = random_scene(numpy_rng(rng), area, 8, spacing=0.015).as_scene()
    looks = product(_CORNER_OF, ("cube", "cylinder"))
    painted = (replace(o, color=c, label=s) for o, (c, s) in zip(spots, looks, strict=True))
    return shuffled(Scene(tuple(painted)), rng)


def _by_distance(scene: Scene, place: str, area: Workspace) -> list[tuple[float, int]]:
    return sorted((float(np.linalg.norm(o.xy - area.landmark(place))), o.id) for o in scene)


def _near(scene: Scene, a: int, b: int, area: Workspace) -> bool:
    return a == b or holds(Fact("near", a, (b,)), scene, area)


def _named(thought: str) -> list[int]:
    return [int(track) for track in re.findall(r"#(\d+)", thought)]


@dataclass
class _Task:
    start: Scene
    area: Workspace
    rng: random.Random

    def __post_init__(self) -> None:
        self.text, self.involved, self.is_clear = "", [o.id for o in self.start], True

    def is_done(self, scene: Scene) -> bool:
        raise NotImplementedError

    def expert(self, scene: Scene, memory: str) -> str:
        raise NotImplementedError

    def stays_valid(self, xy: Array) -> Flags:
        """Where the passer-by may leave a block."""
        return np.ones(len(xy), bool)

    def prompt(self, memory: str) -> str:
        named = [i for i in _named(memory) if i in self.start][:2]
        names = " ".join(f"#{i}" for i in named)
        return f"{self.text} . {f'before {names} ' if named else ''}? step"


class Twin(_Task):
    def __post_init__(self) -> None:
        self.place = place = self.rng.choice(REGIONS)
        (first, mover), (second, _) = _by_distance(self.start, place, self.area)[:2]
        self.text = f"push the block closest to the {place} to the other block of the same color"
        self.is_clear = second - first > _DISTINCT
        self.name(mover)

    def name(self, mover: int) -> None:
        color = self.start[mover].color
        self.involved = [mover, *(o.id for o in self.start if o.color == color and o.id != mover)]

    def is_done(self, scene: Scene) -> bool:
        return _near(scene, self.involved[0], self.involved[1], self.area)

    def expert(self, scene: Scene, memory: str) -> str:
        step = DONE if self.is_done(scene) else "push #{0} near #{1}"
        return f"{'before' if memory else self.place} #{{0}} matches #{{1}} : {step}".format(
            *self.involved
        )


class Sort(_Task):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.text = "sort the blocks by color into corners"

    def prompt(self, memory: str) -> str:
        return super().prompt("")

    def is_done(self, scene: Scene) -> bool:
        groups = tuple(tuple(o.id for o in scene if o.color == color) for color in _CORNER_OF)
        return holds(Pattern("corners", groups), scene, self.area)

    def expert(self, scene: Scene, memory: str) -> str:
        """One colour at a time: asked for any misplaced block, the model often sees none."""
        thoughts: list[str] = []
        for color, corner in _CORNER_OF.items():
            own = (Fact("at", o.id, word=corner) for o in scene if o.color == color)
            if wrong := [fact for fact in own if not holds(fact, scene, self.area)]:
                fact = self.rng.choice(wrong)
                thought = " , ".join([*thoughts, f"{color} #{fact.subject}"])
                return f"{thought} : push {phrase(fact)}"
            thoughts.append(f"{color} nothing")
        return f"{' , '.join(thoughts)} : {DONE}"


class Gather(_Task):
    def __post_init__(self) -> None:
        self.side = self.rng.choice(["left", "right"])
        self.text = f"push all the blocks on the {self.side} side together , and none of the others"
        along = self._along(np.array([o.xy for o in self.start]))
        self.involved = np.flatnonzero(along > 0).tolist()
        self.is_clear = 2 <= len(self.involved) <= 5 and np.abs(along).min() > _DISTINCT

    def _along(self, xy: Array) -> Array:
        return (xy - self.area.centre) @ self.area.axis(self.side)

    def stays_valid(self, xy: Array) -> Flags:
        return self._along(xy) > _DISTINCT

    def is_done(self, scene: Scene) -> bool:
        others_stayed = all(o == self.start[o.id] for o in scene if o.id not in self.involved)
        return others_stayed and any(
            all(_near(scene, i, hub, self.area) for i in self.involved) for hub in self.involved
        )

    def hub(self, scene: Scene) -> int:
        return _by_distance(scene, self.side, self.area)[0][1]

    def expert(self, scene: Scene, memory: str) -> str:
        hub, cue = (_named(memory)[0], "before") if memory else (self.hub(scene), self.side)
        strays = [i for i in self.involved if not _near(scene, i, hub, self.area)]
        if not strays:
            return f"{cue} #{hub} far nothing : {DONE}"
        stray = self.rng.choice(strays)
        return f"{cue} #{hub} far #{stray} : push #{stray} near #{hub}"


TASKS = {"twin": Twin, "sort": Sort, "gather": Gather}


def episode(
    kind: str, rng: random.Random, placer: Placer, show: Callable[[str], None] | None = None
) -> Episode:
    """A success is "done", said when it is true. `show` is handed what an expert would write."""
    area = placer.area
    while True:
        task = TASKS[kind](scene := blocks(rng, area), area, rng)
        if task.is_clear and not task.is_done(scene):
            break
    memory, shoves = "", _SHOVES
    for _ in range(_PATIENCE):
        if show:
            show(task.expert(scene, memory))
        written = yield scene, task.prompt(memory)
        memory, step = written.partition(":")[0], spoken(written)
        if step == DONE:
            return task.is_done(scene)
        fact = parse_step(step)
        if not fact or fact.name not in ("near", "at") or fact.subject in fact.anchors:
            return False
        if not all(i in scene for i in (fact.subject, *fact.anchors)):
            return False
        placed = placer.place(scene[fact.subject], [fact], scene, scene.objects)
        if placed and rng.random() >= _FAILING:
            scene = scene.with_objects(placed)
        if shoves and rng.random() < (0.5 if task.is_done(scene) else 0.15):
            scene, shoves = _shoved(scene, task, rng), shoves - 1
    return False


def _shoved(scene: Scene, task: _Task, rng: random.Random) -> Scene:
    item = scene[rng.choice(task.involved)]

    def allowed(xy: Array) -> Flags:
        distance = np.linalg.norm(xy - item.xy, axis=-1)
        return (distance > _SHOVE[0]) & (distance < _SHOVE[1]) & task.stays_valid(xy)

    return moved(scene, Fact("table", item.id), task.area, rng, allowed=allowed)


def passages(rng: random.Random, area: Workspace) -> Iterator[Passage]:
    """A scene part of the way through one of the tasks, and the next step of each."""
    scene = blocks(rng, area)
    kind = rng.choice(["twin", "twin", "sort", "sort", "gather", "gather", ""])
    gather, share = Gather(scene, area, rng), rng.choice([1.0, rng.random(), rng.uniform(0.6, 1)])
    hub = gather.hub(scene)
    for item in rng.sample(scene.objects, 8) * (2 if share == 1 and kind == "sort" else 1):
        twin = next(o for o in scene if o.color == item.color and o.id != item.id)
        fact = {
            "twin": Fact("near", item.id, (twin.id,)) if item.label == "cube" else None,
            "sort": Fact("at", item.id, word=_CORNER_OF[item.color]),
            "gather": Fact("near", item.id, (hub,))
            if item.id in {*gather.involved} - {hub}
            else None,
        }.get(kind)
        if fact and rng.random() < (0.6 if kind == "twin" else share):
            scene = moved(scene, fact, area, rng)
    if kind == "sort":
        sort = Sort(scene, area, rng)
        for late in (scene, _shoved(scene, sort, rng)):
            yield Passage.of("sorting", late, area, [(sort.prompt(""), sort.expert(late, ""))])
    if rng.random() < 0.2:
        scene = _shoved(scene, Sort(scene, area, rng), rng)
    sort = Sort(scene, area, rng)
    found = [(sort.prompt(""), sort.expert(scene, ""))]
    for remembers in (False, False, True):
        twin_task = Twin(scene, area, rng)
        if remembers:
            twin_task.name(rng.randrange(8))
        memory = "#{} #{}".format(*twin_task.involved) if remembers else ""
        if remembers or (twin_task.is_clear and not twin_task.is_done(scene)):
            found.append((twin_task.prompt(memory), twin_task.expert(scene, memory)))
    for remembers in (False, True, True):
        if len((task := Gather(scene, area, rng)).involved) > 1:
            centre = hub if hub in task.involved else rng.choice(task.involved)
            last = rng.choice([i for i in task.involved if i != centre])
            memory = f"#{centre} #{last}" if remembers else ""
            found.append((task.prompt(memory), task.expert(scene, memory)))
    yield Passage.of("language_table", scene, area, found, label(scene, area))
