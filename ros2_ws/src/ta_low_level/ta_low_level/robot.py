"""The robot as the skills see it.

Its actions are generators that yield whenever they wait for the next step. That lets a skill read
from top to bottom, although nothing here sleeps or reads a clock.
"""

import math
from collections.abc import Generator
from typing import TypeVar

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import Array, JointState, Trajectory

from ta_low_level.collision import Grip
from ta_low_level.driver import Driver
from ta_low_level.feedback import Feedback
from ta_low_level.routes import Route, Router
from ta_low_level.safety import AT_REST, LATENCY, SafetyFilter
from ta_low_level.stream import Stream
from ta_low_level.watch import Watch

T = TypeVar("T")
Action = Generator[None, None, T]

_MAX_DEVIATION = 0.05
"""Radians from the commanded motion."""
_FAR_ASTRAY = 0.25
"""From further than this, even a command to brake would make the arm lunge."""
_ON_TARGET, _BLOCKED = 0.0007, 0.005
"""Errors of the tool's position, in metres: as good as it gets, and too much to go on."""
_SETTLING = 0.3
_PATIENCE = 1.0
"""Seconds to wait for the arm or the fingers, beyond the time that they should need."""
_FINGER_TOLERANCE = 0.002
_FINGER_GRACE = 0.1
_FINAL_DESCENT = 0.75
"""The fingers are due this many seconds before the hand arrives: time to brake if they fail."""
_VIEW_AGE, _VIEW_PATIENCE = 2.0, 5.0


class Robot:
    def __init__(self, profile: Profile, driver: Driver) -> None:
        self.profile = profile
        self.kinematics = Kinematics(profile)
        self.router = Router(profile, self.kinematics)
        self.feedback = Feedback(profile, driver)
        self.now = 0.0
        self.view: Scene | None = None
        """The newest scene from perception."""
        self.phase = "idle"
        self.grip: Grip | None = None
        self._filter = SafetyFilter(profile, self.kinematics, driver)
        self._stream = Stream(profile.arm, self._send)
        self._outbox: list[Trajectory] = []
        self._opening: float | None = None
        """The opening that the fingers must have from `_fingers_due` on; None if any will do."""
        self._fingers_due = -math.inf
        self._fingers_arrived = self._hand_is_known = False

    def observe(self, now: float, joints: JointState | None, view: Scene | None) -> None:
        self.now, self.view = now, view or self.view
        self.feedback.update(joints)

    def take_commands(self) -> list[Trajectory]:
        commands, self._outbox = self._outbox, []
        return commands

    @property
    def position(self) -> Array:
        """Where the next motion begins: as last commanded, unless the arm is not there."""
        measured, commanded = self.feedback.state.arm, self._stream.end_position
        return commanded if np.abs(measured - commanded).max() < AT_REST / 2 else measured

    @property
    def at_home(self) -> bool:
        return bool(np.abs(self.position - self.profile.arm.home).max() < AT_REST)

    @property
    def last_moved(self) -> float:
        return self._stream.end_time

    def steady(self) -> Action[None]:
        """Wait for joint states that show the arm and the fingers standing still."""
        deadline, self._opening = self.now + 2 * _PATIENCE, None
        while not (self.feedback.is_still(self.now) and self._stream.finished(self.now)):
            if self.now > deadline:
                self.feedback.check(self.now)
                raise _no_response("The arm moves although it has not been told to")
            yield

    def look(self) -> Action[Scene]:
        """A recent scene, taken since the arm last moved."""
        earliest, deadline = max(self.last_moved, self.now - _VIEW_AGE), self.now + _VIEW_PATIENCE
        while self.view is None or self.view.stamp < earliest:
            self.phase = "look"
            if self.now > deadline:
                message = "No fresh scene arrives. Check the camera and the perception node."
                raise TaskError(ErrorCode.STALE_SENSOR, message)
            yield
        return self.view

    def planned(self) -> Action[None]:
        """Catch up with the clock after planning. Commands are stamped, and must not be late."""
        yield

    def follow(self, phase: str, route: Route, watch: Watch, early: float = 0.0) -> Action[None]:
        """Follow a route, unless `watch` finds that the table has changed under it.

        It returns once the arm has arrived, or else `early` seconds before it is due to.
        """
        self.phase = phase
        watch.check(route, self.view)
        while self.now + route.motion.duration - _FINAL_DESCENT < self._fingers_due:
            yield
        self.feedback.check(self.now)
        self._stream.play(self.now, route.motion)
        while not (self._stream.finished(self.now + early) and (early or self._arrived(route.end))):
            yield
            self._supervise()
            watch.check(route, self.view)
            self._stream.advance(self.now)

    def set_fingers(self, opening: float) -> None:
        """Start to move the empty fingers."""
        self._move_fingers(opening)
        self.grip, self._opening, self._fingers_arrived = None, opening, False

    def grasp(self, grip: Grip) -> Action[None]:
        """Close the fingers, and judge the grasp by the width at which they stop."""
        self.phase = "grasp"
        self.grip = grip
        start = min(self.feedback.state.opening, self.profile.hand.max_opening)
        yield from self._start_closing()
        yield from self.steady()
        self._fingers_due = self.now
        if not self.holds(grip):
            found = self.feedback.state.opening
            # Whatever they did close on must not be lifted.
            yield from self.release(start)
            raise TaskError(
                ErrorCode.GRASP_FAILED,
                f"The grasp failed: the fingers closed to {found:.3f} m "
                f"on an object {grip.width:.3f} m wide. Try again.",
            )

    def release(self, opening: float) -> Action[None]:
        self.phase = "release"
        self.set_fingers(opening)
        # They cover the rest while the arm's next command is on its way.
        while self.feedback.state.opening < opening - self.profile.hand.slack / 3:
            yield
            self._supervise()

    def check_hand_is_empty(self) -> Action[None]:
        """An earlier run may have ended with something in the hand. Opening it would drop that."""
        start, widest = self.feedback.state.opening, self.profile.hand.max_opening
        if not self._hand_is_known and _FINGER_TOLERANCE < start < widest - _FINGER_TOLERANCE:
            yield from self._start_closing()
            if self.feedback.state.opening > start - _FINGER_TOLERANCE:
                message = "The hand holds something that it did not pick up. Take it out."
                raise TaskError(ErrorCode.IMPOSSIBLE, message)
            self.set_fingers(start)
            while self.now < self._fingers_due + LATENCY:
                yield
            yield from self.steady()
        self._hand_is_known = True

    def holds(self, grip: Grip) -> bool:
        tolerance = min(self.profile.hand.slack * 3 / 8, grip.width / 3)
        return abs(self.feedback.state.opening - grip.width) < tolerance

    def brake(self) -> None:
        try:
            self._stream.brake(self.now)
        except TaskError:
            self._stream.abandon()

    def halt(self) -> Action[None]:
        """Brake along the path and hold. The fingers keep their grip."""
        self.phase = "brake"
        self.brake()
        while not self._stream.finished(self.now):
            yield

    def hold_in_place(self) -> None:
        """Command an arm that stands still to stay there, so that a blocked one stops pressing."""
        if self.feedback.is_still(self.now) and self._stream.finished(self.now):
            self._stream.rest(self.now, self.position)

    def _send(self, command: Trajectory) -> None:
        self._outbox += self._filter.move_arm(self.now, command, self.feedback.state)

    def _move_fingers(self, opening: float) -> None:
        state, gripper = self.feedback.state, self.profile.gripper
        self._outbox += self._filter.move_fingers(opening, state)
        travel = abs(opening - state.opening) / len(gripper.joints) / gripper.speed
        self._fingers_due = self.now + LATENCY + travel

    def _start_closing(self) -> Action[None]:
        """Wait until the fingers have set off, or have had all the time to."""
        moved = self.feedback.state.opening - _FINGER_TOLERANCE
        self._move_fingers(0.0)
        while self.feedback.state.opening > moved and self.now < self._fingers_due:
            yield
            self.feedback.check(self.now)

    def _supervise(self) -> None:
        self.feedback.check(self.now)
        state = self.feedback.state
        deviation = self._stream.deviation(state.stamp, state.arm)
        if deviation.max() > _MAX_DEVIATION:
            if deviation.max() > _FAR_ASTRAY:
                self._stream.abandon()
            joint = self.profile.arm.joints[deviation.argmax()]
            raise _no_response(f"{joint} is {deviation.max():.2f} rad from its commanded position")
        if self.grip and not self.holds(self.grip):
            raise TaskError(ErrorCode.GRASP_FAILED, "The object slipped from the hand. Try again.")
        if self._opening is not None:
            self._supervise_fingers(self._opening)

    def _supervise_fingers(self, opening: float) -> None:
        state = self.feedback.state
        if abs(state.opening - opening) <= _FINGER_TOLERANCE:
            self._fingers_arrived = True
        elif state.stamp > self._fingers_due + _FINGER_GRACE:
            if self._fingers_arrived:
                message = "The open fingers ran into something. Let things settle and try again."
                raise TaskError(ErrorCode.GRASP_FAILED, message)
            raise _no_response(f"The fingers do not move to an opening of {opening:.3f} m")

    def _arrived(self, goal: Array) -> bool:
        poses = self.kinematics.forward(self.feedback.state.arm), self.kinematics.forward(goal)
        error = np.linalg.norm((poses[0] - poses[1])[:3, 3])
        waited = self.now - self._stream.end_time
        if waited > _PATIENCE and error > _BLOCKED:
            raise _no_response(f"The hand stopped {error:.3f} m short of its goal")
        return bool(error < (_BLOCKED if waited > _SETTLING else _ON_TARGET))


def _no_response(fault: str) -> TaskError:
    advice = "Check that its controller is active and that nothing blocks it."
    return TaskError(ErrorCode.NO_RESPONSE, f"{fault}. {advice}")
