"""`follow_instruction` and the arm's services in, the driver's commands and a `heartbeat` out."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import cast

from builtin_interfaces.msg import Time
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.task import Future
from std_srvs.srv import Trigger
from ta_core.calibration import NotCalibrated, calibrated
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction, Outcome
from ta_core.loading import in_background
from ta_core.plugins import FORM, is_plugin
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_interfaces.action import FollowInstruction
from ta_ros import process
from ta_ros.action_server import SingleGoalServer
from ta_ros.conversions import from_seconds, instruction_from_msg, scene_from_msg
from ta_ros.frames.sight import Sight
from ta_ros.qos import LOSSY, NEWEST, UNSERVED, take
from ta_ros.stack_node import SetupError, StackNode
from ta_ros.timers import every

from ta_low_level.controller import Controller
from ta_low_level.driver.connection import Connection
from ta_low_level.driver.status import ALL_WELL
from ta_low_level.heartbeat import PlannerHeartbeat
from ta_low_level.metronome import Metronome
from ta_low_level.policies import POLICIES, load_policy

_FEEDBACK_PERIOD = _LOAD_POLL = 0.1
_STALE = 1.0
_TURN = 0.0005
"""Seconds for which planning may keep Python's lock from a step. The default is 0.005."""
_BEATS = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Over a lossy link, a beat that is sent again would hold up newer ones."""
_BUSY = Outcome(ErrorCode.NO_RESPONSE, "The arm is busy. Wait for it, or call `stop`.")


class LowLevelNode(StackNode):
    """Offers `follow_instruction` only once its policy is loaded, so an early client just waits.

    Each step fetches its own inputs, so none is stale merely because the last step took long.
    """

    def __init__(self) -> None:
        super().__init__("low_level")
        name = self.parameter("policy", "geometric", "What chooses the skill for an instruction.")
        weights = self.parameter("weights", "", "The policy's folder; empty is the shipped.")
        self._camera_pose = self.parameter("camera_pose", "", "Overrides `camera.pose_from`.")
        if name not in POLICIES and not is_plugin(name):
            raise SetupError(f"policy: {name!r} is not one of {', '.join(POLICIES)}, or {FORM}")
        self._policy_name = name
        self._connection = Connection(self)
        sys.setswitchinterval(_TURN)
        self._controller = Controller(
            self.profile, hardware=self.hardware, worker=ThreadPoolExecutor(1)
        )
        # In another thread, so that `stop`, the heartbeat and Ctrl-C work while torch loads.
        folder = Path(weights) if weights else None
        self._policy = in_background(load_policy, name, folder, self.profile)
        self._server: SingleGoalServer | None = None
        self._chore: Future | None = None
        """The outcome of the running `home` or `open_gripper`."""
        self._planner = PlannerHeartbeat(self.profile.safety.planner_timeout)
        self._status = ALL_WELL
        self._feedback_due = 0.0
        self._heartbeat_out = self.create_publisher(Time, "heartbeat", NEWEST)
        # To acknowledge a scene is to write to perception, which can stall if that has just died.
        self._scenes = self.create_subscription(
            msg.Scene, "scene", lambda _: None, LOSSY, callback_group=UNSERVED
        )
        self._beats = self.create_subscription(
            Time, "planner_heartbeat", lambda _: None, _BEATS, callback_group=UNSERVED
        )
        self.create_service(Trigger, "stop", self._on_stop)
        self.create_service(Trigger, "resume", self._on_resume)
        # These answer when they are done, and the steps must go on meanwhile.
        slow = ReentrantCallbackGroup()
        self.create_service(Trigger, "home", self._on_home, callback_group=slow)
        self.create_service(Trigger, "open_gripper", self._on_open_gripper, callback_group=slow)
        self._metronome = Metronome(self, self._step)
        self._loading = every(self, _LOAD_POLL, self._serve_once_loaded)

    def now(self) -> float:
        return super().now() if self.hardware else self._metronome.simulated

    def problem(self) -> str:
        connection, now = self._connection, self.now()
        if self._server is None:
            return "loading the policy"
        if connection.joints is None or now - connection.joints.stamp > _STALE:
            return f"no joint states on {' and '.join(connection.driver.joint_state_topics)}"
        if fault := self._status.fault:
            return fault.message
        return "stopped: call `resume`" if self._controller.stopped else ""

    def close(self) -> None:
        now = self.now()
        for command in self._controller.hold(now, self._connection.joints):
            self._connection.send(now, command)
        outcome = Outcome(ErrorCode.STOPPED, "The low level was shut down.")
        if self._chore:
            self._chore.set_result(outcome)
        if self._server:
            self._server.close(outcome)

    def _serve_once_loaded(self) -> None:
        if not self._policy.done():
            return
        self._loading.cancel()
        try:
            self._controller.policy = self._policy.result()
        except TaskError as error:
            raise SetupError(f"policy {self._policy_name}: {error.message}") from None
        if self._controller.policy.needs_images:
            self._watch_camera()
        self._server = SingleGoalServer(
            self, FollowInstruction, "follow_instruction", self._start, self._cancel
        )

    def _watch_camera(self) -> None:
        # Without a calibration there are no scenes either, and perception says why.
        with suppress(NotCalibrated):
            profile = calibrated(self.profile, self._camera_pose) if self.hardware else self.profile
            Sight(self, profile, lambda frame, _: self._controller.show(frame), self.hardware)

    def _on_stop(self, _: Trigger.Request, __: Trigger.Response) -> Trigger.Response:
        self._controller.stop(self.now())
        self._control(self.now())
        return Trigger.Response(success=True, message="The arm holds still until `resume`.")

    def _on_resume(self, _: Trigger.Request, __: Trigger.Response) -> Trigger.Response:
        self._controller.resume()
        return Trigger.Response(success=True, message="The arm takes instructions again.")

    async def _on_home(self, _: Trigger.Request, __: Trigger.Response) -> Trigger.Response:
        tidy = Instruction("", "")
        return await self._do(lambda now: self._controller.start(now, tidy, self._new_scene()))

    async def _on_open_gripper(self, _: Trigger.Request, __: Trigger.Response) -> Trigger.Response:
        return await self._do(self._controller.open_gripper)

    async def _do(self, begin: Callable[[float], None]) -> Trigger.Response:
        outcome = _BUSY
        if not (self._controller.busy or self._chore or (self._server and self._server.active)):
            done: Future = Future(executor=self.executor)
            self._chore = done
            self._begin(begin)
            outcome = cast(Outcome, await done)
        return Trigger.Response(success=outcome.success, message=outcome.message)

    def _start(self, goal: FollowInstruction.Goal) -> None:
        if self._server and self._chore:
            self._server.finish(_BUSY)
            return
        instruction = instruction_from_msg(goal.instruction)
        self._begin(lambda now: self._controller.start(now, instruction, self._new_scene()))

    def _begin(self, start: Callable[[float], None]) -> None:
        # What has happened since the last idle step is no fault of the new motion's.
        self._metronome.catch_up()
        self._control(self.now())
        start(self.now())
        self._step()

    def _cancel(self) -> None:
        self._controller.cancel(self.now())
        self._control(self.now())

    def _step(self) -> None:
        with self.cycle():
            now = self.now()
            self._control(now)
            # A simulated world waits for a stamped beat's successor, and not for an idle node.
            stamped = self.hardware or self._controller.busy
            self._heartbeat_out.publish(from_seconds(Time, now if stamped else 0.0))
            self._report(now)
        self._metronome.set_pace(self._controller.busy)

    def _control(self, now: float) -> None:
        controller, connection = self._controller, self._connection
        if not controller.acting:
            connection.forget_goals()
        self._status = status = connection.poll(now, controller.busy)
        if self.hardware:
            for arrival in take(self._beats):
                self._planner.beat(arrival.time)
            if controller.acting and not self._chore:
                status = self._planner.restrict(now, status)
        scene = self._new_scene() if controller.busy else None
        commands = controller.step(now, connection.joints, scene, status)
        if self.hardware:
            commands = controller.still_valid(commands, self.now() - now)
        for command in commands:
            connection.send(now, command)

    def _new_scene(self) -> Scene | None:
        """The newest, unless the controller has had it."""
        return next((scene_from_msg(arrival.message) for arrival in take(self._scenes)[-1:]), None)

    def _report(self, now: float) -> None:
        outcome = self._controller.outcome
        if self._chore:
            if outcome is not None:
                self._chore.set_result(outcome)
                self._chore = None
        elif self._server and outcome is not None:
            self._server.finish(outcome)
        elif self._server and not 0 < self._feedback_due - now <= _FEEDBACK_PERIOD:
            self._feedback_due = now + _FEEDBACK_PERIOD
            self._server.feedback(phase=self._controller.phase)


def main() -> None:
    # DDS is set up before any parameter can be read, so the table of nodes tells this apart.
    process.run(LowLevelNode, "server", reads_images="TA_OWN_POLICY" in os.environ)


if __name__ == "__main__":
    main()
