"""Shapes from points, with the points turned and blurred as a camera would give them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from ta_bringup.data import robot_path
from ta_core import bulk
from ta_core.checker import Fact, holds
from ta_core.clearance import body_clearance
from ta_core.clearance import holds as grips
from ta_core.form import turned
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_sim.scenes import ObjectSpec

PROFILE = load_profile(robot_path("panda"))
HAND, AREA = PROFILE.hand, PROFILE.workspace


def thing(name, seed=0, x=0.5, y=0.0, yaw=0.0, z=0.0, scale=1.0, id=0):
    mesh = f"household/{name}"
    spec = ObjectSpec(name=name, shape="mesh", mesh=mesh, position=(x, y, z), yaw=yaw, scale=scale)
    item = spec.as_object(id)
    noise = np.random.default_rng(seed).normal(0, 0.0006, item.points.shape)
    return replace(item, points=(item.points + noise).astype(np.float32))


@pytest.mark.parametrize("seed", range(5))
def test_containers_and_flat_tops_are_told_from_the_rest(seed):
    floors = {"mug": 0.004, "plate": 0.004, "tray": 0.005, "basket": 0.005}
    flat = ("soup_can", "tea_box", "sponge", "book")
    for name in (*floors, *flat, "apple", "banana", "marker"):
        item = thing(name, seed)
        assert (item.is_container, item.has_flat_top) == (name in floors, name in flat), name
        if name in floors:
            assert item.floor == pytest.approx(floors[name], abs=0.002)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("name", "width"), [("tea_box", 0.06), ("marker", 0.02), ("banana", 0.034), ("ketchup", 0.03)]
)
def test_the_best_grasp_is_across_the_narrow_way_near_the_centre_of_mass(name, width, seed):
    item = thing(name, seed)
    best = grips(HAND, item)[0]
    assert best.width == pytest.approx(width, abs=0.004)
    assert item.is_round or abs(np.cos(best.turn)) < 0.2
    assert np.linalg.norm(best.offset[:2] - item.form.centre_of_mass[:2]) < 0.011
    height = best.point(item)[2]
    assert height - HAND.finger_reach > 0.001
    assert height + HAND.palm_height > item.top + 0.005


def test_a_mug_is_taken_by_its_body_or_if_too_wide_by_its_wall_and_never_by_its_handle():
    for scale, width in (1.0, 0.069), (1.3, 0.007):
        mug = thing("mug", scale=scale)
        ways = grips(HAND, mug)
        assert len(ways) >= 3
        assert [way.width for way in ways] == pytest.approx([width] * len(ways), abs=0.004)
        assert max(way.point(mug)[0] for way in ways) < bulk.middle(mug)[0] + 0.03 * scale


def test_what_the_hand_cannot_take_says_why():
    book, blank = thing("book"), replace(thing("apple"), points=None)
    assert not HAND.fits(book)
    assert not HAND.fits(blank)
    assert HAND.misfit(book) == "it is too wide for the hand"
    assert HAND.misfit(blank) == "the camera does not see its shape"


def test_the_gap_between_outlines_agrees_with_the_gap_between_dense_samples():
    rng = np.random.default_rng(0)
    for _ in range(15):
        a = thing("tea_box", yaw=rng.uniform(-3, 3))
        x, y = a.xy + turned(np.array([rng.uniform(0.15, 0.2), 0]), rng.uniform(-3, 3))
        b = thing(rng.choice(["marker", "soup_can"]), x=x, y=y, yaw=rng.uniform(-3, 3), id=1)
        one, other = (turned(o.mesh.sample(600)[:, :2], o.yaw) + o.xy for o in (a, b))
        true = np.linalg.norm(one[:, None] - other, axis=-1).min()
        assert body_clearance(b, np.array(b.xy), [a]) == pytest.approx(true - 0.002, abs=0.006)


@pytest.mark.parametrize(
    ("x", "y", "near", "side"),
    [(0.5, -0.05, True, True), (0.5, -0.11, False, True), (0.67, 0, True, False)],
)
def test_relations_of_long_things_go_by_their_outlines(x, y, near, side):
    scene = Scene((thing("marker", x=x, y=y), thing("marker", id=1)))
    assert holds(Fact("near", 0, (1,)), scene, AREA) == near
    assert holds(Fact("side", 0, (1,), "left"), scene, AREA) == side


@pytest.mark.parametrize("names", [("hammer", "marker"), ("banana", "hammer"), ("mug", "banana")])
def test_next_to_goes_by_the_things_themselves_and_not_by_their_hollows(names):
    rng, fact, hollow = np.random.default_rng(0), Fact("near", 0, (1,)), 0
    for _ in range(60):
        anchor = thing(names[1], yaw=rng.uniform(-3, 3), id=1)
        x, y = anchor.xy + turned(np.array([rng.uniform(0.08, 0.16), 0]), rng.uniform(-3, 3))
        item = thing(names[0], x=x, y=y, yaw=rng.uniform(-3, 3))
        one, other = (turned(o.mesh.sample(1500)[:, :2], o.yaw) + o.xy for o in (item, anchor))
        true = KDTree(one).query(other)[0].min()
        convex = anchor.distance(np.array(item.xy), item.outline(), item.yaw)
        hollow += true - convex > 0.01 and convex > 0
        if convex > 0:
            assert bulk.gap(item, np.array(item.xy), anchor) == pytest.approx(true, abs=0.006)
            if abs(true - 0.05) > 0.006:
                assert holds(fact, Scene((item, anchor)), AREA) == (true < 0.05)
    assert hollow


def test_a_cube_in_the_crook_of_a_hammer_is_not_next_to_it():
    hammer = thing("hammer", id=1)
    cube = SceneObject(0, "cube", "red", (0.5, 0.0, 0.02))
    spots = hammer.xy + np.mgrid[-0.2:0.2:0.005, -0.2:0.2:0.005].reshape(2, -1).T
    surface = KDTree(hammer.mesh.sample(1500)[:, :2] + hammer.xy)
    square = np.mgrid[-0.02:0.021:0.005, -0.02:0.021:0.005].reshape(2, -1).T
    apart = surface.query(spots[:, None] + square)[0].min(axis=1) > 0.06
    assert (hammer.distance(spots[apart], cube.outline(), 0.0) < 0.05).any()
    assert bulk.margin("near", cube, spots[apart], hammer).max() < 0


def test_what_is_stuck_in_a_mouth_is_not_in_it_and_a_tray_is_not_in_its_mug():
    mug = thing("mug", id=1, z=0.005)
    x, y = bulk.middle(mug)
    for z, inside in (0.009, True), (mug.top - 0.004, False):
        apple = thing("apple", x=x, y=y, z=z, scale=0.7)
        assert holds(Fact("in", 0, (1,)), Scene((apple, mug)), AREA) == inside
    tray = thing("tray", x=x, y=y, id=2)
    assert mug.is_inside(tray)
    assert not tray.is_inside(mug)
