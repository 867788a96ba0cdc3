"""Perception watching the real simulator, while the real controller moves the arm."""

import math

import pytest
from ta_bringup.data import robot_path
from ta_core.instruction import Instruction, Target
from ta_core.profile import load_profile
from ta_core.scene import SHAPES
from ta_low_level.controller import Controller
from ta_perception.perception import Perception
from ta_sim.conditions import PLAIN
from ta_sim.scenes import SceneSpec, parse_scene
from ta_sim.simulator import Simulator

PROFILE = load_profile(robot_path("panda"))


def as_spec(objects):
    """From tuples (shape, colour, position), with a dict of further fields at the end if needed.

    A shape that is not a plain one names a household object.
    """
    if isinstance(objects, SceneSpec):
        return objects
    entries = [
        {"name": f"o{i}", "shape": shape, "color": color, "position": position, **dict(*more)}
        | ({} if shape in SHAPES else {"shape": "mesh", "mesh": f"household/{shape}"})
        for i, (shape, color, position, *more) in enumerate(objects)
    ]
    return parse_scene({"objects": entries})


class Table:
    def __init__(self, objects, profile=PROFILE, conditions=PLAIN, detector=None):
        self.sim = Simulator(profile, as_spec(objects), conditions=conditions)
        self.perception = Perception(profile, detector)
        self.look()

    def look(self):
        self.scene = self.perception.update(self.sim.frame(), self.sim.joint_state())
        return self.scene

    def reset(self, objects):
        self.sim.reset(as_spec(objects))
        return self.look()

    def seen(self, index):
        """The report nearest to one of the simulator's objects."""
        real = self.sim.truth()[index]
        alike = [o for o in self.scene if o.is_container == real.is_container]
        return min(alike, key=lambda o: math.dist(o.position, real.position))

    def ids(self):
        return [self.seen(real.id).id for real in self.sim.truth()]

    def assert_accurate(self, tolerance=0.003):
        truth = self.sim.truth()
        assert self.scene.arm_clear
        assert len(self.scene.objects) == len(set(self.ids())) == len(truth.objects)
        for real in truth:
            seen = self.seen(real.id)
            assert (seen.label, seen.color) == (real.label, real.color)
            assert math.dist(seen.position, real.position) < tolerance
            assert seen.extents == pytest.approx(real.extents, abs=tolerance)
            assert abs(math.sin(2 * (seen.yaw - real.yaw))) < math.sin(2 * math.radians(5))

    def moving(self, index, position, skill="", yaw=0.0):
        """Carry out one move, and yield each scene on the way."""
        controller, sim = Controller(self.sim.profile), self.sim
        statement = f"at(#{self.seen(index).id}, middle)"
        controller.start(
            sim.time, Instruction("", statement, Target(position, yaw), skill), self.scene
        )
        while controller.busy:
            for command in controller.step(sim.time, sim.joint_state(), self.scene):
                sim.command(command)
            sim.advance(Controller.PERIOD)
            if sim.time - self.scene.stamp >= 1 / PROFILE.camera.rate:
                yield self.look()
        assert controller.outcome.success, controller.outcome
        yield self.look()

    def move(self, *args, **options):
        return list(self.moving(*args, **options))


@pytest.fixture
def profile():
    return PROFILE


@pytest.fixture
def make_table():
    tables = []

    def make(objects, **options):
        tables.append(Table(objects, **options))
        return tables[-1]

    yield make
    for table in tables:
        table.sim.close()
