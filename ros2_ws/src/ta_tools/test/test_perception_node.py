"""The perception node on hardware, behind a camera that does everything the awkward way."""

from dataclasses import replace

import numpy as np
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from ta_bringup.data import robot_path
from ta_bringup.nodes import hardware_sim_stack, real_stack
from ta_core.calibration import Calibration, save_calibration
from ta_core.profile import load_profile
from ta_interfaces.msg import Scene
from ta_interfaces.srv import InjectFault
from ta_ros.conversions import scene_from_msg
from ta_sim.hardware.topics import on_topics
from ta_tools.client import Client
from ta_tools.processes import Processes, private_domain

PANDA = on_topics(load_profile(robot_path("panda")))
AWKWARD = {
    "color_topic": "color/image_raw/compressed",
    "depth_topic": "depth/image_rect_raw/compressedDepth",
    "depth_info_topic": "depth/camera_info",
    "depth_position": [0.015, 0, 0],
}
PATIENCE = 120


class Cell:
    def __init__(self, client, domain, profile):
        self.client, self._domain, self._profile = client, domain, profile
        self.scenes, self.statuses, self.truth = [], [], []
        subscribe = client.node.create_subscription
        subscribe(Scene, "scene", lambda m: self.scenes.append(scene_from_msg(m)), 10)
        subscribe(Scene, "sim/truth", lambda m: self.truth.append(scene_from_msg(m)), 1)
        subscribe(DiagnosticArray, "/diagnostics", lambda m: self.statuses.extend(m.status), 10)

    def perception(self, camera_pose=""):
        stack = real_stack({"robot": self._profile, "camera_pose": camera_pose})
        only = replace(stack, nodes={"ta_perception": stack.nodes["ta_perception"]})
        return Processes(only, self._domain)

    def inject(self, kind):
        assert self.client.call(
            InjectFault, "sim/fault", PATIENCE, kind=kind, seconds=600.0
        ).success

    def next_scene(self, condition):
        self.scenes.clear()
        assert self.client.spin_until(lambda: any(map(condition, self.scenes)), PATIENCE)
        return next(filter(condition, self.scenes))

    def names(self, cause):
        """Whether the scene and the diagnostics come to give that cause."""
        scene = self.next_scene(lambda scene: cause in scene.fault)
        assert not scene.arm_clear and not any(item.visible for item in scene)
        return self.client.spin_until(
            lambda: any(cause in s.message for s in self.statuses), PATIENCE
        )


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    fields = PANDA.model_dump(mode="json", exclude_defaults=True)
    fields["camera"] |= AWKWARD
    (path := tmp_path_factory.mktemp("robot") / "robot.yaml").write_text(yaml.safe_dump(fields))
    with (
        private_domain() as domain,
        Processes(hardware_sim_stack({"robot": str(path)}), domain) as processes,
        Client(domain=domain, watch=processes.check) as client,
    ):
        yield Cell(client, domain, str(path))


@pytest.fixture(autouse=True)
def _no_saved_calibration(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def saved(path, fov):
    camera = PANDA.camera
    frames = {"parent_frame": PANDA.base_frame, "camera_frame": camera.frame}
    fit = {"position": camera.position, "rpy": camera.rpy, "residual_mm": 0, "uncertainty_mm": 0}
    save_calibration(Calibration(version=1, fov=fov, views=12, **frames, **fit), path)
    return str(path)


def test_an_uncalibrated_camera_and_another_one_show_nothing(cell, tmp_path):
    with cell.perception():
        assert cell.names("is not calibrated: run `./ta calibrate`")
    with cell.perception(saved(tmp_path / "other.yaml", fov=58)):
        assert cell.names("the calibration's fov is 58.0 degrees, but this camera's is 38.0")


def test_objects_are_found_and_each_fault_is_named_and_outlived(cell, tmp_path):
    def is_fresh(scene):
        now = cell.client.node.get_clock().now().nanoseconds / 1e9
        return scene.arm_clear and scene.objects and began < scene.stamp < now

    with cell.perception(saved(tmp_path / "own.yaml", PANDA.camera.fov)):
        for fault, cause in (
            ("silent_camera", "nothing arrives on color/image_raw/compressed"),
            ("frozen_camera", "image has frozen"),
            ("silent_joints", "no joint states"),
            ("clock_jump", ""),
        ):
            began = cell.client.node.get_clock().now().nanoseconds / 1e9
            cell.inject("none")
            cell.next_scene(is_fresh)
            cell.next_scene(is_fresh)
            cell.inject(fault)
            assert not cause or cell.names(cause)
        began = cell.client.node.get_clock().now().nanoseconds / 1e9 + 0.5
        scene = cell.next_scene(is_fresh)
        cell.inject("none")
    assert len(scene.objects) == len(cell.truth[-1].objects)
    for item in cell.truth[-1]:
        assert min(np.linalg.norm(np.subtract(item.position, o.position)) for o in scene) < 0.004
