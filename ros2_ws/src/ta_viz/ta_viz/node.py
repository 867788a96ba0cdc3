"""`scene` and `progress` in, `markers` out."""

from ta_core.instruction import Progress
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_ros import process
from ta_ros.conversions import progress_from_msg, scene_from_msg
from ta_ros.qos import LATCHED, NEWEST
from ta_ros.stack_node import StackNode
from visualization_msgs.msg import MarkerArray

from ta_viz.markers import draw


class VizNode(StackNode):
    def __init__(self) -> None:
        super().__init__("viz")
        self._scene, self._progress = Scene(()), Progress()
        self._markers_out = self.create_publisher(MarkerArray, "markers", LATCHED)
        self.create_subscription(msg.Scene, "scene", self._on_scene, NEWEST)
        self.create_subscription(msg.TaskProgress, "progress", self._on_progress, LATCHED)
        self._draw()

    def _on_scene(self, message: msg.Scene) -> None:
        self._scene = scene_from_msg(message)
        self._draw()

    def _on_progress(self, message: msg.TaskProgress) -> None:
        self._progress = progress_from_msg(message)
        self._draw()

    def _draw(self) -> None:
        workspace, frame = self.profile.workspace, self.profile.base_frame
        self._markers_out.publish(draw(self._scene, self._progress, workspace, frame))


def main() -> None:
    process.run(VizNode)


if __name__ == "__main__":
    main()
