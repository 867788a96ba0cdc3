from contextlib import closing
from itertools import product

import numpy as np
import pytest
from ta_bringup.data import robot_path, scene_path
from ta_core.profile import load_profile
from ta_sim.noise import add_noise
from ta_sim.rendering import GraphicsError
from ta_sim.scenes import load_scene, parse_scene
from ta_sim.simulator import Simulator
from ta_sim.spectator import Spectator

PROFILE = load_profile(robot_path("panda"))
DEFAULT = load_scene(scene_path("default"))


def photograph(spec, seed=0):
    with closing(Simulator(PROFILE, spec, seed)) as sim:
        return sim.frame()


def points_of(frame):
    """(height, width, 3), in the base frame."""
    rows, columns = np.indices(frame.depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(frame.intrinsics).T
    pose = PROFILE.camera.pose
    return (rays * frame.depth[..., None]) @ pose[:3, :3].T + pose[:3, 3]


def test_depth_and_colour_put_a_cube_where_it_is():
    frame = photograph(DEFAULT)
    points, color = points_of(frame), frame.color.astype(int)
    blue = (color[..., 2] > 2 * color[..., :2].max(axis=-1)) & (frame.depth > 0)
    top = points[blue & (points[..., 2] > 0.037)]
    low, high = np.percentile(top, [2, 98], axis=0)
    assert (low + high) / 2 == pytest.approx((0.52, 0.05, 0.04), abs=0.002)


def test_the_table_is_flat_to_within_the_noise():
    frame = photograph(parse_scene({"objects": []}))
    points = points_of(frame)[frame.depth > 0]
    heights = points[PROFILE.workspace.inset(points[:, :2]) > 0, 2]
    assert abs(heights.mean()) < 0.0001
    assert 0.001 < heights.std() < 0.002


@pytest.mark.parametrize(("x", "y"), list(product((0.32, 0.68), (-0.28, 0, 0.28))))
def test_the_top_of_a_tower_of_six_is_in_view_anywhere(x, y):
    cube = {"shape": "cube", "color": "red"}
    tower = [{"name": f"o{i}", "position": [x, y, 0.02 + 0.04 * i], **cube} for i in range(6)]
    frame = photograph(parse_scene({"objects": tower}))
    points = points_of(frame)
    top = points[(np.abs(points - (x, y, 0.24)) < (0.03, 0.03, 0.002)).all(axis=-1)]
    assert (np.ptp(top[:, :2], axis=0) > 0.034).all()


def test_noise_grows_with_range_and_leaves_holes_at_edges():
    depth = np.full((480, 640), 0.5, np.float32)
    depth[:, 320:] = 1.5
    grey = np.full((480, 640, 3), 100, np.uint8)
    color, noisy = add_noise(np.random.default_rng(0), grey, depth)
    near, far = (half[half > 0] for half in np.hsplit(noisy, 2))
    assert far.std() > 5 * near.std() > 0
    assert not noisy[:, 319:321].any()
    assert 0.001 < (noisy[:, :300] == 0).mean() < 0.02
    assert np.abs(noisy * 1000 - np.rint(noisy * 1000)).max() < 0.001
    assert color.std() == pytest.approx(3, abs=0.3)


def test_the_seed_fixes_the_noise():
    first, again, other = (photograph(DEFAULT, seed) for seed in (1, 1, 2))
    assert np.array_equal(first.depth, again.depth)
    assert np.array_equal(first.color, again.color)
    assert not np.array_equal(first.depth, other.depth)


def test_a_missing_graphics_library_is_one_clear_line(monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "absent")
    with pytest.raises(GraphicsError, match=r"^cannot render with absent .*libosmesa6"):
        photograph(DEFAULT)


def test_the_spectator_follows_a_reset_and_leaves_the_sensor_alone():
    def red_pixels(image):
        return (image[..., 0] > 3 * image[..., 1].astype(int) + 30).sum()

    with closing(Simulator(PROFILE, DEFAULT)) as sim, closing(Spectator(sim, 320, 180)) as view:
        assert red_pixels(view.render()) > 20
        assert np.array_equal(sim.frame().depth, photograph(DEFAULT).depth)
        sim.reset(parse_scene({"objects": []}))
        assert red_pixels(view.render()) < 5
