"""Users' own parts, from a copy of the example package outside the workspace."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from ta_bringup.data import robot_path, scene_path
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import load_profile
from ta_perception.perception import Perception
from ta_sim.scenes import load_scene
from ta_sim.simulator import Simulator
from ta_tools import cli
from ta_tools.batch import run_task
from ta_tools.bench.tasks import KnownGoal
from ta_tools.parts import load_parts
from ta_tools.probe import Probe
from ta_tools.session import private_session

PROFILE = load_profile(robot_path("panda"))
SCENE = load_scene(scene_path("default"))
PLAIN = {"policy": "geometric", "world_model": "false"}
FAULTY = """
import numpy as np
from ta_core.checker import Fact
from ta_low_level.own_policy import Motion

class Part:
    def __init__(self, profile, weights): pass
class Diver(Part):
    def act(self, seen):
        seen.tool[2, 3] = -0.05
        return Motion(seen.tool)
class Wild(Part):
    def act(self, seen): return Motion(seen.joints * np.nan)
class Idle(Part):
    def act(self, seen): return None
class Broken(Part):
    def act(self, seen): return 1 / 0
class Dreamer(Part):
    def propose(self, scene, conditions, searched): return [Fact("on", 77, (78,))]
"""


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    shutil.copytree(Path(__file__).parents[4] / "examples/my_parts", folder / "my_parts")
    (folder / "faulty_parts.py").write_text(FAULTY)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", str(folder), prepend=":")
        yield
    for name in [name for name in sys.modules if name.startswith(("my_parts", "faulty_parts"))]:
        del sys.modules[name]


def run(goal, **given):
    parts = load_parts(PROFILE, PLAIN | given)
    return run_task(PROFILE, KnownGoal(goal), goal, SCENE, parts=parts)


def test_the_nodes_run_a_users_detector_planner_and_policy():
    own = {
        "detector": "my_parts.detector:ColourfulThings",
        "planner": "my_parts.planner:SideFirst",
        "policy": "my_parts.policy:ByEye",
    }
    stack = simulated_stack(PLAIN | own | {"real_time": "false"})
    with private_session(stack) as (_, client):
        probe = Probe(client, stack.profile)
        probe.wait_for(client.ready, "the nodes")
        goal = client.send("put the red one on the blue one")
        probe.wait_for(goal.poll, "a result")
        assert goal.poll().success, goal.poll().message
        assert {"SideFirst", "ByEye"} <= set(goal.result.decided_by)
        probe.let_pass(0.5)
        assert probe.truth[0].rests_on(probe.truth[1])


def test_a_detectors_labels_reach_the_scene():
    parts = load_parts(PROFILE, PLAIN | {"detector": "my_parts.detector:ColourfulThings"})
    simulator = Simulator(PROFILE, SCENE)
    scene = Perception(PROFILE, parts.detector).update(simulator.frame(), simulator.joint_state())
    simulator.close()
    assert [o.label for o in scene] == ["trinket"] * len(SCENE.objects)


def test_a_planner_is_trained_and_then_gets_its_weights(tmp_path, capsys):
    planner = "my_parts.planner:SideFirst"
    assert cli.main(["train", planner, "--out", str(tmp_path), "right", "right", "left"]) == 0
    assert json.loads(capsys.readouterr().out) == {"agreement": pytest.approx(2 / 3)}
    goal = "at(all green cube, back)"
    untrained = run(goal + "; at(all yellow cube, front)", planner=planner).result
    trained = run(
        goal + "; at(all yellow cube, front)", planner=planner, own_weights=str(tmp_path)
    ).result
    assert untrained.success and trained.success
    assert untrained.subgoals[0] != trained.subgoals[0]


def test_a_planner_that_dreams_is_vetoed():
    result = run("on(red, blue)", planner="faulty_parts:Dreamer").result
    assert result.success and result.vetoes == 1 and "Dreamer" not in result.decided_by


@pytest.mark.parametrize(
    ("policy", "codes"),
    [
        ("Diver", {ErrorCode.UNSAFE_COMMAND, ErrorCode.NO_PATH, ErrorCode.GOAL_NOT_REACHED}),
        ("Wild", {ErrorCode.UNSAFE_COMMAND}),
        ("Idle", {ErrorCode.GOAL_NOT_REACHED}),
        ("Broken", {ErrorCode.NO_RESPONSE}),
    ],
)
def test_a_bad_policy_moves_nothing_and_claims_nothing(policy, codes):
    episode = run("on(red, blue)", policy=f"faulty_parts:{policy}")
    assert episode.result.code in codes, episode.result.message
    home = dict(zip(PROFILE.arm.joints, PROFILE.arm.home, strict=True))
    assert all(abs(j.positions[n] - q) < 2e-3 for _, j in episode.views for n, q in home.items())


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("nowhere:Thing", "cannot be imported"), ("faulty_parts:Part", "needs a method act")],
)
def test_a_part_that_does_not_load_is_named(name, complaint):
    with pytest.raises(TaskError, match=f"{name} {complaint}"):
        load_parts(PROFILE, PLAIN | {"policy": name})


def test_a_users_encoder_is_trained_and_makes_tokens(tmp_path):
    from dataclasses import replace

    from ta_perception.encoders.catalogue import Tokenizer
    from ta_tools.palme import training
    from ta_tools.palme.presets import PRESETS

    encoder = "my_parts.encoder:MeanPixel"
    config = replace(PRESETS["debug"], encoders=(encoder,), steps=1, layers=1, episodes=0)
    training.train(config, tmp_path, None)
    [tokens] = Tokenizer.load(PROFILE, tmp_path, encoder).tokens([SCENE.as_scene()])
    assert len(tokens.vectors) == len(SCENE.objects) and tokens.encoder.startswith(encoder)
