"""The table and the things on it, in single frames."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from ta_core.errors import TaskError
from ta_core.signals import Frame
from ta_perception.image.table import find_table, fit_plane, rays
from ta_perception.segmentation.segments import segment
from ta_perception.snapshot import take_snapshot
from ta_sim.scenes import parse_scene
from ta_sim.simulator import Simulator

LENS = np.array([[300.0, 0, 160], [0, 300, 120], [0, 0, 1]])
PLACES = {
    "mug": (0.42, -0.2, 0.0),
    "book": (0.45, 0.0, 0.0),
    "apple": (0.45, 0.0, 0.0245),
    "tray": (0.58, 0.22, 0.0),
    "soup_can": (0.62, -0.2, 0.0),
    "tea_box": (0.62, -0.1, 0.0),
}


@pytest.mark.parametrize("seed", range(10))
def test_a_plane_is_fitted_through_clutter(seed):
    rng = np.random.default_rng(seed)
    turn = Rotation.from_rotvec([*rng.uniform(-0.5, 0.5, 2), 0])
    points = rng.uniform(-0.3, 0.3, (2000, 3))
    points[:1000, 2], points[1000:, 2] = rng.normal(0, 0.001, 1000), rng.uniform(0.01, 0.2, 1000)
    plane = fit_plane(turn.apply(points + np.array([0, 0, 0.1])))
    assert plane.normal == pytest.approx(turn.apply((0, 0, 1)), abs=0.002)
    assert (plane.offset, plane.noise) == pytest.approx((-0.1, 0.001), abs=0.0003)


def room(pitch, roll):
    """A floor, a wall, and a small table with one box, from 0.5 m above the table."""
    turn = Rotation.from_euler("XZ", (-90 - pitch, roll), degrees=True).as_matrix()
    eye, directions = np.array([0, -0.5 / np.tan(np.radians(pitch)), 0.5]), rays(LENS, (240, 320))
    depth, color = np.full((240, 320), np.inf), np.zeros((240, 320, 3), np.uint8)
    for low, high, paint in [
        ((-9, -9, -0.8), (9, 9, -0.7), (90, 90, 90)),
        ((-9, 0.8, -1), (9, 0.9, 3), (220, 220, 200)),
        ((-0.17, -0.17, -0.03), (0.17, 0.17, 0), (150, 110, 70)),
        ((-0.04, -0.03, 0), (0.04, 0.03, 0.1), (30, 60, 200)),
    ]:
        ends = (np.array([low, high]) - eye)[:, None, None] / (directions @ turn.T + 1e-9)
        enter, leave = ends.min(axis=0).max(axis=-1), ends.max(axis=0).min(axis=-1)
        hit = (enter > 0) & (enter < leave) & (enter < depth)
        depth[hit], color[hit] = enter[hit], paint
    depth += np.random.default_rng(0).normal(0, 0.001, depth.shape)
    return Frame(0.0, color, np.where(depth < 9, depth, 0).astype(np.float32), LENS), turn


@pytest.mark.parametrize(("pitch", "roll"), [(30, 0), (45, 20), (60, -30), (89, 90)])
def test_the_table_is_the_plane_that_things_stand_on(pitch, roll):
    frame, turn = room(pitch, roll)
    pose = find_table(frame.depth, LENS).pose
    assert pose[2] == pytest.approx([*turn[2], 0.5], abs=0.005)
    [thing] = take_snapshot(frame).things
    assert overlap(thing, frame.color[..., 0] == 30) > 0.85


@pytest.mark.parametrize("depth", [0.0, np.nan, 40.0])
def test_a_frame_without_a_table_is_refused(depth):
    frame = replace(room(45, 0)[0], depth=np.full((240, 320), depth, np.float32))
    with pytest.raises(TaskError, match="no table"):
        take_snapshot(frame)


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.fixture
def household(profile):
    """A frame, and the label that a segmentation gives the top of each object."""
    objects = [
        {"name": name, "shape": "mesh", "mesh": f"household/{name}", "position": place}
        for name, place in PLACES.items()
    ]
    sim = Simulator(profile, parse_scene({"objects": objects}))
    sim.advance(0.1)
    frame, pose, truth = sim.frame(), profile.camera.pose, sim.truth()
    sim.close()
    points = (rays(frame.intrinsics, frame.depth.shape) * frame.depth[..., None]) @ pose[:3, :3].T
    points += pose[:3, 3]
    masks = {}
    for name, item in zip(PLACES, truth, strict=True):
        local = item.local(points[..., :2].reshape(-1, 2)).reshape(*frame.depth.shape, 2)
        over = (np.abs(local) < np.array(item.extents[:2]) / 2 + 0.002).all(axis=-1)
        masks[name] = (
            over & (points[..., 2] > item.bottom + 0.002) & (points[..., 2] < item.top + 0.003)
        )
    masks["book"] &= ~masks["apple"]
    return frame, pose, points[..., 0] < 0.25, masks


def test_stacked_and_hollow_things_are_one_segment_each(household):
    frame, pose, robot, masks = household
    labels = segment(frame.color, frame.depth, frame.intrinsics, pose, robot & (frame.depth > 0))
    assert labels.max() == len(masks)
    for name, mask in masks.items():
        assert overlap(labels == np.bincount(labels[mask]).argmax(), mask) > 0.75, name


def test_colour_fills_in_for_missing_depth(household):
    frame, pose, robot, masks = household
    can = masks["soup_can"]
    lost = can & (np.arange(can.shape[0])[:, None] > np.median(np.nonzero(can)[0]))
    depth = np.where(lost, 0, frame.depth).astype(np.float32)
    labels = segment(frame.color, depth, frame.intrinsics, pose, robot)
    assert np.mean(labels[lost] == np.bincount(labels[can & ~lost]).argmax()) > 0.7


def test_what_is_ignored_is_no_thing(household):
    frame, pose, _, masks = household
    labels = segment(frame.color, frame.depth, frame.intrinsics, pose, ~masks["mug"])
    assert labels.max() == 1
    assert not labels[~masks["mug"]].any()
