import cv2
import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.clearance import best_grasp, body_clearance
from ta_core.profile import load_profile
from ta_core.scene import SceneObject

HAND = load_profile(robot_path("panda")).hand


def cube(i, x, y, z=0.02, yaw=0.0, size=0.04):
    return SceneObject(i, "cube", "red", (x, y, z), (size,) * 3, yaw)


def test_overlap_agrees_with_opencv():
    rng = np.random.default_rng(0)
    for _ in range(500):
        a, b = (
            cube(i, *rng.uniform(0, 0.1, 2), yaw=rng.uniform(-3, 3), size=rng.uniform(0.03, 0.06))
            for i in range(2)
        )
        outlines = [
            (np.multiply(o.xy, 1e3), (o.width * 1e3,) * 2, np.degrees(o.yaw)) for o in (a, b)
        ]
        overlap = cv2.rotatedRectangleIntersection(*outlines)[0] != cv2.INTERSECT_NONE
        assert (body_clearance(a, np.array(a.xy), [b]) < 0) == overlap


def test_the_hand_closes_across_a_row():
    yaw, room = best_grasp(HAND, cube(0, 0.5, 0), [cube(1, 0.5, 0.045), cube(2, 0.5, -0.045)])
    assert (yaw, room) == (0, pytest.approx(0.045 - 0.02 - HAND.finger_width / 2))


def test_towers_block_the_palm_where_cubes_do_not_block_the_fingers():
    low = [cube(1, 0.59, 0), cube(2, 0.5, 0.09)]
    high = [*low, cube(3, 0.59, 0, 0.06), cube(4, 0.5, 0.09, 0.06)]
    assert best_grasp(HAND, cube(0, 0.5, 0), low)[1] > 0.01
    assert best_grasp(HAND, cube(0, 0.5, 0), high)[1] < 0
