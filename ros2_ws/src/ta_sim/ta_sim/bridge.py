"""The simulator as an ideal ros2_control arm and gripper, an RGB-D camera and a clock."""

import math
import time
from functools import partial

from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from ta_interfaces.msg import Scene, Surprise
from ta_ros import conversions
from ta_ros.qos import NEWEST, QUEUED
from ta_ros.stack_node import StackNode
from ta_ros.timers import every
from trajectory_msgs.msg import JointTrajectory

from ta_sim.camera_driver import CameraDriver
from ta_sim.pacing import Pacer
from ta_sim.scenes import SceneSpec
from ta_sim.simulator import Simulator
from ta_sim.video import Video

_CLOCK_RATE = 50.0
"""At most, in hertz: the low level takes a step at every tick of the clock."""
_CONTROL_LEAD = 0.04
"""How many simulated seconds the world may be ahead of the low level's last step."""
_FRAME_LEAD = 2
"""How many frames it may be ahead of perception."""
_BELIEF_LEAD = 0.6
"""How many simulated seconds it may be ahead of the world model, if there is one."""
_VIDEO_TAIL = 1.0
"""Simulated seconds that the video runs on after a command. Longer pauses are left out."""


class Bridge:
    def __init__(
        self, node: StackNode, sim: Simulator, video: Video | None, real_time: bool
    ) -> None:
        self.profile, self._node, self._sim, self._video = node.profile, node, sim, video
        arm, camera = self.profile.arm, self.profile.camera
        self._clock_out = node.create_publisher(Clock, "/clock", NEWEST)
        self._joints_out = node.create_publisher(JointState, arm.joint_state_topic, QUEUED)
        self._truth_out = node.create_publisher(Scene, "sim/truth", NEWEST)
        self._camera = CameraDriver(node, camera, hardware=False)
        for part in (arm, self.profile.gripper):
            callback = partial(self._on_command, part.joints)
            node.create_subscription(JointTrajectory, part.command_topic, callback, QUEUED)
        node.create_subscription(Time, "heartbeat", self._on_heartbeat, NEWEST)
        node.create_subscription(Scene, "scene", self._on_scene, NEWEST)
        node.create_subscription(Surprise, "surprise", self._on_surprise, NEWEST)

        self._period, self._ticks = 1 / arm.joint_state_rate, 0
        self._commanded = 0.0
        self._pacer = Pacer(self._period, real_time)
        self._again = node.create_guard_condition(self._keep_pace)
        every(node, self._period, self._keep_pace)

    def reset(self, scene: SceneSpec, seed: int) -> None:
        self._sim.reset(scene, seed)

    def _keep_pace(self) -> None:
        """One tick at a time, even when behind, so that commands are read in between."""
        if self._may_tick():
            self._tick()
            self._pacer.stepped(time.monotonic())
            if self._may_tick():
                self._again.trigger()

    def _may_tick(self) -> bool:
        return self._pacer.may_step(time.monotonic(), self._sim.time)

    def _on_heartbeat(self, stamp: Time) -> None:
        stepped = conversions.to_seconds(stamp) or math.inf  # It is zero from an idle low level.
        self._wait_for("low level", stepped + _CONTROL_LEAD)

    def _on_scene(self, message: Scene) -> None:
        lead = _FRAME_LEAD / self.profile.camera.rate
        self._wait_for("perception", conversions.to_seconds(message.header.stamp) + lead)

    def _on_surprise(self, message: Surprise) -> None:
        self._wait_for("world model", conversions.to_seconds(message.header.stamp) + _BELIEF_LEAD)

    def _wait_for(self, follower: str, until: float) -> None:
        was_held = not self._may_tick()
        self._pacer.allow(time.monotonic(), follower, until)
        if was_held and self._may_tick():
            self._again.trigger()

    def _is_due(self, rate: float) -> bool:
        return self._ticks % math.ceil(self.profile.arm.joint_state_rate / rate) == 0

    def _tick(self) -> None:
        sim = self._sim
        sim.advance(self._period)
        self._joints_out.publish(conversions.joint_state_to_msg(sim.joint_state()))
        if self._is_due(_CLOCK_RATE):
            self._clock_out.publish(Clock(clock=conversions.from_seconds(Time, sim.time)))
        if self._is_due(self.profile.camera.rate):
            for publisher, message in self._camera.messages(sim.sensor, sim.data, sim.time):
                publisher.publish(message)
            self._truth_out.publish(conversions.scene_to_msg(sim.truth(), self.profile.frame))
        if self._video and sim.time < self._commanded + _VIDEO_TAIL:
            self._video.record()
        self._ticks += 1

    def _on_command(self, joints: tuple[str, ...], message: JointTrajectory) -> None:
        self._commanded = self._sim.time
        try:
            if set(message.joint_names) != set(joints):
                raise ValueError(f"its joints are not {', '.join(joints)}")
            fault = self._sim.command(conversions.trajectory_from_msg(message))
        except ValueError as error:
            fault = str(error)
        if fault:
            log = self._node.get_logger()
            log.warning(f"Dropped a trajectory: {fault}.", throttle_duration_sec=1)
