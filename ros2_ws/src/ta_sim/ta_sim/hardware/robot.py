"""A robot behind its drivers: controllers, late commands, servos that lag, and its faults."""

from collections import deque
from collections.abc import Callable

import numpy as np
from ta_core.profile.driver import Driver
from ta_core.signals import Array
from ta_ros.conversions import trajectory_to_msg
from trajectory_msgs.msg import JointTrajectory

from ta_sim.hardware.cell import Cell
from ta_sim.hardware.controller import JointTrajectoryController, Report, Tolerances
from ta_sim.hardware.faults import Faults, check_request
from ta_sim.hardware.flaws import ARM_SKEW
from ta_sim.hardware.gripper import FrankaGripper, GripperController
from ta_sim.owner import Owner
from ta_sim.servos import arm_set_points
from ta_sim.world import TIMESTEP

_SCALED = Tolerances(path=0.2, goal=0.1)
"""Those of the UR driver, the one that scales speed. The others set none."""
_COMMAND_DELAY = (1 / 6, 1 / 2)
"""The least and the most, as shares of the driver's latency."""
_OWN_LAG = float(arm_set_points(np.zeros(1), np.ones(1), np.zeros(1))[0])
"""Seconds by which the simulator's servos trail a bare position."""
_FRANKA_GAINS, _FRICTION = (600, 600, 600, 600, 250, 150, 50), 0.5
"""Its controller commands torques, at these Nm/rad. A joint sticks until it gets so many Nm."""
_CLOCK_JUMP = 5.0
_SLOWDOWN, _SCALING_RAMP = 0.4, 5.0
"""The pendant's slider, and the most that the scaling changes in a second."""
_REFLEX = 3.0
"""Seconds for which the robot stops itself after a command that it cannot follow."""


class Robot:
    """It is handed the wall time, and never reads a clock."""

    def __init__(self, cell: Cell, driver: Driver, now: float, rng: np.random.Generator) -> None:
        self.cell, self.driver, self._rng = cell, driver, rng
        self.faults = Faults()
        self.time = self.faults.now = now
        """How far the physics has run."""
        self.scaling = 1.0
        self._inbox: deque[tuple[float, Callable[[], None]]] = deque()
        arm, gripper, state = cell.profile.arm, cell.profile.gripper, cell.state()
        self._count = len(arm.joints)
        shared = driver.gripper == "arm_joint"
        self._split = len(cell.joints) if shared else self._count
        tolerances = _SCALED if driver.speed_scaling_topic else Tolerances()
        joints, fingers = cell.joints[: self._split], state[:, self._split :]
        self.arm = JointTrajectoryController(joints, state[:, : self._split], tolerances)
        self.gripper: JointTrajectoryController | GripperController | None = None
        if driver.gripper == "franka":
            self.gripper = FrankaGripper(gripper.joints, fingers, cell.profile.hand.max_opening)
        elif driver.gripper_is_action:
            self.gripper = GripperController(gripper.joints, fingers)
        elif not shared:
            self.gripper = JointTrajectoryController(gripper.joints, fingers, Tolerances())
        self._lagging = self._output = state[0, : self._count]
        self._play = np.full(self._count, driver.backlash / 2)
        if cell.profile.driver.gripper == "franka" and self._count == len(_FRANKA_GAINS):
            self._play = np.minimum(self._play, _FRICTION / np.array(_FRANKA_GAINS))

    @property
    def clock(self) -> float:
        """What the arm's driver takes `time` to be."""
        return self.time + self.skew

    @property
    def skew(self) -> float:
        return ARM_SKEW + self.jump

    @property
    def jump(self) -> float:
        return -_CLOCK_JUMP if "clock_jump" in self.faults else 0.0

    @property
    def running(self) -> bool:
        return "protective_stop" not in self.faults

    def state_of(self, controller: JointTrajectoryController | GripperController) -> Array:
        state = self.cell.state()
        return state[:, : self._split] if controller is self.arm else state[:, self._split :]

    def deliver(self, sent: float, act: Callable[[], None]) -> None:
        """Carry out a command when it has come down the wire. None overtakes another."""
        self._inbox.append((sent + self.driver.latency * self._rng.uniform(*_COMMAND_DELAY), act))

    def follow(
        self,
        controller: JointTrajectoryController,
        message: JointTrajectory,
        report: Report | None = None,
    ) -> str:
        """Returns why the controller dropped `message`, or ""."""
        if not (fault := controller.rejection(self.clock, message)):
            controller.follow(self.clock, message, self.state_of(controller), report)
        return fault

    def advance(self, until: float) -> None:
        while self._inbox and self._inbox[0][0] <= until:
            due, act = self._inbox.popleft()
            self._run(due)
            act()
        self._run(until)

    def inject(self, kind: str, seconds: float, name: str = "") -> None:
        """Raises ValueError, saying why, if the fault does not take effect."""
        check_request(kind, seconds)
        if kind in ("pause", "slowdown") and not self.driver.speed_scaling_topic:
            raise ValueError("this robot's driver has no speed scaling")
        if kind == "slip":
            self.cell.slip()
        elif kind == "take_away":
            self.cell.take_away(name)
        elif kind == "intruder":
            self.cell.intrude(name)
        elif kind == "hand_guiding":
            seconds = self._guide()
        self.faults.begin(kind, seconds)

    def start_afresh(self, now: float) -> None:
        """After the world has been reset: end every fault and goal, and hold the new pose."""
        self.time = self.faults.now = now
        self.faults.begin("none", 0)
        while self._inbox:  # A goal that is dropped on its way would never get its result.
            self._inbox.popleft()[1]()
        self._lagging = self._output = self.cell.state()[0, : self._count]
        for controller in filter(None, (self.arm, self.gripper)):
            controller.restart(self.state_of(controller))

    def _guide(self) -> float:
        """Returns how long the tour takes. The controller stands in for the owner's hands."""
        owner, state = Owner(self.cell.profile, self._rng), self.state_of(self.arm)
        tour = owner.tour(dict(zip(self.arm.joints, state[0].tolist(), strict=True)))
        self.cell.card = owner.card
        self.arm.follow(self.clock, trajectory_to_msg(tour), state, None)
        return float(tour.times[-1])

    def _run(self, until: float) -> None:
        steps = int((until - self.time) / TIMESTEP)
        if steps <= 0:
            return
        faults, periods = self.faults, np.full(steps, TIMESTEP)
        active = self.running and "controller_restart" not in faults
        self.arm.switch(active, self.state_of(self.arm))
        desired = self.arm.run(periods * self._scalings(steps))
        if self.gripper:
            desired = np.hstack([desired, self.gripper.run(periods)])
        if not np.isfinite(desired).all():
            faults.begin("protective_stop", _REFLEX)
            desired = np.tile(self.cell.state()[0], (steps, 1))
        self.cell.drive(self._servo(desired[:, : self._count]), desired[:, self._count :])
        self.time = faults.now = self.time + steps * TIMESTEP
        for controller in filter(None, (self.arm, self.gripper)):
            controller.supervise(self.state_of(controller))
        if (np.abs(self.cell.state()[1, : self._count]) > self.cell.profile.arm.max_velocity).any():
            faults.begin("protective_stop", _REFLEX)
        if "intruder" not in faults:
            self.cell.withdraw()
        if "hand_guiding" not in faults:
            self.cell.card = None

    def _scalings(self, steps: int) -> Array:
        halted = "pause" in self.faults or not self.running
        wanted = 0.0 if halted else _SLOWDOWN if "slowdown" in self.faults else 1.0
        if not self.driver.speed_scaling_topic:
            wanted = 1.0
        reach = _SCALING_RAMP * TIMESTEP * np.arange(1, steps + 1)
        scalings = self.scaling + np.clip(wanted - self.scaling, -reach, reach)
        self.scaling = float(scalings[-1])
        return scalings

    def _servo(self, desired: Array) -> Array:
        """(steps, joints): what becomes of the set points, after the lag and the gears' play."""
        if "blocked" in self.faults:
            desired = np.tile(self._lagging, (len(desired), 1))
        keep = np.exp(-TIMESTEP / max(self.driver.servo_lag - _OWN_LAG, TIMESTEP / 10))
        lagging = np.empty_like(desired)
        for step, pull in enumerate((1 - keep) * desired):
            self._lagging = lagging[step] = keep * self._lagging + pull
        output = np.clip(self._output, lagging - self._play, lagging + self._play)
        self._output = output[-1]
        return np.asarray(output)
