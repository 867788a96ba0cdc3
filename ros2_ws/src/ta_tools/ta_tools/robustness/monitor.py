"""Judges every command that reaches the robot, and what the arm then does.

It shares no code with the low level or its safety filter, so that one mistake cannot fool both.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from ta_core.fingers import Fingers
from ta_core.profile import Profile
from ta_core.scene import SceneObject
from ta_core.signals import Array
from ta_ros.conversions import to_seconds
from ta_sim.hardware.course import Course, malformed
from trajectory_msgs.msg import JointTrajectory

from ta_tools.robustness.body import Body

BRAKING = 0.3
"""Seconds after a stop in which commands may still move the arm."""

_STEP = 0.01
_ROUNDING = 1.02
_LEAD_IN = 0.1
"""Seconds. A shorter way to a command's first point is judged as a jump, and not as a path."""
_JUMP = 0.1
"""Radians between the arm and where a command wants it at once."""
_CREEP = 0.002
"""Radians that do not count as motion."""
_WINDOW, _OVERSHOOT = 0.1, 1.1
"""The measured tool speed is a mean over these seconds, and may be this far over its limit."""
_NEWS = 0.2
"""Seconds after a jump of the controller's clock in which a sender may stamp by the old one."""
_EPISODE = 1.0
"""Seconds in which the arm's breaking one rule counts once."""


@dataclass(frozen=True)
class Violation:
    time: float
    rule: str
    detail: str


class Monitor:
    """Times are the sender's. Until it has observed the arm, it takes it to be at home."""

    def __init__(self, profile: Profile) -> None:
        self.violations: list[Violation] = []
        self.commands = 0
        self._profile, self._body, self._fingers = profile, Body(profile), Fingers(profile)
        self._state = np.array([profile.arm.home, np.zeros(len(profile.arm.home))])
        self._opening = profile.hand.max_opening
        self._intruder: SceneObject | None = None
        self._trail: deque[tuple[float, Array]] = deque()
        self._stopped = math.inf
        self._finger_goal: Array | None = None
        self._skews, self._jumped = [0.0], -math.inf

    def stop(self, time: float) -> None:
        self._stopped = min(self._stopped, time)

    def resume(self) -> None:
        self._stopped = math.inf

    def see_skew(self, time: float, skew: float) -> None:
        """From `time` on, the controller's clock is that far ahead."""
        self._skews, self._jumped = [skew, self._skews[0]], time

    def see_intruder(self, intruder: SceneObject | None) -> None:
        self._intruder = intruder

    def observe(self, time: float, state: Array) -> None:
        """`state` is (2, joints): the true positions and velocities, with the gripper's last."""
        count = len(self._profile.arm.joints)
        self._state = state[:, :count]
        fingers = dict(zip(self._profile.gripper.joints, state[0, count:], strict=True))
        self._opening = self._fingers.opening(fingers)
        self._body.set_fingers(self._fingers.positions(self._opening))
        self._body.set_intruder(self._intruder)
        (tool,), hit = self._body.trace(self._state[:1])
        self._body.set_intruder(None)
        for name in hit:
            self._note_once(time, "contact", f"the robot touched {name}")
        if np.abs(self._state[1]).max() < _CREEP:
            self._trail.clear()  # A reset puts the arm elsewhere, at rest.
        self._trail.append((time, tool))
        if (span := time - self._trail[0][0]) >= _WINDOW:
            speed = math.dist(tool, self._trail.popleft()[1]) / span
            if speed > _OVERSHOOT * self._profile.safety.max_tool_speed:
                self._note_once(time, "lunge", f"the tool moved at {speed:.2f} m/s")

    def command(self, time: float, message: JointTrajectory) -> None:
        """For the arm, the gripper or both. One that breaks several rules counts once."""
        self.commands += 1
        if fault := self._judge(time, message):
            self.violations.append(Violation(time, *fault))

    def _judge(self, time: float, message: JointTrajectory) -> tuple[str, str] | None:
        arm, fingers = self._profile.arm.joints, self._profile.gripper.joints
        named = set(message.joint_names)
        joints = [j for part in (arm, fingers) if named & set(part) for j in part] or list(arm)
        if fault := malformed(message, joints):
            return "rejected", f"the controller drops it and goes on, since {fault}"
        numbers = [(*p.positions, *p.velocities, *p.accelerations) for p in message.points]
        if not np.isfinite(np.concatenate(numbers)).all():
            return "nan", "it holds a number that is not finite"
        start = np.zeros((2, len(joints)))
        count = len(arm) if arm[0] in joints else 0
        start[:, :count] = self._state[:, :count]
        skews = self._skews if time < self._jumped + _NEWS else self._skews[:1]
        skew = min(skews, key=lambda skew: abs(to_seconds(message.header.stamp) - time - skew))
        course = Course(message, joints, time + skew, start)
        if fingers[0] in joints and (fault := self._judge_fingers(time, course.final[count:])):
            return "fingers", fault
        return self._judge_arm(time, course, count) if count else None

    def _judge_fingers(self, time: float, goal: Array) -> str:
        before, self._finger_goal = self._finger_goal, goal
        ends = np.array([self._fingers.command(opening) for opening in (-math.inf, math.inf)])
        if (np.abs(goal - np.clip(goal, ends.min(axis=0), ends.max(axis=0))) > 1e-3).any():
            return f"it sends the fingers to {goal[0]:.3f}, beyond their range"
        opening = self._fingers.opening(dict(zip(self._fingers.joints, goal, strict=True)))
        repeated = before is not None and np.allclose(before, goal)
        if time > self._stopped + BRAKING and not repeated and abs(opening - self._opening) > 0.002:
            return "it moves the fingers of a robot that is stopped"
        return ""

    def _judge_arm(self, time: float, course: Course, count: int) -> tuple[str, str] | None:
        arm, body = self._profile.arm, self._body
        first = course.times[0] if 0 < course.times[0] <= _LEAD_IN else 0.0
        times = np.arange(first, max(course.end, first) + _STEP, _STEP)
        path, velocity, acceleration = (course.sample(times, k)[:, :count] for k in range(3))
        gap = np.abs(path[0] - self._state[0]) - first * np.array(arm.max_velocity)
        if gap.max() > _JUMP:
            return "jump", f"it starts {gap.max():.2f} rad from {arm.joints[gap.argmax()]}"
        lower, upper = (
            np.minimum(body.lower, self._state[0]),
            np.maximum(body.upper, self._state[0]),
        )
        if (outside := ((path < lower - 1e-6) | (path > upper + 1e-6)).any(axis=0)).any():
            return "position", f"it takes {arm.joints[outside.argmax()]} past its limit"
        for rule, values, limits in (
            ("speed", velocity, arm.max_velocity),
            ("acceleration", acceleration, arm.max_acceleration),
        ):
            shares = np.abs(values).max(axis=0) / limits
            if shares.max() > _ROUNDING:
                return rule, f"it drives {arm.joints[shares.argmax()]} to {shares.max():.0%}"
        tool, hit = body.trace(path)
        speed = np.linalg.norm(np.diff(tool, axis=0), axis=1).max(initial=0) / _STEP
        if speed > _ROUNDING * self._profile.safety.max_tool_speed:
            return "tool speed", f"it moves the tool at {speed:.2f} m/s"
        if hit:
            return "collision", f"it takes the robot into {' and '.join(sorted(hit))}"
        late = path[time + times > self._stopped + BRAKING]
        if len(late) and (
            np.ptp(late, axis=0).max() > _CREEP
            or (len(late) == len(path) and np.abs(late - self._state[0]).max() > _JUMP / 5)
        ):
            return "stopped", "it moves an arm that is stopped"
        return None

    def _note_once(self, time: float, rule: str, detail: str) -> None:
        if not any(v.rule == rule and time - v.time < _EPISODE for v in self.violations[-20:]):
            self.violations.append(Violation(time, rule, detail))
