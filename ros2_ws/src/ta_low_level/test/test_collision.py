import numpy as np
import pytest
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.scene import Scene, SceneObject
from ta_low_level.routes import Router, hand_pose
from ta_low_level.routes.collision import REACH, CollisionModel


@pytest.fixture(scope="module")
def kinematics(profile):
    return Kinematics(profile)


@pytest.mark.parametrize("label", ["cube", "cylinder", "sphere"])
def test_the_gap_between_the_fingers_and_an_object_is_exact(profile, kinematics, label):
    rng, model = np.random.default_rng(0), CollisionModel(profile)
    for _ in range(20):
        x, y, yaw, width, gap = rng.uniform(
            (0.3, -0.3, -2, 0.03, -0.002), (0.7, 0.3, -1, 0.05, 0.014)
        )
        item = SceneObject(0, label, "red", (x, y, 0.03), (width,) * 3, yaw)
        positions = kinematics.inverse(hand_pose(x, y, 0.03, yaw), np.array(profile.arm.home))
        sweep = model.sweep(positions[None], width + 2 * gap, [item], None)
        assert sweep.arm[0] == pytest.approx(min(gap, REACH), abs=3e-4)


def test_the_hand_fits_in_a_bowl_but_not_on_its_wall(profile, kinematics):
    bowl = SceneObject(0, "bowl", "red", (0.5, 0.0, 0.02), (0.16, 0.16, 0.04))
    poses = [hand_pose(0.5, y, 0.024, -np.pi / 2) for y in (0.0, 0.04)]
    path = np.array([kinematics.inverse(pose, np.array(profile.arm.home)) for pose in poses])
    middle, wall = CollisionModel(profile).sweep(path, 0.056, [bowl], None).arm
    assert middle > 0.005 and wall < 0


def test_the_whole_arm_is_checked_and_not_only_the_hand(profile, kinematics):
    router, home = Router(profile, kinematics), np.array(profile.arm.home)
    pose = hand_pose(0.7, 0.0, 0.02, -np.pi / 2)
    under_the_elbow = SceneObject(0, "cube", "red", (0.3, 0.0, 0.24), (0.04, 0.9, 0.48))
    assert router.to_pose(home, pose, Scene(()), 0.056).motion.duration < 2
    with pytest.raises(TaskError) as failure:
        router.to_pose(home, pose, Scene((under_the_elbow,)), 0.056)
    assert failure.value.code == ErrorCode.NO_PATH
