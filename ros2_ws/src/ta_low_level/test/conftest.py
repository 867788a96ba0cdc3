"""A controller and the simulator, joined by a link that may be late and uneven."""

from dataclasses import replace

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.instruction import Instruction, Target
from ta_core.profile import load_profile
from ta_core.scene_file import SceneSpec, parse_scene
from ta_low_level.controller import Controller
from ta_sim.simulator import Simulator

PROFILE = load_profile(robot_path("panda"))


class Rig:
    """The controller sees the simulator's truth with `noise` metres of error, at camera rate."""

    def __init__(self, objects, seed=0, noise=0.001, laggy=False):
        if not isinstance(objects, SceneSpec):
            defaults = {"shape": "cube", "color": "red"}
            named = [{"name": f"o{i}", **defaults, **o} for i, o in enumerate(objects)]
            objects = parse_scene({"objects": named})
        self.sim, self.controller = Simulator(PROFILE, objects, seed), Controller(PROFILE)
        self.rng, self.noise, self.laggy = np.random.default_rng(seed), noise, laggy
        self.joint_state, self.deliver = self.sim.joint_state, self.sim.command
        self.scene, self.before = self.perceive(), self.sim.truth()
        self.sent, self.in_transit = [], []

    def perceive(self):
        def blur(item):
            x, y, z = item.position + self.rng.normal(0, self.noise, 3) * (1, 1, 0.5)
            return replace(item, position=(x, y, z), yaw=item.yaw + self.rng.normal(0, 0.015))

        truth = self.sim.truth()
        return replace(truth, objects=tuple(map(blur, truth)))

    def step(self):
        now = self.sim.time
        if now - self.scene.stamp >= 1 / PROFILE.camera.rate:
            self.scene = self.perceive()
        for command in self.controller.step(now, self.joint_state(), self.scene):
            self.sent.append(command)
            self.in_transit.append((now + self.laggy * self.rng.uniform(0.01, 0.05), command))
        self.wait(self.rng.uniform(0.005, 0.06) if self.laggy else Controller.PERIOD)

    def wait(self, seconds):
        """Let time pass without calling the controller."""
        end = self.sim.time + seconds
        while self.in_transit and self.in_transit[0][0] <= end:
            due, command = self.in_transit.pop(0)
            self.sim.advance(max(due - self.sim.time, 0))
            assert not self.deliver(command)
        self.sim.advance(max(end - self.sim.time, 0))

    def start(self, item, position, yaw=0.0, skill=""):
        instruction = Instruction("move it", f"at(#{item}, middle)", Target(position, yaw), skill)
        self.controller.start(self.sim.time, instruction, self.scene)

    def run_until(self, phase, then=0.0):
        while self.controller.phase != phase:
            assert self.controller.busy, self.controller.outcome
            self.step()
        end = self.sim.time + then
        while self.sim.time < end:
            self.step()

    def finish(self):
        deadline = self.sim.time + 60
        while self.controller.busy:
            assert self.sim.time < deadline
            self.step()
        return self.controller.outcome

    def move(self, *args, **kwargs):
        self.start(*args, **kwargs)
        return self.finish()

    def tidy(self):
        self.controller.start(self.sim.time, Instruction("", ""), self.scene)
        return self.finish()

    @property
    def arm(self):
        positions = self.sim.joint_state().positions
        return np.array([positions[joint] for joint in PROFILE.arm.joints])

    @property
    def at_home(self):
        return np.abs(self.arm - PROFILE.arm.home).max() < 0.005

    def error(self, item, position):
        return np.linalg.norm(np.subtract(self.sim.truth()[item].position, position))

    def disturbance(self, *moved):
        """How far any other object is from where it began."""
        return max((self.error(o.id, o.position) for o in self.before.without(*moved)), default=0)


@pytest.fixture(scope="session")
def profile():
    return PROFILE


@pytest.fixture
def make_rig():
    return Rig
