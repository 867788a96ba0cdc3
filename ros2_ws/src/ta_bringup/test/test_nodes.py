import pytest
from ta_bringup.data import scene_path
from ta_bringup.nodes import simulated_stack


@pytest.mark.parametrize(
    ("given", "scene", "seed"),
    [
        ({}, "default", 0),
        ({"seed": "0"}, None, 0),
        ({"seed": "7"}, None, 7),
        ({"seed": "7", "scene": "bowls"}, "bowls", 7),
    ],
)
def test_a_seed_draws_the_scene_unless_one_is_named(given, scene, seed):
    sim = simulated_stack(given).nodes["ta_sim"]
    assert (sim["scene"], sim["seed"]) == (str(scene_path(scene)) if scene else "", seed)


def test_only_the_simulator_is_told_the_scene_and_all_are_told_the_viewpoint():
    nodes = simulated_stack({"viewpoint": "robot"}).nodes
    assert [package for package, parameters in nodes.items() if "scene" in parameters] == ["ta_sim"]
    assert {parameters["viewpoint"] for parameters in nodes.values()} == {"robot"}


def test_the_world_model_is_in_every_preset_unless_it_is_turned_off():
    assert "ta_world_model" in simulated_stack({}).nodes
    assert "ta_world_model" in simulated_stack({"preset": "learned"}).nodes
    assert "ta_world_model" not in simulated_stack({"world_model": "false"}).nodes


def test_the_low_level_is_told_when_it_will_read_images():
    assert "TA_OWN_POLICY" in simulated_stack({"policy": "mine.policy:Policy"}).environment
    assert "TA_OWN_POLICY" not in simulated_stack({}).environment


def test_only_the_argument_opens_dds_to_the_network(monkeypatch):
    variable = "ROS_AUTOMATIC_DISCOVERY_RANGE"
    monkeypatch.setenv(variable, "SUBNET")
    assert simulated_stack({}).environment[variable] == "LOCALHOST"
    assert simulated_stack({"discovery": "subnet"}).environment[variable] == "SUBNET"


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("planner", "magic", "planner: 'magic' is not one of auto, search"),
        ("policy", "magic", "is not one of auto, geometric"),
        ("preset", "magic", "is not one of default"),
        ("seed", "-1", "seed: '-1' is not a whole number"),
        ("seed", str(2**32), "is not a whole number from 0"),
        ("robot", "r2d2", "one of fr3, panda"),
        ("scene", "nowhere", "no scene 'nowhere'"),
        ("namespace", "left/2nd", "namespace: "),
        ("planner_weights", "nowhere", "planner_weights: there is no folder"),
        ("world_model_weights", "/", "world_model_weights: / is not from"),
        ("palme_weights", "nowhere", "palme_weights: there is no folder"),
    ],
)
def test_a_bad_argument_is_named(name, value, complaint):
    with pytest.raises((ValueError, OSError), match=complaint):
        simulated_stack({name: value})
