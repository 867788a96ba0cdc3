"""What the shipped weights imagine, against what MuJoCo does."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction, Target
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_sim.tabletop import Tabletop
from ta_world_model.arm_model import ArmModel
from ta_world_model.imagination import Imaginer

PROFILE = load_profile(robot_path("panda"))


def thing(i, x, y, bottom=0.0, width=0.04, label="cube"):
    return SceneObject(i, label, "red", (x, y, bottom + width / 2), (width,) * 3)


def move(i, x, y, z, skill=""):
    return Instruction("", f"table(#{i})", Target((x, y, z)), skill)


LEANING = Scene(
    (
        thing(0, 0.5, 0.0),
        thing(1, 0.5, 0.010, 0.04),
        thing(2, 0.5, 0.025, 0.08),
        thing(3, 0.4, -0.2, width=0.06),
        thing(4, 0.6, -0.2, label="sphere"),
    )
)


@pytest.fixture(scope="module")
def imagine():
    return Imaginer(PROFILE, ArmModel.load()).imagine


def fallen(scene, meant):
    return {o.id for o in meant if math.dist(o.position, scene[o.id].position) > 0.01}


def test_a_pile_with_a_thing_that_is_no_plain_shape_is_not_judged(imagine):
    corners = np.array(list(product((-0.02, 0.0, 0.02), repeat=3)), np.float32)
    scene = LEANING.with_objects(replace(LEANING[0], label="object", points=corners))
    [prospect] = imagine(scene, [move(3, 0.5, 0.025, 0.15)])
    assert prospect.risk == 0 and prospect.scene[2] == scene[2]


def test_a_leaning_stack_falls_under_a_load_unless_that_is_set_back(imagine):
    places = [(0.5, 0.025, 0.15), (0.5, 0.015, 0.15)]
    prospects = imagine(LEANING, [move(3, *place) for place in places], alternatives=True)
    for place, prospect, harmed in zip(places, prospects, ({1, 2, 3}, set()), strict=True):
        meant = LEANING.with_objects(replace(LEANING[3], position=place))
        assert (
            fallen(prospect.scene, meant) == fallen(Tabletop(meant).settle(meant), meant) == harmed
        )
    assert prospects[0].risk > 0.7 and prospects[1].risk < 0.3
    load = prospects[0].scene[3]
    assert load.bottom < 0.03 and load.xy[1] > 0.07


def test_a_sphere_rolls_off_an_edge_and_stays_in_the_middle(imagine):
    edge, middle = imagine(LEANING, [move(4, x, -0.2, 0.08) for x in (0.438, 0.4)], True)
    assert edge.risk > 0.7 and edge.scene[4].xy[0] > 0.45
    assert middle.risk < 0.1 and middle.scene[4].position == (0.4, -0.2, 0.08)


def test_a_push_hits_what_a_lift_passes_over(imagine):
    scene = Scene((thing(0, 0.5, -0.1), thing(1, 0.5, 0.0), thing(2, 0.6, 0.0)))
    moves = [move(0, 0.5, 0.07, 0.02, skill) for skill in ("push", "pick_and_place")]
    pushed, lifted = imagine(scene, moves, alternatives=True)
    assert pushed.risk > 0.8 and pushed.scene[1].xy[1] > 0.03 and pushed.scene[2] == scene[2]
    assert lifted.risk < 0.1 and lifted.scene.without(0) == scene.without(0)


def test_each_instruction_starts_from_what_the_last_one_left(imagine):
    scene = Scene(tuple(thing(i, 0.5, 0.1 * i - 0.2) for i in range(5)))
    prospects = imagine(scene, [Instruction("", f"on(#{i + 1}, #{i})") for i in range(4)])
    assert max(p.risk for p in prospects) < 0.1
    assert prospects[-1].scene[4].position == pytest.approx((0.5, -0.2, 0.18))


@pytest.mark.parametrize(
    ("instruction", "code", "cause"),
    [
        (Instruction("", "on(#3, #9)"), ErrorCode.NO_SUCH_OBJECT, "#9"),
        (Instruction("", "on(#"), ErrorCode.BAD_INPUT, "in place of"),
        (move(3, math.nan, 0, 0), ErrorCode.BAD_INPUT, "finite"),
        (move(3, 0.4, 0.2, 0.03, "throw"), ErrorCode.BAD_INPUT, "no skill 'throw'"),
        (move(0, 0.4, 0.2, 0.02), ErrorCode.IMPOSSIBLE, "carries"),
        (move(3, 0.5, 0.0, 0.03), ErrorCode.IMPOSSIBLE, "run into"),
        (move(2, 0.4, 0.2, 0.02, "push"), ErrorCode.IMPOSSIBLE, "along the table"),
    ],
)
def test_what_cannot_be_tried_is_refused_with_its_cause(imagine, instruction, code, cause):
    with pytest.raises(TaskError, match=cause) as refusal:
        imagine(LEANING, [instruction])
    assert refusal.value.code == code
