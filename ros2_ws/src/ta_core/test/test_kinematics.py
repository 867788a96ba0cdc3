import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from ta_bringup.data import robot_path
from ta_core.kinematics import Kinematics
from ta_core.profile import load_profile

PROFILE = load_profile(robot_path("panda"))
HOME = np.array(PROFILE.arm.home)


@pytest.fixture(scope="module")
def kinematics():
    return Kinematics(PROFILE)


def pose(position=(0, 0, 0), axis="z", angle=0.0):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler(axis, angle).as_matrix()
    matrix[:3, 3] = position
    return matrix


def from_makers_table(positions):
    """The tool's pose by the Panda's Denavit-Hartenberg parameters, in Craig's convention."""
    a = [0, 0, 0, 0.0825, -0.0825, 0, 0.088]
    d = [0.333, 0, 0.316, 0, 0.384, 0, 0]
    alpha = np.array([0, -1, 1, 1, -1, 1, 1]) * np.pi / 2
    tool = np.eye(4)
    for i, angle in enumerate(positions):
        tool = tool @ pose((a[i], 0, 0), "x", alpha[i]) @ pose((0, 0, d[i]), "z", angle)
    return tool @ pose((0, 0, 0.107 + 0.1034), "z", -np.pi / 4)


def test_forward_agrees_with_the_makers_table(kinematics):
    for positions in np.random.default_rng(0).uniform(kinematics.lower, kinematics.upper, (50, 7)):
        assert kinematics.forward(positions) == pytest.approx(
            from_makers_table(positions), abs=1e-6
        )


def test_inverse_reaches_down_over_the_whole_work_area(kinematics):
    corners = [(x, y, z) for x in (0.3, 0.7) for y in (-0.3, 0.3) for z in (0.015, 0.3)]
    rng = np.random.default_rng(1)
    for point in [*corners, *rng.uniform(corners[0], corners[-1], (50, 3))]:
        goal = pose(point, "z", rng.uniform(-0.8, 0.8)) @ pose(axis="x", angle=np.pi)
        positions = kinematics.inverse(goal, HOME)
        assert from_makers_table(positions) == pytest.approx(goal, abs=3e-4)
        assert (kinematics.lower < positions).all() and (positions < kinematics.upper).all()


def test_inverse_finds_nothing_out_of_reach(kinematics):
    assert kinematics.inverse(pose((1.2, 0, 0.1), "x", np.pi), HOME) is None


def test_self_motion_leaves_the_tool_where_it_is(kinematics):
    for positions in np.random.default_rng(2).uniform(kinematics.lower, kinematics.upper, (20, 7)):
        (direction,) = kinematics.self_motion(positions).T
        moved = from_makers_table(positions + 1e-3 * direction)
        assert moved == pytest.approx(from_makers_table(positions), abs=1e-5)


def test_link_boxes_follow_the_fingers(kinematics):
    named = dict(zip(PROFILE.arm.joints, HOME, strict=True)) | {"conveyor": 1.0}
    named |= dict.fromkeys(PROFILE.gripper.joints, 0.03)
    boxes, tool = kinematics.link_boxes(named), kinematics.link_poses(named)["panda_hand_tcp"]

    def covered(sideways):
        offsets = (tool @ [0, sideways, 0, 1])[:3] - boxes.centres
        local = np.einsum("gji,gj->gi", boxes.rotations, offsets)
        return {boxes.links[g] for g in np.flatnonzero((abs(local) < boxes.half_sizes).all(axis=1))}

    assert covered(0.035) == {"panda_leftfinger"}
    assert covered(-0.035) == {"panda_rightfinger"}
    assert covered(0.0) == set()
