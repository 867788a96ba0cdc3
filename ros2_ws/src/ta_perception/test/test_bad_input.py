from dataclasses import replace

import numpy as np
import pytest
from ta_perception.perception import Perception

CUBE = [("cube", "red", (0.5, 0.0, 0.02))]


def with_hole(depth):
    holed = depth.copy()
    holed[200:320, 260:380] = 0
    return holed


def static(depth):
    return np.random.default_rng(0).uniform(0.2, 3, depth.shape).astype(np.float32)


@pytest.mark.parametrize(
    ("field", "spoil", "cause"),
    [
        ("depth", np.zeros_like, "no readings"),
        ("depth", lambda depth: depth * np.nan, "no readings"),
        ("depth", lambda depth: depth + np.inf, "no readings"),
        ("depth", lambda depth: depth * 1000, "millimetres"),
        ("depth", lambda depth: depth * 0.9, "does not show the table"),
        ("depth", static, "does not show the table"),
        ("depth", lambda depth: depth[:0], "not aligned"),
        ("depth", lambda depth: depth[::2, ::2], "not aligned"),
        ("color", np.zeros_like, "black"),
        ("intrinsics", np.zeros_like, "intrinsics"),
    ],
)
def test_a_bad_frame_is_not_an_empty_table(make_table, field, spoil, cause):
    table = make_table(CUBE)
    good = table.scene
    table.sim.advance(0.2)
    frame = table.sim.frame()
    bad = replace(frame, **{field: spoil(getattr(frame, field))})
    scene = table.perception.update(bad, table.sim.joint_state())
    assert cause in table.perception.fault
    assert (scene.stamp, scene.arm_clear) == (good.stamp, False)
    assert [(o.position, o.visible) for o in scene] == [(good.objects[0].position, False)]
    assert table.look().objects == good.objects
    assert table.scene.arm_clear
    assert not table.perception.fault


def test_a_patch_without_depth_is_an_obstacle_for_as_long_as_it_lasts(make_table):
    table = make_table([("cube", "red", (0.5, 0.2, 0.02))])
    frame, joints = table.sim.frame(), table.sim.joint_state()
    holed = replace(frame, depth=with_hole(frame.depth))
    first, second = (table.perception.update(holed, joints) for _ in range(2))
    _, hole = first
    assert second.objects == first.objects
    assert (hole.label, hole.points, hole.bottom) == ("object", None, pytest.approx(0, abs=1e-4))
    assert hole.xy == pytest.approx((0.49, 0), abs=0.02)
    assert min(hole.extents) > 0.15
    assert [o.label for o in table.look()] == ["cube"]


def test_a_joint_state_without_the_arm_is_named(make_table, profile):
    sim, perception = make_table(CUBE).sim, Perception(profile)
    joints = sim.joint_state()
    del joints.positions["panda_joint3"]
    assert not perception.update(sim.frame(), joints).arm_clear
    assert "panda_joint3" in perception.fault


def test_the_frames_own_intrinsics_are_used(make_table):
    table = make_table(CUBE)
    frame = table.sim.frame()
    shifted = frame.intrinsics - np.array([[0, 0, 30], [0, 0, 10], [0, 0, 0]])
    cropped = replace(
        frame, color=frame.color[10:, 30:], depth=frame.depth[10:, 30:], intrinsics=shifted
    )
    table.scene = table.perception.update(cropped, table.sim.joint_state())
    table.assert_accurate()
