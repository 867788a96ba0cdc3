"""The executive in an ideal world, where each instruction is carried out exactly.

Tasks are given as goals, so that these tests are about planning and conversation alone.
"""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.clearance import best_grasp, body_clearance
from ta_core.errors import ErrorCode
from ta_core.foresight import Belief, Prospect
from ta_core.instruction import Outcome
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_language_planner.executive import GET_CLEAR, Executive
from ta_language_planner.reading import Reading
from ta_sim.scenes import random_scene

PROFILE = load_profile(robot_path("panda"))


class GoalsAsTasks:
    def read(self, task, literally=False):
        return Reading(task.removesuffix("?"), 0.3 if task.endswith("?") else 1.0)


class World:
    def __init__(self, *objects):
        self.scene, self.executive = Scene(objects), Executive(PROFILE, GoalsAsTasks())
        self.moved = []

    def do(self, task, dry_run=False, after_move=lambda: None):
        self.moved = []
        self.executive.submit(0.0, task, dry_run)
        while self.executive.busy:
            if instruction := self.executive.step(0.0, self.scene):
                self.move(self.executive.progress.current.object_id, instruction.target)
                self.executive.finish_instruction(0.0, Outcome())
                after_move()
        return self.executive.result

    def move(self, i, target):
        item = self.scene[i]
        placed = replace(item, position=target.position, yaw=target.yaw)
        assert not self.scene.load(item)
        assert min(best_grasp(PROFILE.hand, o, self.scene)[1] for o in (item, placed)) > 0
        assert body_clearance(placed, np.array(placed.xy), self.scene) > 0
        assert placed.bottom < 0.005 or self.scene.support(placed)
        self.scene = self.scene.with_objects(placed)
        self.moved.append(i)

    def on(self, upper, lower):
        return self.scene[upper].rests_on(self.scene[lower])


def cube(i, color, x, y, level=0):
    return SceneObject(i, "cube", color, (x, y, 0.02 + 0.04 * level))


@pytest.fixture
def world():
    return World(
        cube(0, "red", 0.4, -0.2),
        cube(1, "blue", 0.5, 0.0),
        cube(2, "green", 0.5, 0.0, 1),
        cube(3, "pink", 0.6, -0.2),
        cube(4, "pink", 0.6, 0.2),
    )


def crowded(seed, **options):
    spec = random_scene(
        np.random.default_rng(seed), PROFILE.workspace, 6 + seed, stacks=2, **options
    )
    return World(*spec.as_scene())


def test_a_blocker_is_cleared_and_bystanders_stay(world):
    result = world.do("on(red, blue)")
    assert result.success and world.on(0, 1) and world.moved == [2, 0]
    assert result.subgoals == ("put the green cube aside", "put the red cube on the blue cube")


def test_a_goal_that_holds_and_a_dry_run_move_nothing(world):
    assert world.do("on(green, blue)").success and not world.moved
    assert world.do("keep(all thing)").success and not world.moved
    planned = world.do("swap(red + blue)", dry_run=True)
    assert planned.success and not world.moved
    assert world.do("swap(red + blue)").subgoals == planned.subgoals


@pytest.mark.parametrize("seed", range(6))
def test_lines_towers_and_sorts_on_crowded_tables(seed):
    line, tower, sort = crowded(seed), crowded(seed), crowded(seed, twins=3)
    assert line.do("line(all cube, horizontal)").success
    assert np.ptp([o.position for o in line.scene], axis=0)[[0, 2]].max() < 0.015
    assert tower.do("tower(#0 + #1 + #2 + #3 + #4, up)").success
    assert all(tower.on(upper, lower) for lower, upper in pairwise(range(5)))
    assert sort.do("sort(all cube, color)").success
    assert all((a.gap(b) < 0.1) == (a.color == b.color) for a, b in combinations(sort.scene, 2))


@pytest.mark.parametrize("xy", [(0.5, 0.15), (0.5012, 0.1983)])
def test_a_bowl_takes_eight_cubes_in_two_layers_wherever_it_stands(xy):
    bowl = SceneObject(9, "bowl", "red", (*xy, 0.02), (0.16, 0.16, 0.04))
    world = World(bowl, *(cube(i, "red", 0.33 + 0.048 * i, -0.2 + i % 2 / 10) for i in range(8)))
    assert world.do("sort(all cube, color)").success
    assert all(o.gap(bowl) < 0.06 and o.position[2] < 0.07 for o in world.scene)


def test_sorting_uses_bowls_of_the_cubes_colours_and_leaves_a_cube_that_has_none():
    bowls = [
        SceneObject(i, "bowl", color, (0.4, y, 0.02), (0.16, 0.16, 0.04))
        for i, color, y in ((8, "red", -0.2), (9, "blue", 0.2))
    ]
    world = World(
        *bowls, cube(0, "red", 0.6, 0.2), cube(1, "blue", 0.6, 0), cube(2, "pink", 0.6, -0.2)
    )
    assert world.do("sort(all cube, color)").success and sorted(world.moved) == [0, 1]
    assert world.scene[0].is_inside(bowls[0]) and world.scene[1].is_inside(bowls[1])


def test_a_tower_comes_down_to_free_a_member_at_its_foot():
    built = [cube(level, "red", 0.39, 0.18, level) for level in range(3)]
    world = World(*built, cube(3, "blue", 0.42, -0.1), cube(4, "pink", 0.49, 0.2))
    assert world.do("tower(#0 + #1 + #2 + #3 + #4, up)").success
    assert all(world.on(upper, lower) for lower, upper in pairwise(range(5)))


def test_later_stages_keep_earlier_stacks_and_add_up_shifts(world):
    assert world.do("on(red, #3) then on(#3, #4)").success
    assert world.on(0, 3) and world.on(3, 4)
    assert world.do("shift(green, left, 10 cm) then shift(green, back, 5 cm)").success
    assert world.scene[2].xy == pytest.approx((0.45, -0.1), abs=0.004)


@pytest.mark.parametrize(
    ("task", "code"),
    [
        (" \n", ErrorCode.BAD_INPUT),
        ("x" * 1001, ErrorCode.BAD_INPUT),
        ("refuse(unrelated)", ErrorCode.NOT_UNDERSTOOD),
        ("undo", ErrorCode.NOT_UNDERSTOOD),
        ("yes", ErrorCode.NOT_UNDERSTOOD),
        ("on(red, green) then on(cyan, red)", ErrorCode.NO_SUCH_OBJECT),
        ('on("stapler", red)?', ErrorCode.NO_SUCH_OBJECT),
        ("on(pink, red)", ErrorCode.AMBIGUOUS),
        ("on(red, green); on(green, red)", ErrorCode.IMPOSSIBLE),
        ("on(red, blue); keep(green)", ErrorCode.IMPOSSIBLE),
        ("at(red, middle) then shift(red, left, 1 m)", ErrorCode.IMPOSSIBLE),
    ],
)
def test_refusals_come_before_any_motion(world, task, code):
    assert world.do(task).code == code and not world.moved


def test_it_replans_when_the_world_changes(world):
    shoves = [cube(0, "red", 0.35, 0.1)]

    def knock_off():
        if shoves and world.on(0, 1):
            world.scene = world.scene.with_objects(shoves.pop())

    assert world.do("on(red, blue)", after_move=knock_off).success
    assert world.moved == [2, 0, 0] and world.on(0, 1)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda s: s.with_objects(cube(0, "red", 0.35, 0.1)), ErrorCode.GOAL_NOT_REACHED),
        (lambda s: s.without(0), ErrorCode.OBJECT_LOST),
        (lambda s: s.with_objects(replace(s[0], visible=False)), ErrorCode.GOAL_NOT_REACHED),
    ],
)
def test_success_needs_the_goal_in_view(world, spoil, code):
    result = world.do(
        "on(red, green)", after_move=lambda: setattr(world, "scene", spoil(world.scene))
    )
    assert result.code == code


def test_it_waits_for_a_fresh_clear_view_and_then_gives_up(world):
    executive = world.executive
    executive.submit(5.0, "on(red, green)")
    assert executive.step(5.1, replace(world.scene, stamp=4.9)) is None
    assert executive.step(5.2, replace(world.scene, stamp=5.1, arm_clear=False)) == GET_CLEAR
    executive.finish_instruction(6.0, Outcome())
    assert executive.step(17.0, replace(world.scene, stamp=5.5)) is None
    assert executive.result.code == ErrorCode.STALE_SENSOR


def test_a_question_takes_just_the_answer_and_then_the_other_one(world):
    asked = world.do("near(pink, red)")
    assert "the leftmost pink cube or the rightmost pink cube" in asked.message
    assert world.do("answer(cylinder)").code == ErrorCode.NO_SUCH_OBJECT
    assert world.do("answer(rightmost)").success and world.moved == [4]
    assert world.do("answer(other)").success and world.moved == [3]
    assert world.do("answer(red)").code == ErrorCode.NOT_UNDERSTOOD


def test_undo_restores_blockers_too(world):
    start = world.scene
    world.do("on(red, blue)")
    assert world.do("undo").success
    assert all(world.scene[o.id].position == pytest.approx(o.position, abs=0.004) for o in start)


def test_it_and_the_same(world):
    world.do("at(red cube, back right)")
    assert world.do("same(green)").success and world.moved == [2]
    assert world.scene[2].xy[0] < 0.43 and world.scene[2].xy[1] > 0.17
    assert world.do("on(it, blue)").success and world.on(2, 1)


def test_when_unsure_it_asks_and_only_the_next_task_may_say_yes(world):
    asked = world.do("on(red, green)?")
    assert asked.code == ErrorCode.NOT_UNDERSTOOD and not world.moved
    assert "the red cube on the green cube" in asked.message
    assert world.do("yes").success and world.on(0, 2)
    world.do("table(red)?")
    world.do("refuse(unrelated)")
    assert not world.do("yes").success and not world.moved


@pytest.mark.parametrize("retry", ["undo", "again"])
def test_an_undo_that_broke_off_can_be_asked_for_again(world, retry):
    start, executive = world.scene, world.executive
    world.do("on(red, blue)")
    executive.submit(0.0, "undo")
    assert executive.step(0.0, world.scene)
    executive.finish_instruction(0.0, Outcome(ErrorCode.STOPPED, "The arm is stopped."))
    assert world.do(retry).success
    assert all(world.scene[o.id].position == pytest.approx(o.position, abs=0.004) for o in start)


def test_an_unsure_reading_asks_no_question_that_cannot_be_answered(world):
    result = world.do("near(pink, red)?")
    assert result.code == ErrorCode.NOT_UNDERSTOOD and "?" not in result.message
    assert "the leftmost pink cube or the rightmost pink cube" in result.message


WALLS = [(0.5, 0.07, 0.045), (0.57, -0.025, 0.045)]


def big(label):
    return SceneObject(1, label, "blue", (0.5, 0.1, 0.045), (0.09, 0.09, 0.09))


@pytest.mark.parametrize(
    ("others", "task", "cause"),
    [
        ([cube(1, "blue", 0.8, 0.42)], "on(blue, red)", "cannot reach the blue cube"),
        ([cube(1, "blue", 0.5, 0.38)], "on(red, blue)", "Move the blue cube into it"),
        ([big("cube")], "on(blue, red)", "too wide"),
        ([big("sphere")], "at(blue, left)", "neither lift nor push"),
        ([cube(1, "blue", 0.4, -0.2, 1)], "at(red, right); keep(blue)", "asked me to leave"),
        (
            [cube(1 + i, "blue", 0.5 + i % 2 * 0.04, i // 2 * 0.04) for i in range(4)],
            "tower(all blue)",
            "fingers do not fit",
        ),
        (
            [SceneObject(1, "bowl", "blue", (0.5, 0.1, 0.02), (0.06, 0.06, 0.04))],
            "in(red, bowl)",
            "no room for the red cube in the blue bowl",
        ),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(others, task, cause):
    result = World(cube(0, "red", 0.4, -0.2), *others).do(task)
    assert result.code == ErrorCode.IMPOSSIBLE and cause in result.message


def test_the_search_ends_when_no_neighbour_that_may_move_is_in_the_way():
    walls = [replace(big("cube"), id=i, position=p) for i, p in enumerate(WALLS, 4)]
    stack = [cube(0, "red", 0.5, 0.0), cube(1, "green", 0.5, 0.0, 1)]
    world = World(*stack, cube(2, "pink", 0.45, -0.08), cube(3, "cyan", 0.35, -0.25), *walls)
    result = world.do("on(cyan, red); keep(all blue)")
    assert result.code == ErrorCode.IMPOSSIBLE and not world.moved


class Foreboding:
    """Imagines harm from every move while `danger` is set."""

    danger = False

    def imagine(self, scene, instructions, alternatives=False):
        return [Prospect(scene, float(self.danger)) for _ in instructions]


@pytest.mark.parametrize(
    ("news", "danger", "breaks_off"),
    [
        ({}, True, False),
        ({"boundaries": (0,)}, False, False),
        ({"boundaries": (0,)}, True, True),
        ({"surprising": (3,)}, False, False),
        ({"surprising": (1,)}, False, True),
        ({"surprising": (1,), "stamp": 0.0}, False, False),
    ],
)
def test_it_decides_again_at_boundaries_and_breaks_off_on_surprise(world, news, danger, breaks_off):
    executive = Executive(PROFILE, GoalsAsTasks(), imagination=(imagination := Foreboding()))
    executive.submit(0.0, "on(red, green)")
    assert executive.step(0.0, world.scene)
    imagination.danger = danger
    executive.notice(Belief(**{"stamp": 1.0, "states": {}, **news}))
    executive.step(1.0, world.scene)
    assert executive.wants_cancel == breaks_off


def test_a_goal_met_by_putting_the_load_down_was_not_already_so(world):
    executive = world.executive
    executive.submit(0.0, "table(red)")
    assert executive.step(0.0, replace(world.scene, arm_clear=False)) == GET_CLEAR
    executive.finish_instruction(0.0, Outcome())
    executive.step(0.0, world.scene)
    assert executive.result.message == "Done: the red cube on the table."


def test_giving_up_counts_tries_and_quotes_the_low_level(world):
    executive = world.executive
    executive.submit(0.0, "on(red, green)")
    while executive.step(0.0, world.scene):
        executive.finish_instruction(0.0, Outcome(ErrorCode.NO_PATH, "The arm has no room."))
    assert executive.result.message.endswith("after 7 tries. The arm has no room.")


def test_what_the_arm_may_hide_is_refused_once_and_then_looked_for(world):
    executive, hidden = world.executive, replace(world.scene.without(0), arm_clear=False)
    executive.submit(0.0, "on(red, green)")
    assert executive.step(0.0, hidden) is None and "ask again" in executive.result.message
    executive.submit(0.0, "on(red, green)")
    assert executive.step(0.0, hidden) == GET_CLEAR


def test_with_nothing_known_the_arm_gets_out_of_the_way_first(world):
    world.executive.submit(0.0, "on(red, green)")
    assert world.executive.step(0.0, Scene((), arm_clear=False)) == GET_CLEAR
