"""The arm under command: what it has been sent, and whether it follows."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.signals import Array, Trajectory

from ta_low_level.control.feedback import Feedback
from ta_low_level.control.safety import AT_REST, SafetyFilter
from ta_low_level.control.stream import Stream
from ta_low_level.driver.adapter import Adapter
from ta_low_level.routes.collision import Grip
from ta_low_level.routes.motion import TICK, Motion
from ta_low_level.routes.pace import TRAIL, pace_of
from ta_low_level.routes.timing import Stroke, Timing

_MAX_DEVIATION = 0.05
"""Radians from the commanded motion, in the plain simulator."""
_FAR_ASTRAY = 0.25
"""From further than this, even a command to brake would make the simulated arm lunge."""
_ON_TARGET, _BLOCKED = 0.0007, 0.005
"""Errors of the tool's position, in metres: as good as it gets, and too much to go on."""
_WORTH_TRIMMING = 0.001
SETTLING, _PATIENCE = 0.3, 1.0
"""Seconds after a motion's end from which the larger error will do, and is required."""
_FIRST_STEP, _OVERSTEP = 0.01, 0.02
"""Radians beyond its backlash that an arm is sent until it is seen to set off, and how far the
command that gets there may go past that."""
_PAUSED, _CRAWLING = 0.01, 0.1
"""Shares of full speed below which a controller has paused, and can be stopped dead."""
_GLIDE = 1.5
"""Times `safety.stop_time`. In less, an arm that has fallen behind would go too fast."""


class ArmControl:
    """Motions are timed by the controller's own clock, which a pendant may slow down or stop."""

    def __init__(
        self,
        profile: Profile,
        kinematics: Kinematics,
        adapter: Adapter,
        feedback: Feedback,
        hardware: bool,
    ) -> None:
        self.outbox: list[Trajectory] = []
        self.load: Grip | None = None
        self.motions = 0
        """How many have been started."""
        self.last_moved = -math.inf
        """When the arm last came to rest, or is due to."""
        self.filter = SafetyFilter(profile, kinematics, hardware)
        self._profile, self._kinematics, self._hardware = profile, kinematics, hardware
        self._adapter, self._driver, self._feedback = adapter, adapter.driver, feedback
        self._stream = Stream(profile.arm, pace_of(profile, hardware), self._send)
        leeway = profile.safety.max_tracking_error if hardware else _MAX_DEVIATION
        self._leeway = leeway + self._driver.backlash
        self._now = self._behind = self._paused_for = self._set_off = 0.0
        self._speed = 1.0
        self._under_way = self._clock_in_doubt = False

    def tick(self, now: float, speed: float | None) -> None:
        """`speed` is the controller's share of full speed; None if it is as before."""
        elapsed, self._now = now - self._now, now
        self._speed = self._speed if speed is None else speed
        # The motion's clock never runs backward, even if ours does.
        self._behind += elapsed * (1 - self._speed) if elapsed >= 0 else elapsed - TICK
        self._paused_for = self._paused_for + max(elapsed, 0) if self.paused else 0.0
        if self._under_way:
            self.last_moved = self._stream.end_time + self._behind
            self._under_way = not self.finished()
        else:
            self.last_moved = min(self.last_moved, now)

    @property
    def time(self) -> float:
        """On the controller's clock."""
        return self._now - self._behind

    @property
    def paused(self) -> bool:
        return self._speed < _PAUSED

    @property
    def position(self) -> Array:
        """Where the next motion begins: as last commanded, unless the arm is not there."""
        commanded = self._stream.end_position
        return commanded if self.is_near(commanded, AT_REST / 2) else self._feedback.state.arm

    def is_near(self, position: Array, tolerance: float) -> bool:
        error = np.abs(self._feedback.state.arm - position).max()
        return bool(error < tolerance + self._driver.backlash)

    def finished(self, early: float = 0.0) -> bool:
        return self._stream.finished(self.time + early)

    def play(self, motion: Motion) -> None:
        self._clock_in_doubt = False
        self._stream.play(self.time, motion)
        self.motions, self._under_way, self._set_off = self.motions + 1, True, self._now

    def advance(self, go_on: bool) -> None:
        """Send the next piece of the motion, or else wait on its path."""
        if self._trails:
            return
        if not go_on:
            self._stream.pause(self.time)
        elif not self._hangs_back:
            self._stream.advance(self.time)

    def brake(self) -> None:
        """Stop along the path, and drop the rest of the motion."""
        with suppress(TaskError):
            self.advance(go_on=False)
        self.abandon()

    def abandon(self) -> None:
        """Send nothing more of the motion. For a controller that has let go of it."""
        self._stream.abandon()

    def doubt_the_clock(self) -> None:
        """After it has jumped. Until the next motion, commands do without it.

        A controller that takes the last command for a future one drifts on toward it, so that one
        is sent again.
        """
        self._clock_in_doubt = True
        with suppress(TaskError):
            self._stream.repeat(self.time)

    def retract(self) -> None:
        self._stream.retract()
        self.filter.retract()

    def hold(self) -> None:
        """Command an arm that stands still to stay there."""
        self._stream.rest(self.time, self.position)

    def hold_if_stalled(self) -> bool:
        """Whether it was. A blocked or paused arm must not press on, nor set off once free."""
        if not self._feedback.arm_is_still(self._now):
            return False
        astray = self._deviation().max() > self._leeway
        frozen = self._feedback.may_be_frozen(self._set_off)
        if frozen and (astray or self._speed >= _CRAWLING) and not self._is_within_first_step:
            return False  # The arm may have gone on, and would lunge back.
        if self.finished():
            stalled = not self.is_near(self._stream.end_position, AT_REST)
        else:
            stalled = astray or self._speed < _CRAWLING
        if stalled:
            with suppress(TaskError):
                self.hold()
        return stalled

    def supervise(self) -> None:
        """Raises TaskError if the arm does not follow, or has been paused for too long."""
        if self._paused_for > self._profile.safety.max_pause:
            raise TaskError(
                ErrorCode.NO_RESPONSE,
                f"The robot has been paused for {self._paused_for:.0f} s, from its pendant or by "
                "a protective stop.",
            )
        if self._under_way and self._hangs_back and self.time > self._stream.end_time + SETTLING:
            self.abandon()
            raise no_response("The arm does not set off, or the joint states are frozen")
        deviation = self._deviation()
        if self._under_way and deviation.max() > self._leeway:
            if self._hardware or deviation.max() > _FAR_ASTRAY:
                self.abandon()
            joint = self._profile.arm.joints[deviation.argmax()]
            fault = f"{joint} is {deviation.max():.2f} rad from its commanded position"
            if self._feedback.may_be_frozen(self._set_off):
                fault += ", or the joint states are frozen"
            raise no_response(fault)

    def arrived(self, goal: Array) -> bool:
        """For a motion that has finished. Raises TaskError if it never will."""
        error, waited = self._miss(goal), self.time - self._stream.end_time
        close = error < _BLOCKED or (self._hardware and self.is_near(goal, AT_REST / 2))
        if waited > _PATIENCE and not close:
            raise no_response(f"The hand stopped {error:.3f} m short of its goal")
        settled = waited > SETTLING or (self._hardware and self._feedback.arm_is_still(self._now))
        return error < _ON_TARGET or (close and settled)

    def trim(self, timing: Timing) -> Motion | None:
        """A small motion that takes up the play in the gears, if that has left the tool off."""
        goal, state = self._stream.end_position, self._feedback.state
        if self._miss(goal) < _WORTH_TRIMMING or not self.is_near(goal, 0.0):
            return None
        path = np.array([goal, 2 * goal - state.arm])
        try:
            self.filter.check_path(path, state.opening, self.load)
        except TaskError:
            return None
        return timing.blend([Stroke(path)])

    @property
    def _trails(self) -> bool:
        """Whether a command would make a real arm lunge. The last one ends at rest without it."""
        if not self._hardware:
            return False
        behind = self._stream.deviation(self.time, self.time, self._feedback.state.arm).max()
        return bool(behind > max(TRAIL, self._leeway) + AT_REST)

    @property
    def _hangs_back(self) -> bool:
        """Whether the arm has had its first step, and has not been seen to take it.

        It may be blocked, or its joint states frozen. As long as it is sent no further, there is no
        need to know which: a hold where it seems to be is safe either way.
        """
        unmoved = self._feedback.repeats_since(self._set_off)
        return unmoved and not self.is_near(self._stream.end_position, _FIRST_STEP)

    @property
    def _is_within_first_step(self) -> bool:
        unmoved = self._feedback.repeats_since(self._set_off)
        return unmoved and self.is_near(self._stream.end_position, _FIRST_STEP + _OVERSTEP)

    def _miss(self, goal: Array) -> float:
        """Metres from the tool to where it would be at `goal`."""
        poses = [self._kinematics.forward(q) for q in (self._feedback.state.arm, goal)]
        return math.dist(poses[0][:3, 3], poses[1][:3, 3])

    def _deviation(self) -> Array:
        state, driver = self._feedback.state, self._driver
        then = self.time - (self._now - state.stamp) * self._speed
        earliest = then - driver.latency - 2 * driver.servo_lag - TICK
        return self._stream.deviation(earliest, then + driver.latency, state.arm)

    def _send(self, command: Trajectory) -> None:
        state, stalled = self._feedback.state, self._feedback.arm_is_still(self._now)
        self.filter.check_arm(self.time, command, state, self.load, stalled)
        command = self._adapter.move_arm(command, state.opening, self.load is not None)
        if self._clock_in_doubt:
            self.outbox.append(_glide(command, self.time, _GLIDE * self._profile.safety.stop_time))
        else:
            self.outbox.append(replace(command, start=command.start + self._behind))


def _glide(command: Trajectory, now: float, seconds: float) -> Trajectory:
    """To where `command` is after `seconds`, from wherever the arm is when this arrives.

    It has no stamp, since one that is a little early would make the arm lunge.
    """
    times = command.start + command.times - now
    first = min(int(np.searchsorted(times, seconds)), len(times) - 1)
    times = np.maximum(times[first:], seconds)
    return Trajectory(command.joints, times, command.positions[first:], command.velocities[first:])


def no_response(fault: str) -> TaskError:
    advice = (
        "Check that its controller is active and has not restarted, that the robot is not in a "
        "protective stop, and that nothing blocks it."
    )
    return TaskError(ErrorCode.NO_RESPONSE, f"{fault}. {advice}")
