"""A controller and the simulator, joined by a link that may be late and uneven."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.instruction import Instruction, Target
from ta_core.profile import load_profile
from ta_core.profile.driver import driver_of
from ta_low_level.controller import Controller
from ta_low_level.driver.status import DriverStatus
from ta_ros.conversions import trajectory_to_msg
from ta_sim.hardware.cell import Cell
from ta_sim.hardware.flaws import ARM_SKEW
from ta_sim.hardware.robot import Robot
from ta_sim.scenes import SceneSpec, parse_scene
from ta_sim.simulator import Simulator

PROFILE = load_profile(robot_path("panda"))


def as_spec(objects):
    if isinstance(objects, SceneSpec):
        return objects
    defaults = {"shape": "cube", "color": "red"}
    named = [{"name": f"o{i}", **defaults, **o} for i, o in enumerate(objects)]
    return parse_scene({"objects": named})


class Rig:
    """The controller sees the simulator's truth with `noise` metres of error, at camera rate."""

    def __init__(self, objects, seed=0, noise=0.001, laggy=False):
        self.sim, self.controller = self.build(as_spec(objects), seed)
        self.rng, self.noise, self.laggy = np.random.default_rng(seed), noise, laggy
        self.joint_state, self.deliver = self.sim.joint_state, self.sim.command
        self.scene, self.before = self.perceive(), self.sim.truth()
        self.sent, self.in_transit = [], []

    def build(self, spec, seed):
        return Simulator(PROFILE, spec, seed), Controller(PROFILE)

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
        return np.array([positions[joint] for joint in self.sim.profile.arm.joints])

    @property
    def at_home(self):
        return np.abs(self.arm - PROFILE.arm.home).max() < 0.005

    def error(self, item, position):
        return np.linalg.norm(np.subtract(self.sim.truth()[item].position, position))

    def disturbance(self, *moved):
        """How far any other object is from where it began."""
        return max((self.error(o.id, o.position) for o in self.before.without(*moved)), default=0)


class HardwareRig(Rig):
    """The same behind a real robot's drivers. It logs how the arm moves, every 10 ms."""

    def __init__(self, name, objects, seed=0):
        self.profile, self.may_move = load_profile(robot_path(name)), True
        self.goals, self.gripping, self.log = [], False, []
        self.skew, self.jump = ARM_SKEW, 0.0
        super().__init__(objects, seed, noise=0.0005)
        self.controller.resume()

    def build(self, spec, seed):
        cell, self.driver = Cell(self.profile, spec, seed), driver_of(self.profile, hardware=True)
        self.robot = Robot(cell, self.driver, cell.time, np.random.default_rng(seed))
        return cell, Controller(cell.profile, hardware=True)

    def step(self):
        now, robot = self.sim.time, self.robot
        if now - self.scene.stamp >= 1 / self.profile.camera.rate:
            self.scene = self.perceive()
        status = DriverStatus(speed=robot.scaling, may_move=self.may_move, clock_jump=self.jump)
        self.skew, self.jump = self.skew + self.jump, 0.0
        for command in self.controller.step(now, self.joint_state(), self.scene, status):
            self.sent.append(command)
            if command.joints[0] in robot.arm.joints:
                start = command.start and command.start + self.skew
                message = trajectory_to_msg(replace(command, start=start))
                robot.deliver(now, partial(robot.follow, robot.arm, message))
            else:
                self.goals.append(command.positions[-1, 0])
        if self.goals and not (self.gripping and self.driver.gripper == "franka"):
            self.gripping, state = True, robot.state_of(robot.gripper)
            robot.gripper.command(self.goals.pop(0), state, self.on_result)
        self.wait(Controller.PERIOD)

    def on_result(self, result):
        self.gripping, self.result = False, result

    def wait(self, seconds):
        for _ in range(round(seconds / 0.01)):
            self.robot.advance(self.robot.time + 0.010001)
            tool = self.sim.data.body(self.profile.arm.tool).xpos.copy()
            self.log.append((self.sim.time, self.arm, tool))

    def moving_until(self):
        """The last time at which a joint was faster than 0.02 rad/s."""
        times, joints, _ = map(np.array, zip(*self.log, strict=True))
        return times[1:][np.abs(np.diff(joints, axis=0)).max(axis=1) > 0.02 * 0.01].max(initial=0)

    def top_speed(self):
        tool = np.array([entry[2] for entry in self.log])
        return np.linalg.norm(tool[5:] - tool[:-5], axis=1).max() / 0.05

    @property
    def at_home(self):
        return np.abs(self.arm - self.profile.arm.home).max() < 0.005 + self.driver.backlash


@pytest.fixture
def make_hardware_rig():
    return HardwareRig


@pytest.fixture(scope="session")
def profile():
    return PROFILE


@pytest.fixture
def make_rig():
    return Rig
