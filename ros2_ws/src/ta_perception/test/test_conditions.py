"""Other rooms, other cameras, and what comes into view unbidden."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from ta_bringup.data import robot_path
from ta_core.profile import load_profile
from ta_perception.perception import Perception
from ta_sim.conditions import PLAIN, Conditions, draw_conditions

OBJECTS = [
    ("cube", "orange", (0.42, -0.2, 0.02), {"yaw": 0.4}),
    ("cube", "yellow", (0.42, -0.2, 0.06)),
    ("cylinder", "pink", (0.6, -0.05, 0.02)),
    ("cube", "purple", (0.4, 0.05, 0.02)),
    ("bowl", "blue", (0.55, 0.17, 0)),
]
CUBES = [("cube", "red", (0.45, -0.1, 0.02)), ("cube", "blue", (0.55, 0.1, 0.02))]


def with_camera(profile, **fields):
    return profile.model_copy(update={"camera": profile.camera.model_copy(update=fields)})


def with_hand(frame, rows, columns, height):
    """A patch of skin at about `height` over the table."""
    color, depth = frame.color.copy(), frame.depth.copy()
    color[rows, columns] = 224, 172, 140
    depth[rows, columns] = np.median(depth[rows, columns]) * (1 - height / 0.9)
    return replace(frame, color=color, depth=depth)


@pytest.mark.parametrize(
    "conditions",
    [
        Conditions(light=0.4),
        Conditions(light=1.35, cast=(1.2, 1.0, 0.8)),
        Conditions(cast=(0.8, 1.0, 1.2)),
        Conditions(texture="wood", shadows=(0.5, 0.5, -1.0)),
        Conditions(noise=0.0012, holes=0.03, flying=True),
        *(draw_conditions(["all"], seed) for seed in (0, 1)),
    ],
)
def test_reads_the_scene_in_another_room(make_table, conditions):
    table = make_table(OBJECTS, conditions=conditions)
    table.assert_accurate(0.007)
    ids = table.ids()
    for _ in range(3):
        table.look()
    assert (table.ids(), len(table.scene.objects)) == (ids, len(OBJECTS))


def test_conditions_are_off_unless_named():
    assert draw_conditions([], 0) == PLAIN
    assert draw_conditions(["tilt"], 3).tilt == draw_conditions(["all"], 3).tilt != (0, 0)
    with pytest.raises(ValueError, match="'fog' is not one of all, light"):
        draw_conditions(["fog"], 0)


@pytest.mark.parametrize("size", [(320, 240), (1280, 720)])
def test_reads_images_of_other_sizes(make_table, profile, size):
    table = make_table(OBJECTS, profile=with_camera(profile, width=size[0], height=size[1]))
    table.assert_accurate(0.005)
    assert all(picture.mask.any() for picture in table.perception.glimpses().values())


def test_reads_the_small_objects_of_a_small_arm(make_table):
    profile = load_profile(robot_path("so101"))
    x, y = profile.workspace.centre
    spots = [("red", (x, y, 0.0125)), ("green", (x, y, 0.0375)), ("red", (x, y + 0.06, 0.0125))]
    cubes = [("cube", color, position, {"size": 0.025}) for color, position in spots]
    make_table(cubes, profile=profile).assert_accurate(0.002)


def test_a_small_calibration_error_is_absorbed_and_a_large_one_measured(make_table, profile):
    sim = make_table(CUBES).sim

    def look(lift, degrees):
        error, middle = np.eye(4), np.array([0.5, 0, 0])
        error[:3, :3] = Rotation.from_euler("x", degrees, degrees=True).as_matrix()
        error[:3, 3] = middle - error[:3, :3] @ middle + (0, 0, lift)
        frame = replace(sim.frame(), pose=error @ profile.camera.pose)
        return Perception(profile).update(frame, sim.joint_state())

    positions = sorted(o.position for o in look(0.008, 0.8))
    assert np.array(positions) == pytest.approx(np.array([c[2] for c in CUBES]), abs=0.001)
    assert "25 mm higher" in look(0.025, 0).fault
    assert "tilted by 3.0 degrees" in look(0, 3).fault


def test_ids_outlive_a_change_of_light(make_table):
    table = make_table(OBJECTS)
    ids = table.ids()
    table.sim.conditions = Conditions(light=0.6, cast=(0.82, 1.0, 1.18))
    table.reset(OBJECTS)
    table.assert_accurate()
    assert table.ids() == ids


def test_tracks_outlive_the_motion_of_a_wrist_camera(make_table, profile):
    wrist = {"mount": "panda_hand", "position": (0.06, 0, 0.03), "rpy": (0, 0, 90), "fov": 58.0}
    table = make_table(CUBES, profile=with_camera(profile, **wrist))
    ids = table.ids()
    scenes = table.move(0, (0.55, 0.1, 0.06))
    assert all(sorted(o.id for o in scene) == sorted(ids) for scene in scenes)
    assert not all(scene.arm_clear for scene in scenes)
    table.sim.advance(0.2)
    for _ in range(2):  # The second shows that the camera is at rest.
        table.look()
    table.assert_accurate()
    assert table.ids() == ids


def test_what_enters_while_the_arm_works_is_an_obstacle(make_table, profile):
    table = make_table(CUBES)
    known = set(table.ids())
    next(s for s in table.moving(0, (0.4, -0.2, 0.02)) if not s.arm_clear and s.stamp > 1)
    frame, joints = table.sim.frame(), table.sim.joint_state()
    scene = table.perception.update(with_hand(frame, slice(300, 350), slice(440, 520), 0.1), joints)
    [hand] = (o for o in scene if o.id not in known)
    assert (hand.label, hand.bottom) == ("object", 0)
    assert hand.position == pytest.approx((0.66, 0.21, 0.06), abs=0.04)
    assert {o.id for o in table.look()} == known
    # A node that starts now has no memory, and must not report an empty table.
    fresh = Perception(profile).update(frame, joints)
    assert not fresh.arm_clear
    assert ("cube", "blue") in [(o.label, o.color) for o in fresh]


def test_a_hand_over_the_table_is_one_box_and_the_view_is_not_clear(make_table):
    table = make_table(CUBES)
    before, joints = table.scene, table.sim.joint_state()
    for left in (420, 400, 380):
        table.sim.advance(0.2)
        frame = with_hand(table.sim.frame(), slice(240, 280), slice(left, 600), 0.15)
        scene = table.perception.update(frame, joints)
        assert not scene.arm_clear
        assert [(o.id, o.label) for o in scene] == [(0, "cube"), (1, "cube"), (2, "object")]
    assert table.look().objects == before.objects
    assert table.scene.arm_clear
