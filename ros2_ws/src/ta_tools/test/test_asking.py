"""Which model answers a question, and `find`, `name_object` and `ask` in the running nodes."""

import subprocess
import sys

import pytest
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode
from ta_interfaces.srv import Ask, Find, NameObject
from ta_language_planner.asking.router import Router
from ta_language_planner.asking.topics import Route, Topic
from ta_tools.probe import Probe
from ta_tools.router.training import train
from ta_tools.session import private_session

PATIENCE = 120
SCENE = """objects:
  - {name: fruit, shape: mesh, mesh: household/banana, position: [0.55, -0.12, 0]}
  - {name: cube, shape: cube, color: red, position: [0.5, 0.15, 0.02]}
"""


@pytest.mark.parametrize(
    ("question", "topic", "premises"),
    [
        ("What is on the red cube?", Topic.SHAPES, ()),
        ("can you stack the red cube on the sphere?", Topic.ABILITY, ()),
        ("what is on the white mug?", Topic.PICTURE, ("white mug",)),
        ("is the red cube next to the samovar?", Topic.PICTURE, ("samovar",)),
        ("is there a banana?", Topic.PICTURE, ()),
        ("what colour is the table?", Topic.PICTURE, ()),
        ("how heavy is the red cube?", Topic.NEITHER, ()),
        ("what is the capital of France?", Topic.NEITHER, ()),
    ],
)
def test_a_question_is_routed_by_what_it_is_about(question, topic, premises):
    assert Router.load().route(question) == Route(topic, premises)


def test_the_router_can_be_trained(tmp_path):
    assert train(tmp_path, steps=60, seed=0)["right"] > 0.5
    assert (tmp_path / "router.safetensors").exists()


def test_the_nodes_name_and_discuss_an_everyday_thing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (scene := tmp_path / "scene.yaml").write_text(SCENE)
    stack = simulated_stack({"scene": str(scene), "world_model": "false"})
    with private_session(stack) as (_, client):
        Probe(client, stack.profile).wait_for(client.ready, "the nodes")
        banana, drill = client.call(Find, "find", PATIENCE, phrases=["banana", "drill"]).matches
        [found] = banana.object_ids
        assert not drill.object_ids
        assert client.call(NameObject, "name_object", PATIENCE, object_id=found, name="Bob").success
        [bob] = client.call(Find, "find", PATIENCE, phrases=["bob"]).matches
        assert list(bob.object_ids) == [found]
        assert client.call(Find, "find", PATIENCE, phrases=[""]).error_code == ErrorCode.BAD_INPUT

        reply = client.call(Ask, "ask", PATIENCE, question="what color is the banana?")
        assert "yellow" in reply.message.lower()
        assert "SmolVLM" in reply.answered_by
        reply = client.call(Ask, "ask", PATIENCE, question="what color is the teapot?")
        assert (reply.error_code, reply.message) == (ErrorCode.NO_SUCH_OBJECT, "I see no teapot.")
        assert client.node.count_subscribers("/tokens") == 0
        assert client.spin_until(lambda: not client.node.count_subscribers("/picture"), PATIENCE)

        domain = f"ROS_DOMAIN_ID={client.node.context.get_domain_id()}"
        look = ["env", domain, sys.executable, "-m", "ta_tools.cli", "look", "--save-frame"]
        subprocess.run([*look, "--wait=120", f"--out={tmp_path}"], check=True)
        assert (tmp_path / "001-depth.png").exists()
