"""`up`, `do` and `demo` as a user runs them, and the ways in which they end."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import psutil
import pytest
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from ta_bringup.data import robot_path
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode
from ta_core.profile import load_profile
from ta_language_planner.reader import Reader
from ta_tools.client import Client
from ta_tools.demo import TASK
from ta_tools.probe import PATIENCE, Probe
from ta_tools.processes import private_domain


@pytest.fixture
def domain():
    with private_domain() as number:
        yield number


@contextmanager
def started(domain, *words, module="ta_tools.cli"):
    """In a process group of its own, as in a terminal, where Ctrl-C reaches every member."""
    local = {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    with subprocess.Popen(
        [sys.executable, "-m", module, *words],
        env=os.environ | local,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def ended(process):
    """Its status and output, once it has ended without a traceback and left no process."""
    output = process.communicate(timeout=PATIENCE)[0]
    assert "Traceback" not in output
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    return process.returncode, output


def six_nodes(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while len(pids := children.read_text().split()) < 6:
        assert process.poll() is None
        time.sleep(0.01)
    return [int(pid) for pid in pids]


def test_ctrl_c_during_the_imports_leaves_nothing(domain):
    with started(domain, "up") as up:
        six_nodes(up)
        time.sleep(0.3)
        os.killpg(up.pid, signal.SIGINT)
        assert ended(up)[0] == 0


@pytest.mark.parametrize("package", ["ta_sim", "ta_perception", "ta_low_level", "ta_viz.web"])
def test_a_nodes_imports_start_no_process_that_could_outlive_it(package):
    script = (
        "import sys\n"
        "sys.addaudithook(lambda event, what: event == 'subprocess.Popen' and print(what[1]))\n"
        f"import {package}.node"
    )
    command = [*simulated_stack({}).prefix(package), sys.executable, "-c", script]
    assert not subprocess.check_output(command)


def test_ctrl_c_during_a_task_ends_the_goal_and_leaves_nothing(domain):
    with started(domain, "up") as up, Client(domain=domain) as client:
        probe = Probe(client, load_profile(robot_path("panda")))
        probe.wait_for(lambda: client.ready() and probe.joints, "the nodes")
        rest, goal = probe.joints, client.send("stack the red cube on the blue cube")
        probe.wait_for(lambda: probe.distance_from(rest) > 0.1, "motion")
        nodes = psutil.Process(up.pid).children()
        held = {file.path for node in nodes for file in node.open_files()}
        os.killpg(up.pid, signal.SIGINT)
        probe.wait_for(goal.poll, "a result")
        assert goal.poll().code == ErrorCode.STOPPED
        assert ended(up)[0] == 0
    shared = [
        Path(path) for path in held if re.fullmatch(r"/dev/shm/fast[a-z]+_[0-9a-f]+_el", path)
    ]
    assert len(shared) >= len(nodes) and not any(path.exists() for path in shared)


def test_two_stacks_run_side_by_side(domain):
    with (
        started(domain, "up", "--namespace", "left"),
        started(domain, "up", "--namespace", "right", "--robot", "ur5e"),
        Client("/left", domain) as left,
        Client("/right", domain) as right,
    ):
        panda, ur = (
            Probe(client, load_profile(robot_path(robot)))
            for client, robot in ((left, "panda"), (right, "ur5e"))
        )
        panda.wait_for(lambda: left.ready() and panda.joints, "the left nodes")
        ur.wait_for(lambda: right.ready() and ur.joints, "the right nodes")
        rest = ur.joints
        assert right.call(Trigger, "stop", PATIENCE).success
        goal = left.send("stack the red cube on the blue cube")
        panda.wait_for(goal.poll, "a result")
        ur.let_pass(0.2)
        assert goal.poll().success and ur.distance_from(rest) < 0.002


def test_a_node_that_dies_ends_the_others(domain):
    with started(domain, "up") as up:
        os.kill(six_nodes(up)[1], signal.SIGKILL)
        status, output = ended(up)
    assert status == 1 and "ta_perception ended" in output


def test_the_simulator_does_not_start_beside_another_arm(domain):
    words = ("--ros-args", "-p", f"robot:={robot_path('panda')}")
    with Client(domain=domain) as other:
        other.node.create_publisher(JointState, "joint_states", 1)
        with started(domain, *words, module="ta_sim.node") as sim:
            status, output = ended(sim)
    assert status == 1 and "another arm already publishes /joint_states" in output


def test_a_broken_scene_file_is_refused_in_one_line(domain, tmp_path):
    scene = tmp_path / "my scene.yaml"
    scene.write_text("objects: [{name: a, shape: cube, color: red, position: [0.5, 0]}]")
    with started(domain, "up", "--scene", str(scene)) as up:
        status, output = ended(up)
    assert status == 2 and "objects[0].position" in output and output.count("\n") == 1


@pytest.mark.parametrize(
    ("package", "parameter", "complaint"),
    [
        ("ta_viz", "robot:=7", "robot: must be of type str"),
        ("ta_viz", "viewpoint:=moon", "viewpoint: 'moon' is not one of viewer, robot"),
        ("ta_sim", "seed:=many", "seed: must be of type int"),
        ("ta_language_planner", "weights:=nowhere", "weights: "),
        ("ta_world_model", "weights:=nowhere", "weights: Cannot read"),
    ],
)
def test_a_bad_parameter_is_refused_in_one_line(domain, package, parameter, complaint):
    words = ("--ros-args", "-p", f"robot:={robot_path('panda')}", "-p", parameter)
    with started(domain, *words, module=f"{package}.node") as node:
        status, output = ended(node)
    assert status == 1 and output.startswith(f"error: {complaint}") and output.count("\n") == 1


def test_do_gives_up_when_nothing_runs(domain):
    with started(domain, "do", "--wait", "0.5", "anything") as do:
        status, output = ended(do)
    assert status == ErrorCode.NO_RESPONSE and "./ta up" in output


def test_the_shipped_reader_understands_the_demos_task():
    reading = Reader.load().read(TASK)
    assert reading.sure and reading.goal == "on(red cube, blue cube) then at(all green cube, left)"


def test_demo_prints_subgoals_and_saves_a_video_of_the_motion(domain, tmp_path):
    video = tmp_path / "a folder: #1" / "démo.mp4"
    with started(
        domain, "demo", "--video", str(video), "put the red cube on the blue cube"
    ) as demo:
        status, output = ended(demo)
    assert status == 0 and "1. put the red cube on the blue cube" in output
    assert f"Video: {video}" in output
    _, *frames = imageio_ffmpeg.read_frames(str(video))
    first, middle = (np.frombuffer(frames[k], np.uint8) for k in (0, len(frames) // 2))
    assert len(frames) > 25 and np.mean(np.abs(first.astype(int) - middle) > 30) > 0.005


@pytest.mark.parametrize("command", ["do", "ask", "trigger"])
def test_a_short_command_waits_for_no_large_library(command):
    script = f"import sys, ta_tools.{command}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"scipy", "torch", "mujoco", "cv2", "pydantic"} & set(loaded)
