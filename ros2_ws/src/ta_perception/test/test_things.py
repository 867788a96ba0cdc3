"""Things that are no cube, cylinder, sphere or bowl."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from ta_core.form import turned
from ta_perception.detector import Detection
from ta_perception.solids.solid import THING, Body, Solid
from ta_perception.things.registration import align

MUG = ("mug", "", (0.5, -0.15, 0), {"yaw": 1.4})
CAN = ("soup_can", "", (0.45, 0.15, 0))
BOX = ("tea_box", "", (0.6, 0.0, 0), {"yaw": 0.5})
CUBE = ("cube", "red", (0.38, 0.0, 0.02))


def surface(item):
    return np.c_[turned(item.points[:, :2], item.yaw), item.points[:, 2]] + item.position


def nearest(table, index):
    real = table.sim.truth()[index]
    return min(table.scene, key=lambda o: math.dist(o.position, real.position))


def assert_whole(table):
    """One report for each object, whose points lie on it and cover it, hidden side included."""
    truth = table.sim.truth()
    assert len(table.scene.objects) == len(truth.objects)
    for real in truth:
        seen = nearest(table, real.id)
        assert seen.label == real.label
        assert (seen.bottom, seen.top) == pytest.approx((real.bottom, real.top), abs=0.006)
        if real.points is None:
            assert math.dist(seen.position, real.position) < 0.003
            continue
        assert len(seen.points) <= 400
        assert seen.is_container == real.is_container
        for a, b in ((seen, real), (real, seen)):
            assert np.quantile(KDTree(surface(a)).query(surface(b))[0], 0.9) < 0.015


def test_each_thing_is_one_track_with_its_whole_surface(make_table):
    table = make_table([MUG, CAN, BOX, CUBE, ("sponge", "", (0.62, 0.22, 0))])
    assert_whole(table)
    first, pictures = table.scene, table.perception.glimpses()
    assert set(pictures) == {o.id for o in first}
    for _ in range(5):
        assert table.look().objects == first.objects
    assert table.perception.glimpses() == pictures


def test_things_that_touch_and_cubes_on_and_in_them_stay_apart(make_table):
    book, tray = ("book", "", (0.45, -0.15, 0)), ("tray", "", (0.5, 0.15, 0))
    truth = make_table([book, tray]).sim.truth()
    on_book = ("cube", "orange", (0.45, -0.15, truth[0].top + 0.02))
    in_tray = ("cube", "pink", (0.5, 0.15, truth[1].floor + 0.02))
    beside = ("apple", "", (0.45 + truth[0].extents[0] / 2 + 0.034, -0.15, 0))
    assert_whole(make_table([book, tray, on_book, in_tray, beside]))


@pytest.mark.parametrize(("height", "count"), [(0.025, 1), (0.055, 2)])
def test_two_colours_are_one_thing_unless_depth_shows_a_joint(make_table, height, count):
    red = ("cube", "red", (0.5, -0.045, 0.0125), {"size": (0.06, 0.09, 0.025)})
    blue = ("cube", "blue", (0.5, 0.045, height / 2), {"size": (0.07 - count / 100, 0.09, height)})
    assert [o.label for o in make_table([red, blue]).scene] == ["object"] * count


def test_a_shoved_thing_keeps_its_id_and_its_picture(make_table):
    table = make_table([MUG, CAN, BOX])
    ids, pictures = [nearest(table, k).id for k in range(3)], table.perception.glimpses()
    table.sim.disturb("o2", (-0.05, 0.03))
    table.sim.advance(1.5)
    table.look()
    assert_whole(table)
    assert [nearest(table, k).id for k in range(3)] == ids
    assert table.perception.glimpses() == pictures


def test_another_thing_in_the_same_place_gets_another_id(make_table):
    table = make_table([BOX])
    [before] = table.scene
    [after] = table.reset([("sponge", "", *BOX[2:])])
    assert after.id != before.id
    assert list(table.perception.glimpses()) == [after.id]


def test_a_thing_is_carried_turned_and_put_in_a_container(make_table):
    table = make_table([BOX, ("tray", "", (0.45, 0.17, 0), {"yaw": 1.57})])
    box, tray = nearest(table, 0), nearest(table, 1)
    target = (*tray.xy, tray.floor + box.extents[2] / 2)
    for scene in table.moving(0, target, yaw=box.yaw + 1.0):
        assert {o.id for o in scene} == {box.id, tray.id}
        assert math.dist(scene[box.id].position, table.sim.truth()[0].position) < 0.02
    assert_whole(table)
    turn = table.sim.truth()[0].yaw - 0.5
    assert abs(turn) > 0.3
    assert math.cos(table.scene[box.id].yaw - box.yaw - turn) > math.cos(0.15)
    assert table.scene[box.id].is_inside(table.scene[tray.id])


@pytest.mark.parametrize("seed", range(4))
def test_a_known_shape_is_found_again_from_half_of_its_points(seed):
    rng = np.random.default_rng(seed)
    bars = [
        rng.uniform(-0.5, 0.5, (1500, 3)) * (0.12, 0.02, 0.02),
        rng.uniform(-0.5, 0.5, (700, 3)),
    ]
    points = np.vstack([bars[0], bars[1] * (0.02, 0.05, 0.02) + (0.05, 0.03, 0)]).T
    body = Body(points, points, 0.004, np.ones(1))
    before = Solid(THING, 0, (0.4, 0.0, 0.01), (0.12, 0.07, 0.02), 0.0, body)
    after = replace(before, centre=(*rng.uniform(0.3, 0.6, 2), 0.01), yaw=rng.uniform(-3, 3))
    seen = after.to_base(points[:, points[2] > 0])
    found = align(before, body, seen, replace(after, yaw=after.yaw % (np.pi / 2)))
    assert found.centre == pytest.approx(after.centre, abs=0.003)
    assert math.cos(found.yaw - after.yaw) > math.cos(0.05)


class LeftHalf:
    calls = 0

    def detect(self, frame):
        self.calls += 1
        mask = np.zeros(frame.depth.shape, bool)
        mask[:, : mask.shape[1] // 2] = True
        return [Detection(mask, "widget")]


@pytest.mark.parametrize("left", [MUG, ("cube", "red", (0.5, -0.15, 0.02))])
def test_a_detector_names_what_it_finds_and_the_rest_is_still_there(make_table, left):
    detector = LeftHalf()
    table = make_table([left, CAN], detector=detector)
    assert [nearest(table, k).label for k in range(2)] == ["widget", "object"]
    assert len(table.look().objects) == 2
    assert detector.calls == 1


def test_a_detector_that_fails_is_a_fault_and_not_an_empty_table(make_table):
    class Small:
        def detect(self, frame):
            return [Detection(np.ones((2, 2), bool))]

    scene = make_table([CAN], detector=Small()).scene
    assert not scene.arm_clear
    assert "Small" in scene.fault
    assert "a mask is (2, 2)" in scene.fault
