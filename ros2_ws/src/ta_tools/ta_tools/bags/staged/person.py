"""A person in the simulator, who steers the arm or reaches in, and is recorded doing it.

Nothing here comes from the shipped skills. Each stroke has a speed of its own, and pauses fall
between strokes and in the middle of them. The person sees the simulator's truth.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation
from ta_core.kinematics import Kinematics
from ta_core.scene import SceneObject
from ta_core.signals import Array, Frame, Trajectory
from ta_sim.bodies import body_name
from ta_sim.simulator import Simulator

TICK = 0.02
_SPEEDS, _CAREFUL_SPEEDS = (0.1, 0.45), (0.04, 0.2)
"""The range of a stroke's mean speed in m/s: in the open, and near an object."""
_PAUSES, _PAUSE_SHARE = (0.3, 2.0), 0.2
_ALOFT = 0.2
_WAYPOINT_SPACING = 0.04
_STIFFNESS, _DAMPING, _GRAVITY = 400.0, 30.0, 9.81
"""Of a person's hold on an object, for each kilogram of it."""
_SKIN, _FIST = (224, 172, 140), 0.03


class Person:
    def __init__(self, simulator: Simulator, rng: Generator, on_tick: Callable[[], None]) -> None:
        self._simulator, self._rng, self._on_tick = simulator, rng, on_tick
        self._profile = profile = simulator.profile
        self._kinematics = Kinematics(profile)
        self._joints, self._opening = np.array(profile.arm.home), profile.hand.max_opening
        self._home = self._kinematics.forward(self._joints)
        self._tool = np.array([*self._home[:3, 3], 0.0])
        """x, y, z, and the hand's turn from how it is at home."""
        self._fist: Array | None = None

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK)):
            self._on_tick()
            self._simulator.advance(TICK)

    def go_home(self) -> None:
        self._stroke([*self._home[:3, 3], 0.0], _SPEEDS)

    def feint(self) -> None:
        """Shuts the fingers on nothing."""
        self._fingers(0.0)
        self._fingers(self._profile.hand.max_opening)

    def lift(self, item: SceneObject, placed: SceneObject) -> None:
        turn, height = _folded(item.yaw) * (not item.is_round), item.position[2]
        self._fingers(
            min(item.width + self._rng.uniform(0.02, 0.04), self._profile.hand.max_opening)
        )
        self._come_down(item.xy, height, turn)
        self._fingers(item.width - 0.006)
        self._stroke([*item.xy, _ALOFT, turn], _CAREFUL_SPEEDS)
        self._come_down(placed.xy, placed.position[2] + 0.001, _folded(placed.yaw))
        self._fingers(item.width + 0.02)
        self._stroke([*placed.xy, _ALOFT, self._tool[3]], _SPEEDS)

    def push(self, item: SceneObject, placed: SceneObject) -> None:
        """Square to one of the object's faces."""
        way = np.subtract(placed.xy, item.xy) / item.gap(placed)
        turn, height = _folded(math.atan2(way[1], way[0])), 0.018
        behind = way * (item.width + self._profile.hand.finger_width) / 2
        self._fingers(0.0)
        self._come_down(item.xy - behind - 0.025 * way, height, turn)
        self._stroke([*(placed.xy - behind), height, turn], _CAREFUL_SPEEDS)
        self._stroke([*(placed.xy - behind - 0.015 * way), height, turn], _CAREFUL_SPEEDS)
        self._stroke([*self._tool[:2], _ALOFT, turn], _SPEEDS)

    def carry_by_hand(self, item: SceneObject, placed: SceneObject) -> None:
        model, data = self._simulator.model, self._simulator.data
        body, above = model.body(body_name(item)), np.array([0, 0, item.extents[2] / 2 + _FIST])
        start, end = np.array(item.position), np.array(placed.position)
        outside = np.array([start[0], math.copysign(0.8, start[1]), 0.3])
        self._reach(outside, start + above)
        dof, offset = body.dofadr[0], data.xpos[body.id] - start
        for share in _eased(self._rng.uniform(1.0, 2.5)):
            across = np.clip((share - 0.1) / 0.8, 0, 1)
            aim = start + across * (end - start) + (0, 0, 0.12 * math.sin(math.pi * share) ** 0.5)
            pull = _STIFFNESS * (aim + offset - data.xpos[body.id]) + (0, 0, _GRAVITY)
            data.xfrc_applied[body.id, :3] = body.mass * (
                pull - _DAMPING * data.qvel[dof : dof + 3]
            )
            data.qvel[dof + 3 : dof + 6], self._fist = 0, aim + above
            self.wait(TICK)
        data.xfrc_applied[body.id] = 0
        self._reach(end + above, outside)
        self._fist = None
        self.wait(self._rng.uniform(*_PAUSES))

    def with_hand(self, frame: Frame) -> Frame:
        """The frame with the person's fist and forearm drawn in, as a row of discs."""
        if self._fist is None:
            return frame
        color, depth = frame.color.copy(), frame.depth.copy()
        elbow = self._fist + np.array([0.05, math.copysign(0.3, self._fist[1]), 0.15])
        to_camera = np.linalg.inv(self._profile.camera.pose)
        for point in np.linspace(self._fist, elbow, 16):
            u, v, z = frame.intrinsics @ (to_camera @ (*point, 1))[:3]
            disc = np.zeros(depth.shape, np.uint8)
            radius = round(_FIST * frame.intrinsics[0, 0] / z)
            cv2.circle(disc, (round(u / z), round(v / z)), radius, (1,), cv2.FILLED)
            pixels = np.flatnonzero(disc.view(bool))
            pixels = pixels[(depth.flat[pixels] > z - _FIST) | (depth.flat[pixels] == 0)]
            color.reshape(-1, 3)[pixels], depth.flat[pixels] = _SKIN, z - _FIST
        return replace(frame, color=color, depth=depth)

    def _reach(self, start: Array, end: Array) -> None:
        for share in _eased(self._rng.uniform(0.6, 1.2)):
            self._fist = start + share * (end - start)
            self.wait(TICK)

    def _come_down(self, xy: ArrayLike, height: float, turn: float) -> None:
        self._stroke(np.append(xy, (_ALOFT, turn)), _SPEEDS)
        self._stroke(np.append(xy, (height, turn)), _CAREFUL_SPEEDS)

    def _stroke(self, goal: ArrayLike, speeds: tuple[float, float]) -> None:
        goal = np.array(goal)
        stops = [self._rng.uniform(0.3, 0.7)] if self._rng.random() < _PAUSE_SHARE else []
        for stop in [self._tool + share * (goal - self._tool) for share in stops]:
            self._glide(stop, speeds)
            self.wait(self._rng.uniform(*_PAUSES))
        self._glide(goal, speeds)
        self._dawdle()

    def _glide(self, goal: Array, speeds: tuple[float, float]) -> None:
        length = math.dist(goal[:3], self._tool[:3])
        path = [self._joints]
        for x, y, z, turn in np.linspace(self._tool, goal, int(length / _WAYPOINT_SPACING) + 2)[1:]:
            pose = self._home.copy()
            pose[:3, :3] = Rotation.from_euler("z", turn).as_matrix() @ pose[:3, :3]
            pose[:3, 3] = x, y, z
            joints = self._kinematics.inverse(pose, path[-1])
            path.append(path[-1] if joints is None else joints)
        speed = math.exp(self._rng.uniform(*np.log(speeds)))
        shares = _eased(max(length / speed, 0.3 + abs(goal[3] - self._tool[3]) / 2))
        knots = np.linspace(0, 1, len(path))
        positions = np.stack([np.interp(shares, knots, joint) for joint in np.transpose(path)], -1)
        self._play(self._profile.arm.joints, positions)
        self._joints, self._tool = path[-1], goal

    def _fingers(self, opening: float) -> None:
        fingers = self._kinematics.fingers
        speed = fingers.speed * self._rng.uniform(0.25, 0.9)
        openings = np.linspace(
            self._opening, opening, int(abs(opening - self._opening) / speed / TICK) + 3
        )
        self._play(fingers.joints, np.array(list(map(fingers.command, openings))))
        self._opening = opening
        self.wait(0.1)
        self._dawdle()

    def _play(self, joints: tuple[str, ...], positions: Array) -> None:
        velocities = np.gradient(positions, TICK, axis=0)
        velocities[-1] = 0
        times = TICK * np.arange(1, len(positions) + 1, dtype=np.float64)
        self._simulator.command(Trajectory(joints, times, positions, velocities))
        self.wait(float(times[-1]))

    def _dawdle(self) -> None:
        if self._rng.random() < _PAUSE_SHARE:
            self.wait(self._rng.uniform(*_PAUSES))


def _eased(seconds: float) -> Array:
    """From 0 to 1, a tick at a time, beginning and ending at rest."""
    return (1 - np.cos(np.linspace(0, np.pi, round(seconds / TICK) + 1)[1:])) / 2


def _folded(yaw: float) -> float:
    """The least turn that squares the hand to something with four like sides."""
    return (yaw + math.pi / 4) % (math.pi / 2) - math.pi / 4
