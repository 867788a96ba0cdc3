"""The topics, actions and services of a real robot's drivers. It never waits for the stack."""

from functools import partial

import numpy as np
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, String
from ta_core.documents import user_folder
from ta_core.profile.driver import Driver, driver_of
from ta_interfaces.msg import Scene
from ta_interfaces.srv import InjectFault
from ta_ros.conversions import header, scene_to_msg
from ta_ros.qos import LATCHED, QUEUED, UNSERVED, take
from ta_ros.stack_node import SetupError, StackNode
from ta_ros.timers import every
from trajectory_msgs.msg import JointTrajectory

from ta_sim.hardware.camera import LateCamera
from ta_sim.hardware.cell import Cell
from ta_sim.hardware.controller import JointTrajectoryController
from ta_sim.hardware.faults import KINDS
from ta_sim.hardware.gripper import GripperController
from ta_sim.hardware.joints import Cadence, JointPublishers
from ta_sim.hardware.robot import Robot
from ta_sim.hardware.topics import NO_ACTIONS, has_actions, on_topics, save_on_topics
from ta_sim.scenes import SceneSpec
from ta_sim.video import Video

_PERIOD = 0.01
"""So no topic is faster than 100 Hz, although a real driver's may be."""
_STATE_DELAY = 1 / 4
"""The share of the driver's latency by which the physics trails the wall clock."""
_TOO_LATE, _LONGEST_CATCH_UP = 0.08, 2.0
_BACKLOG = 100
_TRUE_JOINTS_RATE, _TRUTH_RATE, _SCALING_RATE = 50.0, 10.0, 50.0


class HardwareBridge:
    def __init__(self, node: StackNode, cell: Cell, video: Video | None, seed: int) -> None:
        self._node, self._cell, self._video = node, cell, video
        rng, driver = np.random.default_rng(seed), _driver(node)
        self._robot = robot = Robot(cell, driver, node.now(), rng)
        self._joints, self._camera = JointPublishers(node, robot, rng), LateCamera(node, robot, rng)
        if topic := node.profile.arm.description_topic:
            description = node.create_publisher(String, topic, LATCHED)
            description.publish(String(data=cell.profile.driver_urdf))
        self._reports = [
            (Cadence(rate), node.create_publisher(kind, topic, QUEUED), make)
            for rate, kind, topic, make in (
                (_TRUE_JOINTS_RATE, JointState, "sim/joints", self._true_joints),
                (_TRUTH_RATE, Scene, "sim/truth", self._truth),
                (_SCALING_RATE, Float64, driver.speed_scaling_topic, self._scaling),
            )
            if topic
        ]
        topic = driver.running_topic
        self._running_out = node.create_publisher(Bool, topic, LATCHED) if topic else None
        self._skew_out = node.create_publisher(Float64, "sim/skew", LATCHED)
        self._skew: float | None = None
        self._running: bool | None = None
        parts = (robot.arm, driver.arm_topic), (robot.gripper, driver.gripper_name)
        self._commands = {
            part: node.create_subscription(
                JointTrajectory, topic, lambda _: None, _BACKLOG, callback_group=UNSERVED
            )
            for part, topic in parts
            if isinstance(part, JointTrajectoryController)
        }
        if driver.needs_control_msgs:
            self._serve_actions()
        node.create_service(InjectFault, "sim/fault", self._on_fault)
        every(node, _PERIOD, self._tick)

    def reset(self, scene: SceneSpec, seed: int) -> None:
        self._cell.reset(scene, seed)
        self._cell.frame()  # The first takes long.
        self._robot.start_afresh(self._node.now() - _PERIOD)

    def _follow(self, controller: JointTrajectoryController, message: JointTrajectory) -> None:
        if fault := self._robot.follow(controller, message):
            log = self._node.get_logger()
            log.warning(f"Dropped a trajectory: {fault}.", throttle_duration_sec=1)

    def _serve_actions(self) -> None:
        from ta_sim.hardware.actions import ArmServer, GripperServer

        node, robot = self._node, self._robot
        echo = node.create_publisher(JointTrajectory, "sim/goals", QUEUED).publish
        if robot.driver.arm_action:
            ArmServer(node, robot, echo)
        if isinstance(robot.gripper, GripperController):
            GripperServer(node, robot, robot.gripper, echo)

    def _tick(self) -> None:
        robot, now = self._robot, self._node.now()
        due = now - _STATE_DELAY * robot.driver.latency
        if (late := due - robot.time) > _TOO_LATE:
            text = f"This machine is too busy: the simulator is {late:.2f} s late."
            self._node.get_logger().warning(text, throttle_duration_sec=5)
        if abs(late) > _LONGEST_CATCH_UP:
            robot.time = due
        # Each counts from its arrival, however late this tick is: a real controller never is.
        arrivals = [(a, part) for part, inbox in self._commands.items() for a in take(inbox)]
        for arrival, part in sorted(arrivals, key=lambda pair: pair[0].time):
            robot.deliver(arrival.time, partial(self._follow, part, arrival.message))
        while robot.time + 2 * _PERIOD < due:
            robot.advance(robot.time + _PERIOD)
            self._report()
        robot.advance(due)
        self._report()
        self._camera.publish(now)
        if self._video:
            self._video.record()

    def _report(self) -> None:
        robot = self._robot
        self._joints.publish()
        for cadence, publisher, make in self._reports:
            if cadence.is_due(robot.time):
                publisher.publish(make())
        if robot.skew != self._skew:
            self._skew = robot.skew
            self._skew_out.publish(Float64(data=robot.skew))
        if self._running_out and robot.running != self._running:
            self._running = robot.running
            self._running_out.publish(Bool(data=robot.running))

    def _true_joints(self) -> JointState:
        positions, velocities = self._cell.state().tolist()
        stamp, names = header(self._robot.time), list(self._cell.joints)
        return JointState(header=stamp, name=names, position=positions, velocity=velocities)

    def _truth(self) -> Scene:
        message = scene_to_msg(self._cell.truth(), self._cell.profile.frame)
        message.header = header(self._robot.time, message.header.frame_id)
        return message

    def _scaling(self) -> Float64:
        return Float64(data=100 * self._robot.scaling)

    def _on_fault(
        self, request: InjectFault.Request, _: InjectFault.Response
    ) -> InjectFault.Response:
        try:
            self._robot.inject(request.kind, request.seconds, request.name)
        except ValueError as error:
            return InjectFault.Response(success=False, message=str(error))
        return InjectFault.Response(success=True, message=f"{request.kind}: {KINDS[request.kind]}.")


def _driver(node: StackNode) -> Driver:
    profile = node.profile
    if profile.driver.needs_control_msgs and not has_actions():
        try:
            path = save_on_topics(profile, user_folder() / "simulated")
        except OSError as error:
            raise SetupError(f"cannot save a profile without actions: {error}") from None
        node.get_logger().warning(f"{NO_ACTIONS} Start the stack with --robot {path}")
        profile = on_topics(profile)
    return driver_of(profile, hardware=True)
