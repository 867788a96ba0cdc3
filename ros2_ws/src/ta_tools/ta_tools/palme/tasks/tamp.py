"""A lookalike of PaLM-E's TAMP domain, whose own scenes are unpublished: piles of cubes.

q1 asks a colour, q2 a side, q3 what is below what, and q4 whether a plan can work. p1 is to grasp
a cube and p2 to stack one on another, clearing what is in the way.
"""

import random
from collections.abc import Callable, Iterator

from ta_core.checker import Fact
from ta_core.scene import Scene
from ta_core.workspace import SIDES, Workspace
from ta_language_planner.palme.answers import question_text
from ta_language_planner.palme.steps import DONE, parse_step, spoken
from ta_sim.scenes import random_scene

from ta_tools.palme.labels import Labels, first_blocker, label
from ta_tools.palme.passages import Episode, Exchange, Passage, cued
from ta_tools.palme.tasks.questions import Oracle, leads
from ta_tools.palme.tasks.scenes import free_objects, moved, numpy_rng, shuffled

QUESTIONS = ("q1", "q2", "q3", "q4")
PLANS = ("p1", "p2")
_TRAINED_ON = (3, 4, 5)


def piles(rng: random.Random, area: Workspace, count: int | None = None) -> Scene:
    """Cubes of different colours, at least one of them on another."""
    count = count or rng.choice(_TRAINED_ON)
    scene = random_scene(numpy_rng(rng), area, count).as_scene()
    for item in rng.sample(scene.objects, rng.randint(1, count - 1)):
        if not scene.load(scene[item.id]):
            base = rng.choice([o for o in free_objects(scene) if o.id != item.id])
            scene = moved(scene, Fact("on", item.id, (base.id,)), area, rng)
    return shuffled(scene, rng)


def question(
    kind: str, scene: Scene, labels: Labels, area: Workspace, rng: random.Random
) -> Exchange:
    oracle, ids = Oracle(scene, labels, area), [o.id for o in scene]
    a, b = rng.choice(labels.pairs("under"))

    def the(i: int) -> str:
        return f"the {scene[i].color} object"

    def colors(*named: int) -> list[str]:
        return [scene[i].color for i in named]

    if kind == "q1":
        ends = [(s, o.id) for s in SIDES for o in scene if leads(o, list(scene), s, area)]
        which, answer, cues = rng.choice(
            [
                (f"the object on top of {the(a)}", oracle.color_of("under", a), colors(a)),
                (f"the object under {the(b)}", oracle.color_of("on", b), colors(b)),
                *((f"the {side}most object", oracle.color(i), [side]) for side, i in ends),
            ]
        )
        text = f"what is the color of {which}?"
    elif kind == "q2":
        a = rng.choice(ids)
        text = f"is {the(a)} left, right, or center of the table?"
        answer, cues = oracle.third(a), colors(a)
    elif kind == "q3":
        a, b = rng.choice([(a, b), (a, b), (b, a), rng.sample(ids, 2), rng.sample(ids, 2)])
        text = f"is {the(a)} below {the(b)}?"
        answer, cues = oracle.holds("under", a, b), [scene[a].color, f"under {scene[b].color}"]
    else:
        free = [o.id for o in free_objects(scene)]
        a, b = rng.sample(free if free[1:] and rng.random() < 0.75 else ids, 2)
        c = rng.choice([rng.choice(ids), *labels.related(a, "on")])
        steps = f"first grasp {the(a)}, then place it on {the(b)}, and then grasp {the(c)}"
        text = f"is it possible to {steps}?"
        answer, cues = oracle.feasible(a, b, c), colors(a, b, c)
    return question_text(text), cued(answer, cues)


def question_passages(rng: random.Random, area: Workspace) -> Iterator[Passage]:
    labels = label(scene := piles(rng, area), area)
    exchanges = [question(kind, scene, labels, area, rng) for kind in (*QUESTIONS, "q4")]
    yield Passage.of("tamp_questions", scene, area, exchanges, labels)


def question_episode(kind: str, rng: random.Random, area: Workspace) -> Episode:
    scene = piles(rng, area)
    text, answer = question(kind, scene, label(scene, area), area, rng)
    return spoken((yield scene, text)) == spoken(answer)


def _expert(goal: list[int], scene: Scene, area: Workspace) -> str:
    labels = label(scene, area)
    thought = " ".join(f"#{i}" for i in goal)
    step = ("put #{} on #{}" if goal[1:] else "grasp #{}").format(*goal)
    if goal[1:] and goal[1] in labels.related(goal[0], "on"):
        step = DONE
    else:
        top, more = first_blocker(goal, scene, labels)
        thought, step = f"{thought} , {more}", step if top is None else f"put #{top} aside"
    return cued(f"{thought} : {step}", [scene[i].color for i in goal])


def plan_episode(
    kind: str,
    rng: random.Random,
    area: Workspace,
    count: int | None = None,
    show: Callable[[str], None] | None = None,
) -> Episode:
    """One step that cannot be done fails it, and so does a wrong or a missing "done".

    Before each step, `show` is handed what an expert would write.
    """
    scene = piles(rng, area, count)
    goal = rng.sample([o.id for o in scene], 1 + (kind == "p2"))
    while goal[1:] and scene[goal[0]].rests_on(scene[goal[1]]):
        goal = rng.sample([o.id for o in scene], 2)
    names = [f"the {scene[i].color} object" for i in goal]
    task = "how to stack {} on top of {} ? step" if goal[1:] else "how to grasp {} ? step"
    for _ in range(len(scene.objects) + 2):
        if show:
            show(_expert(goal, scene, area))
        step = spoken((yield scene, task.format(*names)))
        free = {o.id for o in free_objects(scene)}
        if step == DONE:
            return bool(goal[1:]) and scene[goal[0]].rests_on(scene[goal[1]])
        if step.startswith("grasp"):
            return not goal[1:] and step == f"grasp #{goal[0]}" and goal[0] in free
        fact = parse_step(step)
        if not fact or fact.name not in ("on", "table") or fact.subject in fact.anchors:
            return False
        if not {fact.subject, *fact.anchors} <= free:
            return False
        scene = moved(scene, fact, area, rng, space=0.03)
    return False


def plan_passages(rng: random.Random, area: Workspace) -> Iterator[Passage]:
    """One example of each task: a scene, and each step of the expert's plan for it."""
    for kind in PLANS:
        shown: list[str] = []
        episode = plan_episode(kind, rng, area, show=shown.append)
        try:
            scene, text = next(episode)
            while True:
                yield Passage.of("tamp_plans", scene, area, [(text, shown[-1])])
                scene, text = episode.send(shown[-1])
        except StopIteration:
            continue
