"""The shipped PaLM-E weights: in the nodes over DDS, in batch runs, and on its benchmarks."""

import json
import random
import subprocess
import sys

import pytest
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode
from ta_interfaces.srv import Ask
from ta_language_planner.palme.sentence import SCENE, Prompt
from ta_tools.bench.tasks import KnownGoal
from ta_tools.palme.bundle import Bundle
from ta_tools.palme.scoring import benchmarks, play
from ta_tools.palme.tasks import tamp
from ta_tools.parts import load_parts
from ta_tools.probe import Probe
from ta_tools.run import run_line
from ta_tools.session import private_session

ARGUMENTS = {"scene": "stacks", "real_time": "false"}
PROFILE = simulated_stack(ARGUMENTS).profile


@pytest.fixture(scope="module")
def bundle():
    return Bundle(PROFILE, None)


def test_the_model_plans_a_task_and_answers_about_it():
    with private_session(simulated_stack(ARGUMENTS | {"planner": "palme"})) as (_, client):
        probe = Probe(client, PROFILE)
        probe.wait_for(client.ready, "the nodes")
        worked = "did putting the red cube on the blue cube work?"
        assert probe.call(Ask, "ask", question=worked).message == "No."
        goal = client.send("put the red cube on the blue cube")
        probe.wait_for(goal.poll, "a result")
        assert (goal.result.success, goal.result.vetoes, len(goal.result.subgoals)) == (True, 0, 3)
        assert "search planner" not in goal.result.decided_by
        assert probe.truth[0].rests_on(probe.truth[2])
        assert probe.call(Ask, "ask", question=worked).message == "Yes."


def test_the_first_question_loads_the_model():
    with private_session(simulated_stack(ARGUMENTS)) as (_, client):
        probe = Probe(client, PROFILE)
        probe.wait_for(client.ready, "the nodes")
        assert client.node.count_subscribers("/tokens") == 0
        domain = f"ROS_DOMAIN_ID={client.node.context.get_domain_id()}"
        command = ["env", domain, sys.executable, "-m", "ta_tools.cli", "ask"]
        asked = subprocess.run(
            [*command, "what is on the red cube?"], capture_output=True, text=True
        )
        assert (asked.returncode, asked.stdout) == (0, "The green cube.\n")
        for question, code in [
            ("how heavy is the red cube?", ErrorCode.NOT_UNDERSTOOD),
            ("where is the pink bowl?", ErrorCode.NO_SUCH_OBJECT),
            ("", ErrorCode.BAD_INPUT),
        ]:
            assert probe.call(Ask, "ask", question=question).error_code == code


@pytest.mark.parametrize("encoder", ["state", "masked"])
def test_a_batch_run_tells_twins_apart(encoder):
    parts = load_parts(PROFILE, {"planner": "palme", "encoder": encoder})
    objects = [
        {"name": name, "shape": "cube", "color": "red", "position": [0.5, y, 0.02]}
        for name, y in (("left", -0.15), ("right", 0.15))
    ]
    line = json.dumps({"id": 0, "task": "stack them", "scene": {"objects": objects}}).encode()
    result = run_line(PROFILE, KnownGoal("on(leftmost cube, rightmost cube)"), line, 1, parts=parts)
    assert (result["success"], result["vetoes"]) == (True, 0)
    assert result["final"]["left"] == pytest.approx([0.5, 0.15, 0.06], abs=0.004)


def test_each_benchmark_is_passed(bundle):
    episodes = [make(random.Random(0)) for make in benchmarks(PROFILE).values()]
    assert all(play(bundle.model, bundle.tokenizer, episodes))


def test_writing_together_changes_nothing(bundle):
    starts = [next(tamp.plan_episode("p2", random.Random(k), PROFILE.workspace)) for k in range(4)]
    prompts = [
        Prompt(f"{SCENE} {text}", tuple(bundle.tokenizer.tokens([scene]))) for scene, text in starts
    ]
    together = [writing.text for writing in bundle.model.write_all(prompts)]
    assert together == [bundle.model.write(prompt).text for prompt in prompts]
