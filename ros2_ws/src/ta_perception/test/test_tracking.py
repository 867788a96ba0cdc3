import math

import pytest

TWINS = [("cube", "red", (0.45, -0.15, 0.02)), ("cube", "red", (0.55, 0.15, 0.02))]
SCREEN = ("cube", "green", (0.55, 0.0, 0.05), {"size": 0.1})
"""Hides a small cube that stands right behind it."""


def test_a_still_scene_is_not_fitted_again(make_table):
    table = make_table([*TWINS, ("bowl", "red", (0.62, -0.1, 0))])
    first = table.scene
    assert all(table.look().objects == first.objects for _ in range(10))


def test_twins_keep_their_ids_through_a_swap(make_table):
    table = make_table(TWINS)
    ids = table.ids()
    for index, position in ((0, (0.6, -0.1, 0.02)), (1, TWINS[0][2]), (0, TWINS[1][2])):
        scenes = table.move(index, position)
        assert not all(scene.arm_clear for scene in scenes)
        assert all(sorted(o.id for o in scene) == sorted(ids) for scene in scenes)
        table.assert_accurate()
        assert table.ids() == ids


def test_a_carried_object_follows_the_hand_onto_its_twin(make_table):
    table = make_table(TWINS)
    ids, heights, worked = table.ids(), [], False
    for scene in table.moving(0, (0.55, 0.15, 0.06)):
        assert math.dist(scene[ids[0]].position, table.sim.truth()[0].position) < 0.015
        heights.append(scene[ids[0]].position[2])
        worked |= not scene.arm_clear
        if worked and scene.arm_clear:
            table.assert_accurate()
    assert max(heights) > 0.065
    assert table.ids() == ids


def test_a_pushed_object_keeps_its_id(make_table):
    table = make_table(TWINS)
    ids = table.ids()
    table.move(0, (0.45, -0.05, 0.02), "push")
    table.assert_accurate()
    assert table.ids() == ids


@pytest.mark.parametrize("offset", [(0.006, 0.0), (0.0, -0.006), (0.0, 0.38)])
def test_a_shoved_twin_keeps_its_id(make_table, offset):
    table = make_table(TWINS)
    ids = table.ids()
    table.sim.disturb("o0", offset)
    table.sim.advance(1.5)
    table.look()
    table.assert_accurate()
    assert table.ids() == ids


def test_a_shove_shows_while_the_arm_works(make_table):
    table = make_table([*TWINS, ("cylinder", "blue", (0.62, 0.25, 0.02))])
    shoved, noticed = table.seen(2).id, False
    table.sim.disturb("o2", (0.04, -0.03))
    for scene in table.moving(0, (0.4, -0.22, 0.02)):
        if scene.stamp > 1 and not scene.arm_clear:
            assert math.dist(scene[shoved].position, table.sim.truth()[2].position) < 0.003
            noticed = True
    assert noticed


def test_a_reset_leaves_nothing_behind(make_table):
    table = make_table([*TWINS, ("bowl", "blue", (0.62, -0.1, 0))])
    table.reset(
        [
            ("cube", "blue", TWINS[0][2]),
            ("cube", "red", (0.55, 0.15, 0.04), {"size": 0.08}),
            ("sphere", "red", (0.62, -0.1, 0.02)),
        ]
    )
    table.assert_accurate()
    assert table.reset([]).objects == ()


def test_a_hidden_object_is_remembered_until_its_space_is_seen_empty(make_table):
    small = ("cube", "red", (0.485, 0.0, 0.0125), {"size": 0.025})
    aside = ("cube", "green", (0.55, 0.2, 0.05), {"size": 0.1})
    marks = [("sphere", "blue", (0.4, y, 0.02)) for y in (-0.25, -0.15)]
    table = make_table([aside, small, *marks])
    before = table.seen(1)
    remembered = table.reset([SCREEN, small, *marks])[before.id]
    assert not remembered.visible
    assert remembered.position == before.position
    assert before.id not in table.reset([aside, *marks])


def test_an_object_that_vanishes_from_view_gets_no_invented_place(make_table):
    table = make_table([SCREEN, ("cube", "red", (0.485, 0.15, 0.0125), {"size": 0.025})])
    scene = table.reset([SCREEN, ("cube", "red", (0.485, 0.0, 0.0125), {"size": 0.025})])
    assert [o.color for o in scene] == ["green"]
