import numpy as np
import pytest
from ta_core.errors import ErrorCode
from ta_core.instruction import Instruction

CUBE = {"position": (0.45, -0.2, 0.02)}
BOWL = {"shape": "bowl", "position": (0.45, 0.15, 0.0)}


def tower(x, y, levels):
    return [{"position": (x, y, 0.02 + 0.04 * level)} for level in range(levels)]


@pytest.mark.parametrize("laggy", [False, True])
def test_a_cube_is_stacked_and_the_arm_returns_home(make_rig, laggy):
    rig = make_rig([CUBE | {"yaw": 0.5}, *tower(0.55, 0.1, 1)], laggy=laggy)
    assert rig.move(0, (0.55, 0.1, 0.06)).success
    assert rig.error(0, (0.55, 0.1, 0.06)) < 0.003
    assert np.sin(2 * rig.sim.truth()[0].yaw) == pytest.approx(0, abs=0.1)
    assert rig.disturbance(0) < 0.001 and rig.at_home and rig.sim.time < 4.5


def test_a_tower_of_six_rises_in_the_far_corner(make_rig):
    rig = make_rig([{"position": (0.4, -0.25 + 0.09 * i, 0.02)} for i in range(6)])
    for level, goal in enumerate(tower(0.7, 0.3, 6)):
        assert rig.move(level, goal["position"]).success
    rig.wait(0.5)
    for level, goal in enumerate(tower(0.7, 0.3, 6)):
        assert rig.error(level, goal["position"]) < 0.004


def test_a_sphere_stays_where_it_is_put_in_every_corner(make_rig):
    rig = make_rig([CUBE | {"shape": "sphere"}])
    for corner in [(0.3, -0.3), (0.7, 0.3), (0.3, 0.3), (0.7, -0.3)]:
        assert rig.move(0, (*corner, 0.02)).success
        assert rig.error(0, (*corner, 0.02)) < 0.004


@pytest.mark.parametrize("size", [0.02, 0.068, (0.03, 0.09, 0.03), (0.04, 0.04, 0.12)])
def test_boxes_of_other_sizes_end_in_their_target_pose(make_rig, size):
    z = np.broadcast_to(size, 3)[2] / 2
    rig = make_rig([{"position": (0.45, -0.2, z), "size": size, "yaw": 0.3}])
    assert rig.move(0, (0.55, 0.1, z), yaw=-0.4).success
    assert rig.error(0, (0.55, 0.1, z)) < 0.004
    symmetry = 2 if np.ndim(size) and size[0] != size[1] else 4
    assert np.cos(symmetry * (rig.sim.truth()[0].yaw + 0.4)) > 0.97


def test_a_gap_in_a_tight_row_is_filled_and_emptied(make_rig):
    rig = make_rig([CUBE, *tower(0.55, -0.045, 1), *tower(0.55, 0.045, 1)], noise=0.0005)
    for goal in [(0.55, 0.0, 0.02), (0.4, 0.2, 0.02)]:
        assert rig.move(0, goal).success
        assert rig.error(0, goal) < 0.003 and rig.disturbance(0) < 0.001


def test_the_elbow_swings_the_wrist_past_a_tower(make_rig):
    rig = make_rig([{"position": (0.6, -0.01, 0.02)}, *tower(0.44, 0.07, 6)])
    assert rig.move(0, (0.6, -0.25, 0.02)).success
    assert rig.disturbance(0) < 0.001


def test_without_targets_it_finds_places_for_three_objects_in_a_bowl(make_rig):
    shapes = ["cube", "sphere", "cylinder"]
    items = [{"shape": s, "position": (0.4 + 0.1 * i, -0.2, 0.02)} for i, s in enumerate(shapes)]
    rig = make_rig([*items, BOWL], noise=0.0005)
    for item in range(3):
        rig.controller.start(rig.sim.time, Instruction("", f"in(#{item}, #3)"), rig.scene)
        assert rig.finish().success
    assert all(rig.sim.truth()[item].gap(rig.before[3]) < 0.06 for item in range(3))


def test_the_load_clears_a_tower_on_the_way(make_rig):
    rig = make_rig([{"position": (0.5, -0.25, 0.02)}, *tower(0.53, 0.0, 6)])
    assert rig.move(0, (0.5, 0.25, 0.02)).success
    assert rig.disturbance(0) < 0.001


@pytest.mark.parametrize(
    ("item", "skill"),
    [
        ({"size": 0.1, "position": (0.45, -0.1, 0.05), "yaw": 0.3}, ""),
        ({"shape": "cylinder", "position": (0.45, -0.1, 0.02)}, "push"),
    ],
)
def test_a_push_slides_the_object_to_its_target(make_rig, item, skill):
    rig, z = make_rig([item, *tower(0.65, -0.2, 2)]), item["position"][2]
    rig.start(0, (0.52, 0.1, z), skill=skill)
    while rig.controller.busy:
        rig.step()
        assert rig.sim.truth()[0].position[2] < z + 0.003
    assert rig.controller.outcome.success and rig.at_home
    assert rig.error(0, (0.52, 0.1, z)) < 0.007 and rig.disturbance(0) < 0.001


def test_an_object_is_pushed_where_no_grasp_has_room(make_rig):
    beside = [*tower(0.56, -0.046, 1), *tower(0.56, 0.046, 1), *tower(0.606, 0.0, 1)]
    rig = make_rig([{"position": (0.45, 0.0, 0.02)}, *beside], noise=0.0003)
    rig.start(0, (0.56, 0.0, 0.02))
    rig.run_until("push")
    assert rig.finish().success
    assert rig.error(0, (0.56, 0.0, 0.02)) < 0.006 and rig.disturbance(0) < 0.003


@pytest.mark.parametrize(
    ("item", "target", "skill", "code", "words"),
    [
        (1, (0.4, 0.0, 0.02), "", ErrorCode.IMPOSSIBLE, "carries"),
        (3, (0.6, 0.0, 0.02), "", ErrorCode.IMPOSSIBLE, "bowl"),
        (9, (0.4, 0.0, 0.02), "", ErrorCode.NO_SUCH_OBJECT, ""),
        (0, (0.9, 0.0, 0.02), "", ErrorCode.IMPOSSIBLE, "outside the work area"),
        (0, (0.4, 0.0, 0.2), "", ErrorCode.IMPOSSIBLE, "would not stand"),
        (0, (0.4, 0.0, -0.05), "", ErrorCode.IMPOSSIBLE, "would not stand"),
        (0, (0.65, 0.2, 0.06), "", ErrorCode.IMPOSSIBLE, "would not stand"),
        (0, (0.55, -0.19, 0.02), "", ErrorCode.IMPOSSIBLE, "another object"),
        (0, (np.nan, 0.0, 0.02), "", ErrorCode.BAD_INPUT, "finite"),
        (0, (0.4, 0.0, 0.02), "throw", ErrorCode.BAD_INPUT, "pick_and_place or push"),
        (0, (0.68, -0.2, 0.02), "push", ErrorCode.IMPOSSIBLE, "in its way"),
        (0, (0.45, 0.15, 0.024), "push", ErrorCode.IMPOSSIBLE, "lifted"),
        (4, (0.65, 0.1, 0.02), "push", ErrorCode.IMPOSSIBLE, "roll"),
    ],
)
def test_a_bad_instruction_is_refused_without_motion(make_rig, item, target, skill, code, words):
    sphere = {"shape": "sphere", "position": (0.65, 0.2, 0.02)}
    rig = make_rig([CUBE, *tower(0.56, -0.2, 2), BOWL, sphere])
    outcome = rig.move(item, target, skill=skill)
    assert outcome.code == code and words in outcome.message
    assert not rig.sent
