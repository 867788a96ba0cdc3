"""`scene` and joints in; `abstract_state`, `boundary` and `surprise` out. Serves `imagine`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from ta_core.errors import ErrorCode, TaskError
from ta_core.foresight import Belief
from ta_core.loading import in_background
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_interfaces.srv import Imagine
from ta_ros import process
from ta_ros.conversions import header, instruction_from_msg, scene_from_msg, scene_to_msg
from ta_ros.joint_history import JointHistory
from ta_ros.qos import NEWEST, QUEUED
from ta_ros.stack_node import SetupError, StackNode

if TYPE_CHECKING:
    from ta_world_model.imagination import Imaginer
    from ta_world_model.monitor import Monitor

_SILENCE = 2.0


class WorldModelNode(StackNode):
    """Offers `imagine` only once the model is loaded."""

    def __init__(self) -> None:
        super().__init__("world_model")
        weights = self.parameter("weights", "", "A folder of weights; empty is the shipped ones.")
        # In another thread, so that the node answers Ctrl-C and reports while torch loads.
        self._loading = in_background(_load, self.profile, weights)
        self._parts: tuple[Monitor, Imaginer] | None = None
        self._scene: Scene | None = None
        self._unobserved: Scene | None = None
        """The newest scene, while it waits for the joint state of its moment."""
        self._published = time.monotonic()
        self._states_out = self.create_publisher(msg.AbstractState, "abstract_state", NEWEST)
        self._boundaries_out = self.create_publisher(msg.Boundary, "boundary", QUEUED)
        self._surprise_out = self.create_publisher(msg.Surprise, "surprise", QUEUED)
        self._loaded = self.create_guard_condition(self._start)
        self._loading.add_done_callback(lambda _: self._loaded.trigger())

    def problem(self) -> str:
        if self._parts is None:
            return "loading the world model"
        if time.monotonic() - self._published > _SILENCE:
            return "no scenes with joint states of the same moment"
        return ""

    def _start(self) -> None:
        self._parts = self._loading.result()
        self.create_service(Imagine, "imagine", self._on_imagine)
        self.create_subscription(msg.Scene, "scene", self._on_scene, QUEUED)
        self._joints = JointHistory(self, self.profile, self.hardware, self._observe)

    def _on_scene(self, message: msg.Scene) -> None:
        self._scene = self._unobserved = scene_from_msg(message)
        self._observe()

    def _observe(self) -> None:
        assert self._parts
        if (scene := self._unobserved) is None:
            return
        try:
            joints = self._joints.at(scene.stamp)
        except ValueError:
            if self._joints.age_of(scene.stamp) <= 0:
                self._joints.expect_news()
            return
        self._unobserved = None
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
