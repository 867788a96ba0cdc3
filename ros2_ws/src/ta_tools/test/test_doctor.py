"""`./ta doctor` against the simulator's hardware mode. Rates depend on the machine, and pass."""

import json
from copy import deepcopy

import pytest
import yaml
from rclpy.action import ActionServer
from ta_bringup.data import robot_path
from ta_bringup.nodes import hardware_sim_stack
from ta_core.profile import load_profile
from ta_interfaces.srv import InjectFault
from ta_sim.hardware.topics import has_actions, on_topics
from ta_tools import cli
from ta_tools.client import Client
from ta_tools.processes import Processes, private_domain
from trajectory_msgs.msg import JointTrajectory

UR = on_topics(load_profile(robot_path("ur5e"))).model_dump(mode="json", exclude_defaults=True)
UR["camera"] |= {"pose_from": "profile", "simulated": {"distortion": [-0.1, 0, 0, 0, 0]}}


def write(folder, **sections):
    profile = deepcopy(UR)
    for section, fields in sections.items():
        profile[section] = profile.get(section, {}) | fields
    (path := folder / "robot.yaml").write_text(yaml.safe_dump(profile))
    return str(path)


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    stack = hardware_sim_stack({"robot": write(tmp_path_factory.mktemp("sim"))})
    with (
        private_domain() as domain,
        Processes(stack, domain) as processes,
        Client(domain=domain, watch=processes.check) as client,
    ):
        yield domain, client


@pytest.fixture
def doctor(robot, tmp_path, monkeypatch, capsys):
    domain, client = robot
    monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def run(*faults, **sections):
        """What is not in order, by subject."""
        for kind in ("none", *faults):
            assert client.call(InjectFault, "sim/fault", 120, kind=kind, seconds=600.0).success
        status = cli.main(
            ["doctor", "--json", "--listen", "1", "--robot", write(tmp_path, **sections)]
        )
        findings = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        assert status == any(finding["level"] == "FAIL" for finding in findings)
        assert all(finding["remedy"] for finding in findings if finding["level"] != "ok")
        worst = sorted(findings, key=lambda f: ("ok", "warn", "FAIL").index(f["level"]))
        return {f["subject"]: "{level}: {text} {remedy}".format(**f) for f in worst}

    return run


def test_a_sound_robot_passes_and_hears_no_command(doctor, robot):
    commands, client = [], robot[1]
    client.node.create_subscription(JointTrajectory, UR["driver"]["arm_topic"], commands.append, 10)
    found = doctor()
    for subject in ("description", "joints", "controller", "gripper", "robot", "speed", "reach"):
        assert found[subject].startswith("ok"), found[subject]
    for subject in ("frames", "view", "table", "perception"):
        assert found[subject].startswith("ok"), found[subject]
    assert found["calibration"].startswith("warn: the camera's pose is the profile's")
    client.spin_once()
    assert not commands


def test_a_profile_with_wrong_names_gets_the_right_ones(doctor):
    found = doctor(
        camera={
            "depth_topic": "camera/aligned_depth/image_raw",
            "info_topic": "camera/color/image_raw/camera_info",
            "pose_from": "calibration",
        },
        driver={"arm_topic": "joint_trajectory_controller/joint_trajectory"},
        workspace={"x": [0.3, 0.95]},
    )
    assert "There is /camera/aligned_depth_to_color/image_raw" in found["depth"]
    assert "There is /camera/color/camera_info" in found["camera info"]
    assert "There is /scaled_joint_trajectory_controller/joint_trajectory" in found["controller"]
    assert found["calibration"].startswith("FAIL: the camera of 'ur5e' is not calibrated")
    assert found["reach"].startswith("FAIL: workspace: the hand cannot point down")


def test_a_table_at_another_height_is_measured(doctor):
    x, y, z = UR["camera"]["position"]
    found = doctor(camera={"position": [x, y, z + 0.03]})
    assert found["table"].startswith("FAIL")
    assert float(found["table"].split()[-1].rstrip(".")) == pytest.approx(0.03, abs=0.002)


def test_a_stopped_robot_with_spoilt_joints_and_a_wrong_clock(doctor):
    found = doctor("protective_stop", "nan_joints", "clock_jump")
    assert found["robot"].startswith("FAIL: it takes no commands")
    assert found["speed"].startswith("FAIL: the speed scaling is zero")
    assert "is not a number" in found["joints"]
    assert "s behind this machine's clock" in found["camera clock"]


def test_without_a_robot_or_a_profile(tmp_path, monkeypatch, capsys):
    with private_domain() as domain:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
        assert cli.main(["doctor", "--wait", "0.1"]) == 1
    assert f"no ROS node is in sight, in domain {domain}" in capsys.readouterr().out
    assert (
        cli.main(["doctor", "--robot", write(tmp_path, camera={"position": [1030, 0, 900]})]) == 1
    )
    assert "camera.position: is 1368 m long" in capsys.readouterr().out


@pytest.mark.skipif(not has_actions(), reason="the wheels have no control_msgs")
def test_actions_of_another_kind_and_an_inactive_controller(doctor, robot):
    from control_msgs.action import FollowJointTrajectory, ParallelGripperCommand
    from control_msgs.msg import JointTrajectoryControllerState

    node, controller = robot[1].node, "scaled_joint_trajectory_controller"
    state = node.create_publisher(
        JointTrajectoryControllerState, f"{controller}/controller_state", 1
    )
    servers = [
        ActionServer(node, FollowJointTrajectory, f"{controller}/follow_joint_trajectory", print),
        ActionServer(node, ParallelGripperCommand, "hand/gripper_cmd", print),
    ]
    driver = {"gripper": "gripper_command", "gripper_name": "hand/gripper_cmd"}
    found = doctor(driver=driver)
    assert found["controller"].startswith("FAIL: it is loaded but inactive")
    assert found["gripper"].endswith("Set driver.gripper to parallel_gripper_command.")
    node.destroy_publisher(state)
    found = doctor(
        driver=driver
        | {"gripper": "parallel_gripper_command", "arm_action": "arm/follow_joint_trajectory"}
    )
    assert found["gripper"] == "ok: serves /hand/gripper_cmd "
    assert f"There is /{controller}/follow_joint_trajectory" in found["controller"]
    for server in servers:
        server.destroy()
