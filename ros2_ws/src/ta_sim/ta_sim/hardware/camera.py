"""A camera whose images come late, by another clock, or not at all."""

from array import array
from collections import deque
from copy import copy
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.publisher import Publisher
from ta_ros.conversions import header

from ta_sim.camera_driver import CameraDriver
from ta_sim.hardware.flaws import CAMERA_SKEW, DROPPED_IMAGES
from ta_sim.hardware.joints import Cadence
from ta_sim.hardware.robot import Robot

_IMAGES = 2
"""A shot's first messages are colour and depth. The rest describe the lenses."""


class LateCamera:
    def __init__(self, node: Node, robot: Robot, rng: np.random.Generator) -> None:
        camera = robot.cell.profile.camera
        self._robot, self._rng, self._latency = robot, rng, camera.latency
        self._driver = CameraDriver(node, camera, hardware=True)
        self._cadence = Cadence(camera.rate)
        self._shot: list[tuple[Publisher, Any]] = []
        self._outbox: deque[tuple[float, Publisher, Any]] = deque()

    def publish(self, now: float) -> None:
        """`now` is the wall time, which the robot's physics trails."""
        if self._cadence.is_due(self._robot.time) and "silent_camera" not in self._robot.faults:
            self._expose()
        while self._outbox and self._outbox[0][0] <= now:
            _, publisher, message = self._outbox.popleft()
            publisher.publish(message)

    def _expose(self) -> None:
        robot, cell, rng = self._robot, self._robot.cell, self._rng
        stamp = robot.time + CAMERA_SKEW + robot.jump
        if "frozen_camera" not in robot.faults or not self._shot:
            cell.sensor.card = cell.card
            self._shot = self._driver.messages(cell.sensor, cell.data, stamp)
        victim = rng.integers(_IMAGES) if "corrupt_images" in robot.faults else None
        for index, (publisher, original) in enumerate(self._shot):
            message = copy(original)
            message.header = header(stamp, original.header.frame_id)
            if index == victim:
                corrupt(message, rng)
            elif index < _IMAGES and rng.random() < DROPPED_IMAGES:
                continue
            self._outbox.append((robot.time + self._latency, publisher, message))


def corrupt(image: Any, rng: np.random.Generator) -> None:
    """Spoil an Image or a CompressedImage, in one of five ways."""
    data, way = image.data.tobytes(), rng.integers(5)
    if way == 0:
        setattr(image, "encoding" if hasattr(image, "encoding") else "format", "8UC7")
        return
    half = len(data) // 2
    spoilt = (
        data[:half],
        bytes(len(data)),
        rng.bytes(len(data)),
        data[half + 1 :] + data[: half + 1],
    )
    image.data = array("B", spoilt[way - 1])
