import re
from pathlib import Path
from urllib.parse import unquote

import mujoco
import numpy as np
import pytest
import yaml
from ta_bringup.data import robot_path
from ta_core.documents import DocumentError
from ta_core.profile import load_profile
from ta_core.urdf import robot_description, robot_spec

PANDA = load_profile(robot_path("panda"))


def edited(folder, edit):
    data = yaml.safe_load(robot_path("panda").read_text())
    edit(data)
    (folder / "robot.yaml").write_text(yaml.dump(data))
    return folder / "robot.yaml"


def test_the_viewpoint_flips_left():
    assert tuple(PANDA.workspace.axis("left")) == (0, -1)
    assert tuple(load_profile(robot_path("panda"), "robot").workspace.axis("left")) == (0, 1)
    with pytest.raises(DocumentError, match="viewer, robot"):
        load_profile(robot_path("panda"), "mine")


def test_the_tool_points_down_at_home():
    model = robot_spec(PANDA).compile()
    data = mujoco.MjData(model)
    data.qpos[:7] = PANDA.arm.home
    mujoco.mj_kinematics(model, data)
    assert data.body(PANDA.arm.tool_frame).xmat[8] == pytest.approx(-1)


def test_the_camera_shows_a_viewers_left_on_the_left():
    point = np.linalg.inv(PANDA.camera.pose) @ (0.5, -0.2, 0, 1)
    assert point[0] == pytest.approx(-0.2)
    assert point[2] > 0


def test_the_description_names_meshes_that_exist():
    meshes = re.findall(r'filename="file://([^"]+)"', robot_description(PANDA))
    assert len(meshes) == 20
    assert all(Path(unquote(mesh)).is_file() for mesh in meshes)


def test_a_users_own_urdf_is_found_beside_the_profile(tmp_path):
    (tmp_path / "mine.urdf").write_text(robot_description(PANDA))
    path = edited(tmp_path, lambda d: d.update(urdf="mine.urdf", urdf_distribution=None))
    assert robot_spec(load_profile(path)).compile().nq == 9


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.update(version=2), "version"),
        (lambda d: d.update(urdf="absent.urdf"), "urdf: there is no file"),
        (lambda d: d["arm"]["home"].pop(), "arm: home needs one value for each of 7"),
        (lambda d: d["arm"].update(tool_frame="tip"), "has no 'tip'"),
        (lambda d: d["camera"].update(rate=0), "camera.rate"),
        (lambda d: d["hand"].update(slack=float("nan")), "hand.slack"),
        (lambda d: d["gripper"].update(sped=1), "gripper.sped: unknown key"),
        (lambda d: d["workspace"].update(x=[0.7, 0.3]), "workspace"),
    ],
)
def test_a_broken_profile_names_the_field(tmp_path, edit, message):
    with pytest.raises(DocumentError, match=message):
        robot_spec(load_profile(edited(tmp_path, edit)))
