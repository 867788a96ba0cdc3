"""`scene` and joints in; `abstract_state`, `boundary` and `surprise` out. Serves `imagine`."""

import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from ta_core.errors import ErrorCode, TaskError
from ta_core.foresight import Belief
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import JointState
from ta_interfaces import msg
from ta_interfaces.srv import Imagine
from ta_ros import process
from ta_ros.conversions import header, instruction_from_msg, scene_from_msg, scene_to_msg
from ta_ros.joints import CLOCK_JUMP, subscribe_to_joints
from ta_ros.qos import NEWEST, QUEUED
from ta_ros.stack_node import SetupError, StackNode

if TYPE_CHECKING:
    from ta_world_model.imagination import Imaginer
    from ta_world_model.monitor import Monitor

_JOINT_HISTORY = 2.0
"""Seconds: how late a scene may come and still meet the joint state of its moment."""
_SILENCE = 2.0


class WorldModelNode(StackNode):
    """Offers `imagine` only once the model is loaded."""

    def __init__(self) -> None:
        super().__init__("world_model")
        weights = self.parameter("weights", "", "A folder of weights; empty is the shipped ones.")
        # In another thread, so that the node answers Ctrl-C and reports while torch loads.
        self._loading = ThreadPoolExecutor().submit(_load, self.profile, weights)
        self._parts: tuple[Monitor, Imaginer] | None = None
        self._joints: deque[JointState] = deque()
        self._waiting: deque[Scene] = deque(maxlen=QUEUED.depth)
        self._scene: Scene | None = None
        self._published = time.monotonic()
        self._states_out = self.create_publisher(msg.AbstractState, "abstract_state", NEWEST)
        self._boundaries_out = self.create_publisher(msg.Boundary, "boundary", QUEUED)
        self._surprise_out = self.create_publisher(msg.Surprise, "surprise", QUEUED)
        self.every(0.1, self._start_when_loaded)

    def problem(self) -> str:
        if self._parts is None:
            return "loading the world model"
        if time.monotonic() - self._published > _SILENCE:
            return "no scenes with joint states of the same moment"
        return ""

    def _start_when_loaded(self) -> None:
        if self._parts is None and self._loading.done():
            self._parts = self._loading.result()
            self.create_service(Imagine, "imagine", self._on_imagine)
            self.create_subscription(msg.Scene, "scene", self._on_scene, QUEUED)
            depth = round(_JOINT_HISTORY * self.profile.arm.joint_state_rate)
            subscribe_to_joints(self, self.profile, self._on_joints, depth, self.hardware)

    def _on_scene(self, message: msg.Scene) -> None:
        self._scene = scene_from_msg(message)
        self._waiting.append(self._scene)
        self._catch_up()

    def _on_joints(self, joints: JointState) -> None:
        if self._joints and joints.stamp < self._joints[-1].stamp - CLOCK_JUMP:
            self._joints.clear()
            self._waiting.clear()
        self._joints.append(joints)
        while self._joints[0].stamp < joints.stamp - _JOINT_HISTORY:
            self._joints.popleft()
        self._catch_up()

    def _catch_up(self) -> None:
        assert self._parts
        while self._waiting and self._joints and self._waiting[0].stamp <= self._joints[-1].stamp:
            scene = self._waiting.popleft()
            if scene.stamp >= self._joints[0].stamp:
                joints = min(self._joints, key=lambda state: abs(state.stamp - scene.stamp))
                if belief := self._parts[0].observe(scene, joints):
                    self._publish(belief)

    def _publish(self, belief: Belief) -> None:
        stamp, rows = header(belief.stamp, self.profile.frame), list(belief.states.values())
        if belief.boundaries:
            self._boundaries_out.publish(msg.Boundary(header=stamp, object_ids=belief.boundaries))
        self._surprise_out.publish(
            msg.Surprise(header=stamp, nats=belief.surprise, object_ids=belief.surprising)
        )
        self._states_out.publish(
            msg.AbstractState(
                header=stamp,
                object_ids=list(belief.states),
                width=len(rows[0]) if rows else 0,
                states=[value for row in rows for value in row],
            )
        )
        self._published = time.monotonic()

    def _on_imagine(self, request: Imagine.Request, _: Imagine.Response) -> Imagine.Response:
        assert self._parts
        try:
            scene = scene_from_msg(request.start[0]) if request.start else self._scene
            if scene is None:
                raise TaskError(ErrorCode.STALE_SENSOR, "No `scene` has come. Check perception.")
            instructions = list(map(instruction_from_msg, request.instructions))
            prospects = self._parts[1].imagine(scene, instructions, request.alternatives)
        except TaskError as error:
            return Imagine.Response(error_code=int(error.code), message=error.message)
        return Imagine.Response(
            success=True,
            scenes=[scene_to_msg(p.scene, self.profile.frame) for p in prospects],
            risks=[p.risk for p in prospects],
        )


def _load(profile: Profile, weights: str) -> "tuple[Monitor, Imaginer]":
    from ta_world_model.arm_model import ArmModel
    from ta_world_model.imagination import Imaginer
    from ta_world_model.monitor import Monitor

    try:
        model = ArmModel.load(Path(weights) if weights else None)
    except TaskError as error:
        raise SetupError(f"weights: {error.message}") from None
    return Monitor(profile, model), Imaginer(profile, model)


def main() -> None:
    process.run(WorldModelNode)


if __name__ == "__main__":
    main()
