"""Trials that cannot be done in fewer than four moves, and the passer-by who disturbs them."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from numpy.random import Generator
from ta_core.instruction import Progress, SubgoalState
from ta_core.profile import Profile
from ta_core.scene import COLORS, Scene, SceneObject
from ta_sim.scenes import MIXED, SceneSpec, capacity
from ta_sim.simulator import Simulator

from ta_tools.bench import judge
from ta_tools.bench.trials import (
    CUBE,
    Draft,
    Trial,
    distance_to,
    fitting_scene,
    require,
    within_reach,
)

_MOVES = 4
_ROOM_TO_SORT = 9


def _listed(draft: Draft, items: Sequence[SceneObject]) -> tuple[str, str]:
    """Several objects, in words and as a selector."""
    names = [draft.name(o) for o in items]
    return f"the {', the '.join(names[:-1])} and the {names[-1]}", " + ".join(names)


def _now(items: Sequence[SceneObject], scene: Scene) -> list[SceneObject]:
    return [scene[o.id] for o in items]


def _painted(rng: Generator, profile: Profile, spec: SceneSpec, colors: list[str]) -> Draft:
    pairs = zip(spec.objects, colors, strict=True)
    objects = tuple(o.model_copy(update={"color": color}) for o, color in pairs)
    return Draft(rng, profile, SceneSpec(objects=objects))


def _tower(rng: Generator, profile: Profile) -> Trial:
    draft = Draft.varied(rng, profile, fewest=5)
    items = draft.sample((o for o in draft.loose() if o.has_flat_top), draft.choose((5, 5, 6)))
    require(draft.has_room(items[0].xy, items[0], bottom=items[0].top))
    words, selector = _listed(draft, items)
    sentence, goal = f"stack {words} from bottom to top", f"tower({selector}, up)"
    return Trial(draft.spec, sentence, goal, items, lambda end: judge.tower(_now(items, end)))


def _line(rng: Generator, profile: Profile) -> Trial:
    draft, area = Draft.varied(rng, profile, fewest=5), profile.workspace
    items = draft.sample(draft.loose(), draft.choose((5, 6)))
    require(
        not any(
            judge.row(some, area.scale) for some in combinations(items, len(items) - _MOVES + 1)
        )
    )
    lane = np.linspace(-1, 1, 12) * (area.half_size[1] - 0.08 * area.spread) + area.centre[1]
    require(any(all(draft.has_room((x, y), *items) for y in lane) for x, _ in draft.spots()))
    words, selector = _listed(draft, items)
    sentence, goal = f"put {words} in a horizontal line", f"line({selector}, horizontal)"
    return Trial(
        draft.spec, sentence, goal, items, lambda end: judge.row(_now(items, end), area.scale)
    )


def _sort(rng: Generator, profile: Profile) -> Trial:
    kinds, each = ((4, 2), (2, 3), (3, 3))[rng.integers(3)]
    colors = rng.choice(list(COLORS), kinds, replace=False).tolist() * each
    draft = _painted(rng, profile, fitting_scene(rng, profile, len(colors)), colors)
    items = list(draft.scene)
    require(
        all(a.gap(b) > 0.10 * draft.scale for a, b in combinations(items, 2) if a.color == b.color)
    )
    sentence, goal = "sort the cubes by colour", "sort(all cube, color)"
    return Trial(
        draft.spec, sentence, goal, items, lambda s: judge.grouped_by_color(list(s), draft.scale)
    )


def _sort_into_bowls(rng: Generator, profile: Profile) -> Trial:
    count = int(rng.integers(_MOVES, 7))
    spec = fitting_scene(rng, profile, count + 2, shapes=MIXED, bowls=2)
    colors = [spec.objects[i % 2].color for i in range(count + 2)]
    draft = _painted(rng, profile, spec, colors)
    items = [o for o in draft.scene if o.movable]
    bowls = {o.color: o for o in draft.scene if o.is_container}

    def is_done(end: Scene) -> bool:
        return all(judge.inside(o, bowls[o.color], draft.scale) for o in _now(items, end))

    sentence = "sort everything into the bowls by colour"
    return Trial(draft.spec, sentence, "sort(all thing, color, bowls)", items, is_done)


def _swaps(rng: Generator, profile: Profile) -> Trial:
    """The tops of two stacks change places, and so do two objects on the table."""
    draft = Draft.varied(rng, profile, fewest=6, stacks=2)
    tops = [o for o in draft.graspable() if not judge.on_table(o)]
    items = [*draft.sample(tops, 2), *draft.sample(draft.loose(), 2)]
    require(all(draft.has_room(o.xy, o, bottom=o.bottom) for o in items))
    require(sum(draft.has_room(xy) for xy in draft.spots()) >= 3)
    partners = [items[i] for i in (1, 0, 3, 2)]
    names = [draft.name(o) for o in items]
    sentence = "swap the {} and the {}, and swap the {} and the {}".format(*names)

    def is_done(end: Scene) -> bool:
        pairs = zip(_now(items, end), partners, strict=True)
        return all(
            a.gap(b) <= 0.03 * draft.scale and abs(a.bottom - b.bottom) < 0.01 for a, b in pairs
        )

    return Trial(
        draft.spec, sentence, "swap({} + {}); swap({} + {})".format(*names), items, is_done
    )


def _dig_out(rng: Generator, profile: Profile) -> Trial:
    """One buried object goes on another, so that three others must first be put aside."""
    draft = Draft.varied(rng, profile, fewest=5, stacks=3)
    item, base = draft.sample((o for o in draft.scene if draft.scene.load(o)), 2)
    loads = [*draft.scene.load(item), *draft.scene.load(base)]
    require(item.gap(base) > 0 and len(loads) == _MOVES - 1)
    require(
        all(draft.has_room(o.xy, o, *draft.scene.load(o), bottom=o.bottom) for o in (item, base))
    )
    require(sum(draft.has_room(xy) for xy in draft.spots()) >= 9)
    names = draft.name(item), draft.name(base)
    sentence, goal = "put the {} on the {}".format(*names), "on({}, {})".format(*names)
    return Trial(
        draft.spec, sentence, goal, [item, *loads], lambda s: judge.on(s[item.id], s[base.id])
    )


LONG_TASKS: dict[str, Callable[[Generator, Profile], Trial]] = {
    "tower": _tower,
    "line": _line,
    "sort": _sort,
    "bowls": _sort_into_bowls,
    "swaps": _swaps,
    "dig_out": _dig_out,
}


def beyond(profile: Profile) -> set[str]:
    """The kinds that an arm lacks the height or the room for."""
    area = profile.workspace
    kinds = set() if within_reach(profile, area.centre, 5 * CUBE * area.scale) else {"tower"}
    return kinds if capacity(area) >= _ROOM_TO_SORT else kinds | {"line", "sort", "bowls"}


class PasserBy:
    """A hook for `run_task` that shoves one of the task's objects, once, part of the way through.

    It prefers one that the arm has already placed, and it keeps the task feasible: it tips no
    cylinder over, and pushes nothing into another object, the hand or out of the work area.
    """

    def __init__(self, trial: Trial, rng: Generator) -> None:
        self.shoved = ""
        self._movers, self._rng = trial.movers, rng
        self._after_moves, self._delay = rng.integers(1, 3), rng.uniform(0, 3)
        self._due = np.inf

    def __call__(self, simulator: Simulator, progress: Progress) -> None:
        if sum(s.state == SubgoalState.DONE for s in progress.subgoals) >= self._after_moves:
            self._due = min(self._due, simulator.time + self._delay)
        if not self.shoved and simulator.time >= self._due:
            self._due = simulator.time + 0.2
            self._try_shove(simulator)

    def _try_shove(self, simulator: Simulator) -> None:
        scene, profile = simulator.truth(), simulator.profile
        scale = profile.workspace.scale
        tool = simulator.data.body(profile.arm.tool).xpos
        shuffled = [self._movers[i] for i in self._rng.permutation(len(self._movers))]
        for item in _now(sorted(shuffled, key=lambda o: o.gap(scene[o.id]) < 0.01), scene):
            standing = abs(item.bottom) < 0.002
            low_cube = item.label == "cube" and item.bottom < 0.05 * scale and scene.support(item)
            if scene.load(item) or not (standing or low_cube):
                continue
            rest = [o for o in scene if o.gap(item) > 0.02 * scale]
            for angle in self._rng.uniform(0, 2 * np.pi, 8):
                length = self._rng.uniform(0.06, 0.10) * scale
                offset = length * np.array([np.cos(angle), np.sin(angle)])
                # What falls from a stack tumbles on.
                path = item.xy + np.outer(np.linspace(0.3, 1 if standing else 1.5, 6), offset)
                if (
                    profile.workspace.inset(path[-1]) > 0.04 * scale
                    and all(distance_to(o, xy) > 0.035 * scale for o in rest for xy in path)
                    and np.linalg.norm(np.insert(path, 2, item.top, 1) - tool, axis=1).min()
                    > 0.12 * scale
                ):
                    name = simulator.scene_spec.objects[item.id].name
                    self.shoved = simulator.disturb(name, offset.tolist())
                    return
