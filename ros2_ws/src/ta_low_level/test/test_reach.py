"""Routes on each arm: within its reach, and out of itself and of the keep-out boxes."""

from dataclasses import replace

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.documents import DocumentError
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile import load_profile
from ta_core.profile.driver import Box, Safety
from ta_core.scene import Scene, SceneObject
from ta_low_level.routes import Router, hand_pose
from ta_low_level.routes.collision import CollisionModel

EMPTY = Scene(())
UR5, SO101 = (load_profile(robot_path(name)) for name in ("ur5", "so101"))


def router_of(profile, **changes):
    profile = profile.model_copy(update=changes)
    return Router(profile, Kinematics(profile))


@pytest.mark.parametrize("name", ["fr3", "ur5", "ur5e", "so101"])
def test_the_hand_gets_anywhere_in_the_work_area_at_any_yaw(name):
    profile, rng = load_profile(robot_path(name)), np.random.default_rng(0)
    area, kinematics, router = profile.workspace, Kinematics(profile), router_of(profile)
    for _ in range(8):
        xy = area.centre + rng.uniform(-1, 1, 2) * (area.half_size - 0.02 * area.scale)
        yaw = rng.uniform(0, np.pi)
        pose = hand_pose(*xy, 0.015, min(yaw, yaw - np.pi, key=lambda y: router.wrist_turn(xy, y)))
        route = router.to_pose(np.array(profile.arm.home), pose, EMPTY, 0.01)
        reached = kinematics.forward(route.end) @ kinematics.fingers.middle(0.01)
        assert reached == pytest.approx(pose, abs=2e-3)
        assert reached[:3, 3] == pytest.approx(pose[:3, 3], abs=3e-4)


def test_a_fixed_jaw_steps_up_to_an_object_and_off_it_again():
    cube = SceneObject(0, "cube", "red", (0.2, 0, 0.0125), (0.025,) * 3)
    pose = hand_pose(*cube.position, 0.0)
    router = router_of(SO101)
    start = router.to_pose(np.array(SO101.arm.home), pose, Scene((cube,)), 0.037).end
    sweep = CollisionModel(SO101).sweep(
        router.to_home(start, Scene((cube,)), 0.037).motion.positions, 0.037, [cube], None
    )
    assert sweep.arm[0] == pytest.approx(0.001, abs=3e-4)
    assert sweep.arm[sweep.tool[:, 2] > 0.0135].min() > 0.004


@pytest.mark.parametrize("height", [0.2, 0.9], ids=["over", "around"])
def test_a_route_keeps_out_of_a_box(height):
    box = Box(x=(0.55, 0.75), y=(-0.02, 0.02), z=(0.0, height))
    free, wary = router_of(UR5), router_of(UR5, safety=Safety(keep_out=(box,)))
    left, right = (hand_pose(0.6, y, 0.02, 0.0) for y in (-0.27, 0.27))
    start = wary.to_pose(np.array(UR5.arm.home), right, EMPTY, 0.05).end

    def least_gap(router):
        path = router.to_pose(start, left, EMPTY, 0.05).motion.positions
        return CollisionModel(UR5).sweep(path, 0.05, [box.obstacle], None).arm.min()

    assert least_gap(free) < 0 < 0.007 < least_gap(wary)
    with pytest.raises(TaskError) as refusal:
        wary.to_pose(start, hand_pose(0.6, 0.0, 0.02, 0.0), EMPTY, 0.05)
    assert refusal.value.code == ErrorCode.NO_PATH


def test_an_arm_that_folds_into_itself_or_the_table_is_caught():
    model, home = CollisionModel(UR5), np.array(UR5.arm.home)
    assert model.clash(np.linspace(home, home + 0.2, 10), 0.05) == ""
    folded, lowered = home + 1.7 * np.eye(6)[2], home + 1.6 * np.eye(6)[1]
    assert "table" not in model.clash(np.linspace(home, folded, 60), 0.05) != ""
    assert model.clash(np.linspace(home, lowered, 60), 0.05).endswith("into the table")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"workspace": replace(UR5.workspace, x=(0.3, 1.0))}, r"workspace: .* \(1, -0.3\)"),
        ({"arm": UR5.arm.model_copy(update={"home": (0, 0.3, 0, 0, 0, 0)})}, "arm.home: .* table"),
        ({"safety": Safety(keep_out=(Box(x=(0, 1), y=(-1, 1), z=(0.5, 1)),))}, r"keep_out\[0\]"),
    ],
)
def test_a_profile_that_the_arm_cannot_work_with_names_the_field(changes, message):
    with pytest.raises(DocumentError, match=message):
        router_of(UR5, **changes)
