"""Ordinary tasks, which the arm does while the world model watches."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator
from ta_core.instruction import Instruction
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.workspace import SIDES
from ta_language_planner.execution import Execution
from ta_sim.scenes import MIXED, SceneSpec, random_scene

from ta_tools.bench import judge
from ta_tools.bench.long_tasks import LONG_TASKS
from ta_tools.bench.single_moves import SINGLE_MOVES
from ta_tools.bench.trials import Draft, Trial, draw, require

_SIZES = (0.025, 0.065)
_TOO_WIDE = (0.075, 0.095)
_SPACING = 0.07
"""Between objects of the usual size, so that there is room for them to grow."""


class Pushing(Execution):
    """Asks for a push even where the object could be lifted."""

    def next_instruction(self, scene: Scene) -> Instruction | None:
        instruction = super().next_instruction(scene)
        return instruction and replace(instruction, skill="push")


def _resized(rng: Generator, profile: Profile, widths: list[float]) -> Draft:
    spec = random_scene(rng, profile.workspace, len(widths), shapes=MIXED, spacing=_SPACING)
    objects = tuple(
        o.model_copy(update={"size": width, "position": (*o.position[:2], width / 2)})
        for o, width in zip(spec.objects, widths, strict=True)
    )
    draft = Draft(rng, profile, SceneSpec(objects=objects))
    require(judge.settled(draft.scene, profile.workspace))
    return draft


def _mixed_tower(rng: Generator, profile: Profile) -> Trial:
    draft = _resized(rng, profile, rng.uniform(*_SIZES, rng.integers(3, 7)).tolist())
    items = sorted(draft.sample(draft.loose(), 3), key=lambda o: -o.width)
    require(items[0].has_flat_top and items[1].has_flat_top)
    require(draft.has_room(items[0].xy, items[0], bottom=items[0].top))
    names = [draft.name(o) for o in items]
    sentence = "stack the {}, the {} and the {} from bottom to top".format(*names)
    goal = f"tower({' + '.join(names)}, up)"
    return Trial(draft.spec, sentence, goal, items, lambda s: judge.tower([s[o.id] for o in items]))


def _push(too_wide: bool, rng: Generator, profile: Profile) -> Trial:
    first = rng.uniform(*_TOO_WIDE) if too_wide else 0.04
    draft = _resized(rng, profile, [first, *[0.04] * rng.integers(2, 6)])
    item, side, cm = draft.scene[0], draft.choose(SIDES), draft.choose((5, 8, 10, 15, 20))
    axis = profile.workspace.axis(side)
    lane = item.xy + np.outer(np.linspace(-0.08, cm / 100, 6), axis)
    require(item.has_flat_top and all(draft.has_room(xy, item) for xy in lane))
    require(all(np.linalg.norm(lane - o.xy, axis=1).min() > 0.12 for o in draft.scene.without(0)))
    name = draft.name(item)
    sentence, goal = f"push the {name} {cm} cm to the {side}", f"shift({name}, {side}, {cm} cm)"
    return Trial(
        draft.spec, sentence, goal, [item], lambda s: judge.shifted(s[0], item, axis, cm / 100)
    )


def _any_of(kinds: dict[str, Callable[..., Trial]], rng: Generator, profile: Profile) -> Trial:
    return draw(kinds[rng.choice(list(kinds))], int(rng.integers(2**32)), profile)


CHORES: dict[str, Callable[[Generator, Profile], Trial]] = {
    "single": partial(_any_of, SINGLE_MOVES),
    "long": partial(_any_of, LONG_TASKS),
    "mixed": _mixed_tower,
    "push": partial(_push, False),
    "wide push": partial(_push, True),
}
_ROTA = ("single", "long", "single", "push", "single", "mixed", "single", "wide push")
_CHORES_PER_SEED = 100_000


def chore(profile: Profile, seed: int, number: int) -> tuple[str, Trial]:
    """Its kind, and the task. The kinds take turns."""
    kind = _ROTA[number % len(_ROTA)]
    return kind, draw(CHORES[kind], seed * _CHORES_PER_SEED + number, profile)
