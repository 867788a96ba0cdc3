"""The simulator's node: a world behind either an ideal bridge or a real robot's drivers."""

import time
from pathlib import Path

import numpy as np
from ta_core.documents import DocumentError
from ta_core.profile.driver import driver_of
from ta_interfaces.srv import DisturbSim, ResetSim
from ta_ros import process
from ta_ros.stack_node import SetupError, StackNode
from ta_ros.timers import every

from ta_sim.bridge import Bridge
from ta_sim.hardware.bridge import HardwareBridge
from ta_sim.hardware.cell import Cell
from ta_sim.rendering import GraphicsError
from ta_sim.scenes import SceneSpec, random_scene, scene_for
from ta_sim.simulator import Simulator
from ta_sim.video import Video

_DISCOVERY = 8.0
"""Wall seconds in which DDS finds what was there first. After them, it is for others to yield."""


class SimNode(StackNode):
    def __init__(self) -> None:
        super().__init__("sim", described=False)
        scene = self.parameter("scene", "", "The path of a scene file; empty draws a random one.")
        seed = self.parameter("seed", 0, "For the random scene and the camera's noise.")
        video = self.parameter("video", "", "An MP4 file in which to record the arm's motion.")
        real_time = self.parameter("real_time", True, "False runs unthrottled.")
        if seed < 0:
            raise SetupError("seed: must not be negative")
        if self.hardware and not real_time:
            raise SetupError("real_time: hardware runs on the wall clock, and cannot be hurried")
        world = Cell if self.hardware else Simulator
        self._sim = world(self.profile, self._scene(scene, seed), seed)
        try:
            self._sim.frame()  # Fail now, and in one line, if nothing can be rendered.
            self._video = Video(Path(video), self._sim) if video else None
        except (GraphicsError, OSError) as error:
            raise SetupError(str(error)) from None

        self._bridge = (
            HardwareBridge(self, self._sim, self._video, seed)
            if isinstance(self._sim, Cell)
            else Bridge(self, self._sim, self._video, real_time)
        )
        self.create_service(ResetSim, "sim/reset", self._on_reset)
        self.create_service(DisturbSim, "sim/disturb", self._on_disturb)
        self._started = time.monotonic()
        every(self, 0.25, self._require_no_other_arm)

    def close(self) -> None:
        if self._video:
            self._video.close()
        self._sim.close()

    def _require_no_other_arm(self) -> None:
        """The other nodes would mix up the two, and might drive a real arm from simulated views."""
        if time.monotonic() - self._started > _DISCOVERY:
            return
        topic = self.resolve_topic_name(
            driver_of(self.profile, self.hardware).joint_state_topics[0]
        )
        if self.count_publishers(topic) > sum(p.topic_name == topic for p in self.publishers):
            raise SetupError(
                f"another arm already publishes {topic}: "
                "stop it, or choose another namespace or ROS_DOMAIN_ID"
            )

    def _scene(self, path: str, seed: int) -> SceneSpec:
        if path:
            return scene_for(path, self.profile.workspace)
        return random_scene(np.random.default_rng(seed), self.profile.workspace)

    def _on_reset(self, request: ResetSim.Request, _: ResetSim.Response) -> ResetSim.Response:
        try:
            scene = self._scene(request.scene, request.seed)
        except DocumentError as error:
            return ResetSim.Response(success=False, message=str(error))
        self._bridge.reset(scene, request.seed)
        objects = ", ".join(f"{o.name} ({o.color} {o.shape})" for o in scene.objects)
        return ResetSim.Response(success=True, message=f"On the table: {objects or 'nothing'}.")

    def _on_disturb(
        self, request: DisturbSim.Request, _: DisturbSim.Response
    ) -> DisturbSim.Response:
        try:
            name = self._sim.disturb(request.name, list(request.offset) or None)
        except ValueError as error:
            return DisturbSim.Response(success=False, message=str(error))
        return DisturbSim.Response(success=True, message=f"Shoved {name}.")


def main() -> None:
    process.run(SimNode, "large_images")


if __name__ == "__main__":
    main()
