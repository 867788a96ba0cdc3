"""`policy:=package.module:Class`: a user's policy says where the arm goes, step by step.

Each motion is checked for collisions and passes the safety filter. The camera judges the outcome.
"""

import math
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from ta_core import captioner
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction
from ta_core.placement import read_instruction, resolve_instruction
from ta_core.plugins import blamed_on
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array, Frame

from ta_low_level.chooser import Choice, checked
from ta_low_level.control.robot import Action, Robot
from ta_low_level.skills.straight import move_to

MAX_STEPS = 200
PATIENCE = 30.0
"""Seconds for one answer of the policy, or for an image."""
_ARRIVED = 0.015
"""Metres from an instruction's target."""
_POLL = 0.002


@dataclass(frozen=True)
class Observation:
    instruction: Instruction
    step: int
    """How many motions it has made for this instruction."""
    frame: Frame
    """Taken since the arm last moved."""
    scene: Scene
    item: SceneObject
    """What is to move, as it stood at the start."""
    goal: SceneObject
    """The same, in a pose that fulfils the instruction."""
    joints: Array
    tool: Array
    """(4, 4): the grasp point in the work frame. z points out of the hand."""
    opening: float


@dataclass(frozen=True)
class Motion:
    target: Array
    """Joint positions (joints,) or a tool pose (4, 4). The arm goes straight there, and rests."""
    opening: float | None = None
    """What the fingers then open or close to, in metres."""


class OwnPolicy(Protocol):
    def act(self, seen: Observation) -> Motion | None:
        """The next motion, or None once it is done."""


class Follower:
    """The policy thinks in another thread, so that a stop never waits for it."""

    def __init__(self, policy: OwnPolicy) -> None:
        self._policy, self._thread = policy, ThreadPoolExecutor(1)

    def choose(self, instruction: Instruction, scene: Scene, profile: Profile) -> Choice:
        area = profile.workspace
        wanted = resolve_instruction(instruction, scene, area, profile.hand)
        facts = tuple(read_instruction(instruction, scene, area)[1])
        return Choice(partial(self._follow, instruction), checked(wanted, scene, profile), 0, facts)

    def _follow(
        self, instruction: Instruction, robot: Robot, start: Scene, goal: SceneObject
    ) -> Action[None]:
        item = start[goal.id]
        for step in range(MAX_STEPS):
            scene = yield from robot.look()
            frame = yield from _image(robot)
            joints = robot.position.copy()
            tool, opening = robot.kinematics.forward(joints), robot.fingers.opening
            seen = Observation(instruction, step, frame, scene, item, goal, joints, tool, opening)
            if (motion := (yield from self._ask(robot, seen))) is None:
                break
            yield from move_to(robot, motion.target, motion.opening, touching=(item.id,))
        name = captioner.name(item, start, robot.profile.workspace)
        if robot.grip:
            raise _missed(f"The policy ended with {name} in the hand")
        if not robot.at_home:
            yield from robot.go_home((yield from robot.look()))
        scene = yield from robot.look()
        if item.id not in scene or (
            instruction.target and math.dist(scene[item.id].position, goal.position) > _ARRIVED
        ):
            raise _missed(f"The policy did not get {name} to its place")

    def _ask(self, robot: Robot, seen: Observation) -> Action[Motion | None]:
        answer, deadline = self._thread.submit(self._act, seen), robot.now + PATIENCE
        robot.phase = "think"
        while not wait([answer], _POLL).done:
            if robot.now > deadline:
                raise TaskError(ErrorCode.NO_RESPONSE, f"The policy took over {PATIENCE:g} s.")
            yield
        return answer.result()

    def _act(self, seen: Observation) -> Motion | None:
        with blamed_on(self._policy):
            if (motion := self._policy.act(seen)) is None:
                return None
            opening = None if motion.opening is None else float(motion.opening)
            return Motion(np.asarray(motion.target, float), opening)


def _image(robot: Robot) -> Action[Frame]:
    deadline = robot.now + PATIENCE
    while robot.frame is None or ((view := robot.views.newest) and robot.frame.stamp < view.stamp):
        if robot.now > deadline:
            raise TaskError(ErrorCode.STALE_SENSOR, "No image arrives. Check the camera.")
        yield
    return robot.frame


def _missed(fault: str) -> TaskError:
    return TaskError(ErrorCode.GOAL_NOT_REACHED, f"{fault}. Try again, or use another policy.")
