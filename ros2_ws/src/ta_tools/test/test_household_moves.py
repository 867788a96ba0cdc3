"""The planner and the low level on household objects, given the points of their true meshes."""

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.checker import holds
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import parse
from ta_core.grounding import Grounder
from ta_core.placement import Placer
from ta_core.profile import load_profile
from ta_language_planner.search import plan
from ta_low_level.controller import Controller
from ta_low_level.policies import GEOMETRIC, load_policy
from ta_sim.scenes import parse_scene
from ta_sim.simulator import Simulator

PROFILE = load_profile(robot_path("panda"))
AREA = PROFILE.workspace
PLACES = [(0.58, -0.17), (0.45, 0.15), (0.38, -0.15)]


def table(*names, **first):
    def entry(name, x, y):
        if name == "cube":
            return {"shape": "cube", "color": "red", "size": 0.028, "position": [x, y, 0.014]}
        return {"shape": "mesh", "mesh": f"household/{name}", "position": [x, y, 0], "yaw": 0.6}

    objects = [{"name": n, **entry(n, *xy)} for n, xy in zip(names, PLACES, strict=False)]
    objects[0] |= first
    return Simulator(PROFILE, parse_scene({"objects": objects}))


def carry_out(simulator, goal, policy=GEOMETRIC):
    """The truth at the end, and the last outcome."""
    start, controller = simulator.truth(), Controller(PROFILE, policy)
    conditions = Grounder(start, AREA).conditions(parse(goal).stages[0])
    for move in plan(conditions, start, Placer(AREA, PROFILE.hand, PROFILE.camera.position)):
        controller.start(simulator.time, move.instruction(AREA), simulator.truth())
        while controller.busy:
            for command in controller.step(
                simulator.time, simulator.joint_state(), simulator.truth()
            ):
                simulator.command(command)
            simulator.advance(Controller.PERIOD)
        assert controller.outcome.success, controller.outcome.message
    simulator.advance(0.5)
    end = simulator.truth()
    assert all(holds(condition, end, AREA) for condition in conditions)
    movers = {i for condition in conditions for i in condition.subjects}
    assert all(o.gap(start[o.id]) < 0.003 for o in end.without(*movers))
    assert all(o.tilt < np.radians(20) for o in end if o.form)
    return end, controller.outcome


@pytest.mark.parametrize(
    ("names", "goal", "bottom"),
    [
        (("mug", "basket"), "in(#0, #1)", 0.005),
        (("ketchup", "tray"), "in(#0, #1)", 0.005),
        (("banana", "plate"), "on(#0, #1)", 0.007),
        (("apple", "soup_can"), "on(#0, #1)", 0.101),
        (("marker", "book"), "left_of(#0, #1)", 0.0),
        (("cube", "mug"), "in(#0, #1)", 0.004),
        (("tray",), "at(#0, middle)", 0.0),
    ],
)
def test_a_thing_ends_upright_where_it_is_sent(names, goal, bottom):
    end, _ = carry_out(table(*names), goal)
    assert end[0].bottom == pytest.approx(bottom, abs=0.004)


def test_a_mug_too_wide_to_span_is_lifted_by_its_wall():
    end, _ = carry_out(table("mug", "book", scale=1.25, mass=0.3), "on(#0, #1)")
    assert end[0].bottom == pytest.approx(0.0245, abs=0.002)


def test_two_things_share_a_large_top():
    end, _ = carry_out(table("soup_can", "book", "apple"), "on(#0 + #2, #1)")
    assert [end[k].bottom for k in (0, 2)] == pytest.approx([0.0245] * 2, abs=0.002)


def test_the_result_says_that_the_learned_policy_left_a_mug_to_geometry():
    _, outcome = carry_out(table("mug", "soup_can"), "near(#0, #1)", load_policy("hir"))
    assert outcome.decided_by == ("geometric skills",)


@pytest.mark.parametrize(
    ("names", "goal", "reason"),
    [
        (("book", "tray"), "in(#0, #1)", "it is too wide for the hand. I can only push it"),
        (("banana", "mug"), "in(#0, #1)", "There is no room for the yellow object in"),
        (("mug", "apple"), "on(#0, #1)", "nothing stays on the red object"),
        (("mug", "book"), "in(#0, #1)", "the blue object is solid"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(names, goal, reason):
    with pytest.raises(TaskError, match=reason) as refusal:
        carry_out(table(*names), goal)
    assert refusal.value.code == ErrorCode.IMPOSSIBLE
