from contextlib import closing

import numpy as np
import pytest
from ta_bringup.data import robot_path, scene_path
from ta_core.calibration import with_camera
from ta_core.mount import CameraMount
from ta_core.poses import transform
from ta_core.profile import load_profile
from ta_core.profile.camera import Simulated
from ta_ros.frames import Decoder
from ta_sim.camera_driver import shot_to_msgs
from ta_sim.scenes import load_scene
from ta_sim.simulator import Simulator

PANDA = load_profile(robot_path("panda"))
UNALIGNED = {"depth_info_topic": "info", "depth_position": (-0.05, 0, 0), "depth_rpy": (0, 0.5, 0)}
CAMERAS = {
    "padded yuv": {"simulated": Simulated(color_encoding="yuv422_yuy2", row_padding=6)},
    "compressed": {
        "color_topic": "color/compressed",
        "depth_topic": "depth/compressedDepth",
        "simulated": Simulated(depth_encoding="32FC1"),
    },
    "unaligned": UNALIGNED | {"depth_scale": 0.25},
    "wrist": {"mount": "panda_hand", "position": (0.06, 0, 0.03), "rpy": (0, 0, 90), "fov": 70},
}


@pytest.mark.parametrize("kind", CAMERAS)
def test_a_cube_is_where_it_is_through_any_driver_and_a_strong_lens(kind):
    profile = with_camera(PANDA, **CAMERAS[kind])
    with closing(Simulator(profile, load_scene(scene_path("default")))) as sim:
        shot, ideal = sim.sensor.shot(sim.data, (-0.25, 0.1, 0.002, -0.002, 0)), sim.frame()
    frame = Decoder(profile.camera).frame(*shot_to_msgs(shot, profile.camera, 1.0))
    pose = CameraMount(profile).at_home
    assert ideal.pose == (pytest.approx(pose, abs=1e-3) if kind == "wrist" else None)
    rows, columns = np.indices(frame.depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(frame.intrinsics).T
    points, color = transform(pose, rays * frame.depth[..., None]), frame.color.astype(int)
    blue = (color[..., 2] > 2 * color[..., :2].max(axis=-1)) & (frame.depth > 0)
    low, high = np.percentile(points[blue & (points[..., 2] > 0.037)], [2, 98], axis=0)
    assert (low + high) / 2 == pytest.approx((0.52, 0.05, 0.04), abs=0.002)
    heights = points[(frame.depth > 0) & (profile.workspace.inset(points[..., :2]) > 0), 2]
    assert abs(np.median(heights)) < 0.0005
