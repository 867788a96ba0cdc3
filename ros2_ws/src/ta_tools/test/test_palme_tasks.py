"""PaLM-E's benchmarks and its vetoes, played by scripts in the model's place."""

import random
from dataclasses import replace

import pytest
from ta_bringup.data import robot_path
from ta_core.checker import Fact, holds
from ta_core.errors import ErrorCode
from ta_core.instruction import Outcome
from ta_core.placement import Placer
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_core.tokens import REGIONS, Tokens
from ta_core.workspace import SIDES
from ta_language_planner.executive import Executive
from ta_language_planner.palme.answers import answer
from ta_language_planner.palme.piloting import Pilot
from ta_language_planner.palme.sentence import Writing
from ta_tools.bench.tasks import KnownGoal
from ta_tools.palme.labels import label
from ta_tools.palme.tasks import language_table, tamp
from ta_tools.palme.tasks.questions import Oracle
from ta_tools.palme.tasks.scenes import cluttered

PROFILE = load_profile(robot_path("panda"))
AREA = PROFILE.workspace
SCENE = Scene(
    (
        SceneObject(0, "cube", "red", (0.45, -0.2, 0.02)),
        SceneObject(1, "cube", "green", (0.45, -0.2, 0.06)),
        SceneObject(2, "cube", "blue", (0.55, 0.0, 0.02)),
        SceneObject(3, "sphere", "pink", (0.4, 0.2, 0.02)),
    )
)
EPISODES = {
    "p1": lambda rng, show: tamp.plan_episode("p1", rng, AREA, 8, show),
    "p2": lambda rng, show: tamp.plan_episode("p2", rng, AREA, 8, show),
    **{
        kind: lambda rng, show, kind=kind: language_table.episode(
            kind, rng, Placer(AREA, PROFILE.hand), show
        )
        for kind in language_table.TASKS
    },
}


class Script:
    def __init__(self, *lines, confidence=1.0):
        self.lines, self.prompts, self.confidence = list(lines), [], confidence

    def write(self, prompt):
        self.prompts.append(prompt.text)
        return Writing(self.lines.pop(0) if self.lines[1:] else self.lines[0], self.confidence)


def play(kind, seed, choose):
    expert = []
    episode = EPISODES[kind](random.Random(seed), expert.append)
    next(episode)
    try:
        while True:
            episode.send(choose(expert))
    except StopIteration as end:
        return end.value


@pytest.mark.parametrize("kind", EPISODES)
def test_the_expert_passes_and_nonsense_fails(kind):
    for seed in range(5):
        assert play(kind, seed, lambda expert: expert[-1])
        for text in (": done", "hello", ": put #0 on #0", ": push #99 near #0", ": grasp #99"):
            assert not play(kind, seed, lambda _, text=text: text)


def test_labels_agree_with_the_checker():
    for seed in range(25):
        scene = cluttered(random.Random(seed), AREA)
        labels = label(scene, AREA)
        for a in (o for o in scene if o.movable):
            for region in REGIONS:
                truth = holds(Fact("at", a.id, word=region), scene, AREA)
                assert truth == (a.id in labels.having(f"at {region}"))
            for b in (o for o in scene if o.movable and o != a):
                for name, word in (("on", ""), ("near", ""), *(("side", side) for side in SIDES)):
                    truth = holds(Fact(name, a.id, (b.id,), word), scene, AREA)
                    assert truth == (b.id in labels.related(a.id, word or name))


def test_the_oracle_knows_what_is_feasible():
    oracle = Oracle(SCENE, label(SCENE, AREA), AREA)
    assert oracle.feasible(1, 2, 0).endswith("yes")
    assert oracle.feasible(1, 2, 2).endswith("no")
    assert oracle.feasible(0, 2, 0).endswith("no")
    assert oracle.can("on", 0, 2).endswith("yes , after moving #1")
    assert oracle.can("on", 2, 3).endswith("nothing stays on a sphere")


def carry_out(goal, script, dry_run=False):
    executive = Executive(PROFILE, KnownGoal(goal), Pilot(script, lambda scene: scene))
    executive.submit(0, "a task", dry_run)
    scene = SCENE
    while executive.busy:
        if instruction := executive.step(0, scene):
            item, target = scene[executive.progress.current.object_id], instruction.target
            scene = scene.with_objects(replace(item, position=target.position, yaw=target.yaw))
            executive.finish_instruction(0, Outcome())
    return executive.result, scene


def test_the_models_steps_are_carried_out():
    script = Script(": put #1 aside", ": put #0 on #2", ": done")
    result, scene = carry_out("on(red cube, blue cube)", script)
    assert (result.success, result.vetoes, len(script.prompts)) == (True, 0, 3)
    assert scene[0].rests_on(scene[2])
    assert "embodied language model" in result.decided_by
    assert "search planner" not in result.decided_by


def test_the_model_chooses_the_order():
    for first, second in ((2, 3), (3, 2)):
        script = Script(f": put #{first} at front", f": put #{second} at front", ": done")
        result, _ = carry_out("at(blue + pink, front)", script)
        assert result.vetoes == 0
        assert SCENE[first].color in result.subgoals[0]


@pytest.mark.parametrize(
    ("line", "vetoes"),
    [
        (": done", 2),
        ("gibberish", 3),
        (": put #3 aside", 3),
        (": put #0 on #2", 2),
        (": put #1 on #3", 3),
        (": put #9 aside", 3),
    ],
)
def test_a_wrong_step_is_vetoed_and_counted(line, vetoes):
    result, scene = carry_out("on(red cube, blue cube)", Script(line))
    assert (result.success, result.vetoes) == (True, vetoes)
    assert scene[0].rests_on(scene[2])
    assert scene[3] == SCENE[3]
    assert "search planner" in result.decided_by


def test_a_dry_run_does_not_credit_the_model():
    result, _ = carry_out("on(red cube, blue cube)", Script(": done"), dry_run=True)
    assert result.decided_by == ("language model", "search planner")


@pytest.mark.parametrize(
    ("question", "script", "code", "told"),
    [
        ("what is on red?", Script("#0 : #1"), 0, "The green cube."),
        ("what is in it?", Script("#0 : #1 and #2 and"), 0, "The green cube and the blue cube."),
        ("what is on red?", Script("#0 : #1", confidence=0.6), 2, "I am not sure"),
        ("what is on red?", Script(""), 2, "I cannot answer"),
        ("how heavy is it?", Script("? : unknown"), 2, "I cannot answer"),
        ("where is cyan?", Script("nothing : absent"), 3, "I see no such object"),
        ("where is the cube?", Script("several : unclear"), 4, "More than one"),
        (" ", Script(), 1, "The question is empty"),
        ("why " * 100, Script(), 1, "The question has 400"),
    ],
)
def test_an_answer_is_given_or_declined(question, script, code, told):
    reply = answer(script, question, Tokens(SCENE, "", None, None, None), AREA)
    assert reply.code == ErrorCode(code)
    assert reply.message.startswith(told)
    assert reply.confidence == (1.0 if reply.success else 0.0)
