"""Planning toward the goals of real tasks: random aims, some met already, and the next step."""

import random
from dataclasses import replace

from ta_core.checker import EXACT, Fact, holds
from ta_core.scene import Scene, SceneObject
from ta_core.tokens import REGIONS
from ta_core.workspace import SIDES, Workspace
from ta_language_planner.palme.aims import stray_by, task_text
from ta_language_planner.palme.steps import DONE, phrase

from ta_tools.palme.labels import Labels, top_of
from ta_tools.palme.passages import Exchange

_KINDS = {"on": 5, "in": 3, "near": 3, "side": 4, "at": 4, "spot": 6, "table": 1, "clear": 1}


def next_step(aims: list[Fact], scene: Scene, labels: Labels, area: Workspace) -> str:
    """Works on the first aim that is not met, after clearing what is in its way.

    The search planner's choices among equal moves follow no rule that a model could learn.
    """
    for aim in aims:
        top, thought = top_of(aim.subject, scene, labels)
        if top is None if aim.name == "clear" else holds(aim, scene, area):
            continue
        if top is None and aim.name == "on":
            top, more = top_of(aim.anchors[0], scene, labels)
            thought += f" , on {more}"
        elif top is None and aim.name == "spot":
            top = stray_by(aim, aims, scene)
            thought += "" if top is None else f" , by #{top}"
        return f"{thought} : put {phrase(aim if top is None else Fact('table', top))}"
    return f"nothing : {DONE}"


def goal_exchange(scene: Scene, labels: Labels, area: Workspace, rng: random.Random) -> Exchange:
    drawer = _Drawer(scene, labels, area, rng)
    count = rng.choice([1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 10])
    met = count if rng.random() < 0.25 else rng.randrange(count)
    kinds = rng.choices(list(_KINDS), list(_KINDS.values()), k=count)
    if count > 6 or rng.random() < 0.6:
        kinds = [rng.choice(["spot", "spot", "in", "at"]) if count > 6 else kinds[0]] * count
    for k, kind in enumerate(kinds):
        drawer.add(kind, k < met or (k > met and rng.random() < 0.3))
    if not drawer.aims:
        drawer.add("spot", False)
    return task_text(drawer.aims, scene), next_step(drawer.aims, scene, labels, area)


class _Drawer:
    def __init__(self, scene: Scene, labels: Labels, area: Workspace, rng: random.Random) -> None:
        self.scene, self.labels, self.area, self.rng = scene, labels, area, rng
        self.aims: list[Fact] = []

    def add(self, kind: str, met: bool) -> None:
        """One more aim, if the scene has one of that kind."""
        used = {i for a in self.aims if a.name != "clear" for i in (a.subject, *a.anchors)}
        unused = [o for o in self.scene if o.id not in used and (o.movable or kind == "clear")]
        bases = {a.anchors for a in self.aims if a.name == "on"}
        options = [
            aim
            for item in self.rng.sample(unused, len(unused) if met else min(len(unused), 1))
            for aim in (self._true(kind, item) if met else self._any(kind, item))
            if kind != "on" or aim.anchors not in bases
        ]
        # Aims tend to go on as they began: up the same tower, or into the same place.
        alike = [
            aim
            for aim in options
            for last in self.aims[-1:]
            if (aim.anchors == (last.subject,) if kind == "on" else aim.word == last.word)
        ]
        if options:
            self.aims.append(
                self.rng.choice(alike if alike and self.rng.random() < 0.7 else options)
            )

    def _true(self, kind: str, item: SceneObject) -> list[Fact]:
        labels, i = self.labels, item.id
        match kind:
            case "on" | "in" | "near":
                return [Fact(kind, i, (j,)) for j in labels.related(i, kind)]
            case "side":
                return [Fact(kind, i, (j,), s) for s in SIDES for j in labels.related(i, s)]
            case "at":
                return [Fact(kind, i, word=r) for r in REGIONS if i in labels.having(f"at {r}")]
            case "clear":
                return [] if labels.related(i, "beneath") else [Fact(kind, i)]
            case "spot":
                return [] if labels.related(i, "on") else [self._mark(item, item, 0.0, 0.007)]
        return [Fact(kind, i)] if i in labels.having("on table") else []

    def _any(self, kind: str, item: SceneObject) -> list[Fact]:
        """Near misses among them, since those teach the most."""
        rng, i = self.rng, item.id
        others = sorted((o for o in self.scene if o.id != i), key=item.gap)
        match kind:
            case "on":
                return [Fact(kind, i, (o.id,)) for o in others if o.has_flat_top]
            case "in":
                return [Fact(kind, i, (o.id,)) for o in others if o.is_container]
            case "near" | "side":
                word = rng.choice(SIDES) if kind == "side" else ""
                return [Fact(kind, i, (o.id,), word) for o in others[: rng.choice([2, 12])]]
            case "at":
                return [Fact(kind, i, word=region) for region in REGIONS]
            case "spot":
                near = [self._mark(item, o, 0.0, rng.choice([0.003, 0.09])) for o in others[-2:]]
                x, y = (rng.uniform(*span) for span in (self.area.x, self.area.y))
                anywhere = replace(self._mark(item, item, 0.0, 0.0), point=(x, y))
                return [anywhere, anywhere, self._mark(item, item, 0.012, 0.08), *near]
        return [Fact(kind, i)]

    def _mark(self, item: SceneObject, by: SceneObject, least: float, most: float) -> Fact:
        heading = complex(self.rng.gauss(0, 1), self.rng.gauss(0, 1))
        point = complex(*by.xy) + heading / abs(heading) * self.rng.uniform(least, most)
        return Fact("spot", item.id, length=EXACT, point=(point.real, point.imag))
