"""Selectors, the checker and the captioner, on one table whose answers are known."""

import pytest
from ta_bringup.data import robot_path
from ta_core import captioner
from ta_core.binding import bind, ids
from ta_core.checker import unmet
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import parse
from ta_core.grounding import Grounder
from ta_core.instruction import Instruction, Target
from ta_core.placement import resolve_instruction
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_core.selection import Resolver
from ta_core.workspace import Workspace

AREA = Workspace((0.3, 0.7), (-0.3, 0.3))
TABLE = Scene(
    (
        SceneObject(0, "cube", "red", (0.50, -0.25, 0.02)),
        SceneObject(1, "cube", "red", (0.65, 0.25, 0.025), (0.05, 0.05, 0.05)),
        SceneObject(2, "cube", "blue", (0.50, 0.00, 0.02)),
        SceneObject(3, "cylinder", "green", (0.50, 0.00, 0.06)),
        SceneObject(4, "sphere", "yellow", (0.50, -0.07, 0.02)),
        SceneObject(5, "bowl", "blue", (0.39, 0.19, 0.02), (0.16, 0.16, 0.04)),
        SceneObject(6, "cube", "pink", (0.39, 0.19, 0.024)),
    )
)


def conditions(text, area=AREA):
    return Grounder(TABLE, area).conditions(bind(parse(text), Resolver(TABLE, area)).stages[0])


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("blue", [2]),
        ("all red", [0, 1]),
        ("cube matching(bowl)", [2]),
        ("all cube mismatched(all bowl + #0)", [6]),
        ("all it", [0, 1, 2, 3, 4, 6]),
        ("all thing", [0, 1, 2, 3, 4, 6]),
        ("all cube not(red + pink)", [2]),
        ("all red not(leftmost)", [1]),
        ("leftmost red cube", [0]),
        ("leftmost(2) cube", [2]),
        ("2 rightmost cube", [1, 6]),
        ("largest cube", [1]),
        ("frontmost thing", [1]),
        ("red nearest(sphere)", [0]),
        ("cube farthest(sphere)", [1]),
        ("cube nearest(inner)", [6]),
        ("red nearest(front right)", [1]),
        ("on(blue cube)", [3]),
        ("under(green)", [2]),
        ("in(bowl)", [6]),
        ("top thing", [3]),
        ("bottom thing", [2]),
        ("all stacked", [2, 3]),
        ("left_of(sphere)", [0]),
        ("all cube at(right)", [1, 6]),
        ("leftmost red + other red", [0, 1]),
        ('"pink"', [6]),
    ],
)
def test_selectors(selector, expected):
    bound = bind(parse(f"table({selector})"), Resolver(TABLE, AREA))
    assert list(ids(bound.first.args[0])) == expected


@pytest.mark.parametrize(
    ("goal", "true"),
    [
        ("on(green, blue)", True),
        ("on(blue, green)", False),
        ("in(pink, blue)", True),
        ("table(pink)", False),
        ("table(green)", False),
        ("left_of(sphere, blue)", True),
        ("left_of(sphere, blue, 3 cm)", True),
        ("left_of(sphere, blue, 6 cm)", False),
        ("right_of(sphere, blue)", False),
        ("left_of(#0, blue)", False),
        ("near(sphere, blue)", True),
        ("near(green, sphere)", False),
        ("against(sphere, blue)", False),
        ("at(#1, front right)", True),
        ("at(#1, back right)", False),
        ("at(blue, middle)", True),
        ("tower(green + blue)", True),
        ("tower(green + blue, up)", False),
        ("tower(all thing at(middle) not(sphere), down)", True),
        ("line(#0 + sphere + blue, right)", True),
        ("line(#0 + sphere + blue, left)", False),
        ("line(#0 + sphere + blue, vertical)", False),
        ("line(all red + blue)", False),
        ("group(sphere + blue)", True),
        ("spread(sphere + blue)", False),
        ("corners(#1 + pink)", True),
        ("clear(blue)", False),
        ("clear(sphere)", True),
        ("shift(sphere, left)", False),
        ("swap(all red)", False),
    ],
)
def test_checker(goal, true):
    assert (not unmet(conditions(goal), TABLE, AREA)) == true


def test_the_robots_viewpoint_flips_directions_but_not_its_own_side():
    area = Workspace(AREA.x, AREA.y, "robot")
    goal = "right_of(sphere, blue); at(#1, back left); at(pink, inner)"
    assert not unmet(conditions(goal, area), TABLE, area)


@pytest.mark.parametrize(
    ("goal", "code", "words"),
    [
        ("on(red cube, blue)", ErrorCode.AMBIGUOUS, "the leftmost red cube or the rightmost red"),
        ("on(orange cube, blue)", ErrorCode.NO_SUCH_OBJECT, "2 red cubes"),
        ('table("banana")', ErrorCode.NO_SUCH_OBJECT, "banana"),
        ("tower(3 red)", ErrorCode.NO_SUCH_OBJECT, "I see 2"),
        ("table(it)", ErrorCode.AMBIGUOUS, "Name the object"),
        ("on(pink, sphere)", ErrorCode.IMPOSSIBLE, "nothing stays on the yellow sphere"),
        ("on(pink, pink)", ErrorCode.IMPOSSIBLE, "itself"),
        ("in(pink, green)", ErrorCode.IMPOSSIBLE, "solid"),
        ("at(bowl, left)", ErrorCode.IMPOSSIBLE, "fixed"),
        ("shift(#0, left, 10 cm)", ErrorCode.IMPOSSIBLE, "work area"),
        ("shift(#0, right, 2 mm)", ErrorCode.IMPOSSIBLE, "1 cm or more"),
        ("sort(sphere + pink, color, towers)", ErrorCode.IMPOSSIBLE, "no two"),
        ("corners(all thing)", ErrorCode.IMPOSSIBLE, "6 corners"),
    ],
)
def test_refusals_name_their_cause(goal, code, words):
    with pytest.raises(TaskError, match=words) as caught:
        conditions(goal)
    assert caught.value.code == code


def test_captions():
    captions = {captioner.describe(f, TABLE, AREA) for f in captioner.true_facts(TABLE, AREA)}
    assert {
        "the green cylinder on the blue cube",
        "the pink cube in the blue bowl",
        "the yellow sphere to the left of the blue cube",
        "the rightmost red cube in the front right corner",
    } <= captions
    assert "the blue cube on the green cylinder" not in captions


@pytest.mark.parametrize("target", [None, Target((0.6, -0.1, 0.02), 0.0)])
@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("table(all red)", "moves one object"),
        ("table(pink); table(green)", "moves one object"),
        ("table(pink) then on(pink, green)", "moves one object"),
        ("keep(pink)", "moves one object"),
        ("table(red)", "by its id"),
    ],
)
def test_an_instruction_must_move_exactly_one_object(statement, words, target):
    hand = load_profile(robot_path("panda")).hand
    with pytest.raises(TaskError, match=words):
        resolve_instruction(Instruction("", statement, target), TABLE, AREA, hand)
