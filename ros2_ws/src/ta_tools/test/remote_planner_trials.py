"""The planner on another host: two network namespaces, joined by a link that can be made bad."""

import ctypes
import fcntl
import os
import random
import select
import struct
import subprocess
import threading
import time
from collections import deque
from contextlib import ExitStack, contextmanager

import pytest
from std_srvs.srv import Trigger
from ta_bringup.data import robot_path, scene_path
from ta_bringup.nodes import hardware_sim_stack, real_stack
from ta_core.errors import ErrorCode
from ta_core.profile import load_profile
from ta_sim.hardware.topics import save_on_topics
from ta_tools.client import Client
from ta_tools.probe import PATIENCE, Probe
from ta_tools.processes import Processes

ROBOT, SERVER = "10.77.0.1", "10.77.0.2"
TASK = "stack the red cube on the blue cube"
DOMAIN = 7
CLONE_NEWNET, TUNSETIFF, IFF_TUN_NO_PI = 0x40000000, 0x400454CA, 0x1001
LIBC = ctypes.CDLL(None, use_errno=True)


@contextmanager
def on_a_new_host(address, peer):
    """This thread, and what it starts meanwhile, has one network device. Yields its far end."""
    with open("/proc/thread-self/ns/net") as home:  # noqa: PTH123
        if not os.access("/dev/net/tun", os.W_OK) or LIBC.unshare(CLONE_NEWNET):
            pytest.skip("making network namespaces takes root")
        try:
            tunnel = os.open("/dev/net/tun", os.O_RDWR)
            fcntl.ioctl(tunnel, TUNSETIFF, struct.pack("16sH", b"wire", IFF_TUN_NO_PI))
            for command in (
                "link set lo up",
                f"addr add {address} peer {peer} dev wire",
                "link set wire up",
            ):
                subprocess.run(["ip", *command.split()], check=True)
            yield tunnel
        finally:
            LIBC.setns(home.fileno(), CLONE_NEWNET)


class Link(threading.Thread):
    """Carries packets between two hosts, late or not at all."""

    def __init__(self, one, other):
        super().__init__(daemon=True)
        self.delay = self.loss = 0.0
        self.open, self._far = True, {one: other, other: one}
        self.start()

    def run(self):
        rng, travelling = random.Random(0), deque()
        while self.open:
            wait = max(travelling[0][0] - time.monotonic(), 0) if travelling else 0.1
            for end in select.select(self._far, [], [], wait)[0]:
                packet = os.read(end, 65536)
                if rng.random() >= self.loss:
                    travelling.append((time.monotonic() + self.delay, self._far[end], packet))
            while travelling and travelling[0][0] <= time.monotonic():
                os.write(*travelling.popleft()[1:])


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    profile = save_on_topics(load_profile(robot_path("panda")), tmp_path_factory.mktemp("robot"))
    common = {"robot": str(profile), "policy": "geometric", "camera_pose": "profile"}
    with ExitStack() as running:
        running.enter_context(pytest.MonkeyPatch.context()).setenv("ROS_STATIC_PEERS", "")
        with on_a_new_host(SERVER, ROBOT) as server_end:
            planner = real_stack(common | {"nodes": "planner", "peers": ROBOT})
            running.enter_context(Processes(planner, DOMAIN))
        with on_a_new_host(ROBOT, SERVER) as robot_end:
            running.enter_context(Processes(hardware_sim_stack(common | {"peers": SERVER}), DOMAIN))
            robot = real_stack(common | {"nodes": "robot", "peers": SERVER})
            nodes = running.enter_context(Processes(robot, DOMAIN))
            client = running.enter_context(Client(domain=DOMAIN, peers=SERVER, watch=nodes.check))
            link = Link(server_end, robot_end)
            truly = robot.profile.arm.model_copy(update={"joint_state_topic": "sim/joints"})
            probe = Probe(client, robot.profile.model_copy(update={"arm": truly}))
            probe.wait_for(client.ready, "the planner")
            yield link, client, probe
            link.open = False


@pytest.fixture
def ready(hosts):
    link, _, probe = hosts
    link.delay = link.loss = 0.0
    probe.reset(scene_path("default"))
    assert probe.call(Trigger, "resume").success
    return hosts


def test_a_task_is_done_over_a_slow_and_lossy_link(ready):
    link, client, probe = ready
    link.delay, link.loss = 0.05, 0.03
    goal = client.send(TASK)
    probe.wait_for(goal.poll, "a result")
    assert goal.poll().success, goal.poll().message
    probe.let_pass(0.5)
    assert probe.truth[0].rests_on(probe.truth[1])


def test_a_cut_link_holds_the_arm_and_the_result_says_why(ready):
    link, client, probe = ready
    home, goal = probe.joints, client.send(TASK)
    probe.wait_for(lambda: probe.distance_from(home) > 0.1, "motion")
    link.loss = 1.0
    probe.let_pass(3.5)
    held = probe.joints
    probe.let_pass(1.0)
    link.loss = 0.0
    assert client.spin_until(goal.poll, PATIENCE) and goal.poll().code == ErrorCode.NO_RESPONSE
    probe.let_pass(1.0)
    assert probe.distance_from(held) < 5e-3 < probe.distance_from(home)
    assert not probe.truth[0].rests_on(probe.truth[1])
