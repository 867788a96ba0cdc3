"""`scene`, `progress`, `boundary` and `surprise` in, `markers` out. It calls `imagine`."""

from rclpy.client import Client
from rclpy.task import Future
from ta_core.instruction import Progress, SubgoalState
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_interfaces.srv import Imagine
from ta_ros import process
from ta_ros.conversions import imagine_request, progress_from_msg, scene_from_msg, to_seconds
from ta_ros.qos import LATCHED, NEWEST, QUEUED
from ta_ros.stack_node import StackNode
from visualization_msgs.msg import MarkerArray

from ta_viz.markers import draw
from ta_viz.timeline import Timeline


class VizNode(StackNode):
    def __init__(self) -> None:
        super().__init__("viz", described=False)
        self._scene, self._progress = Scene(()), Progress()
        self._imagined: Scene | None = None
        self._timeline = Timeline()
        self._imagine: Client = self.create_client(Imagine, "imagine")
        self._call: Future | None = None
        self._markers_out = self.create_publisher(MarkerArray, "markers", LATCHED)
        self.create_subscription(msg.Scene, "scene", self._on_scene, NEWEST)
        self.create_subscription(msg.TaskProgress, "progress", self._on_progress, LATCHED)
        self.create_subscription(msg.Boundary, "boundary", self._on_boundary, QUEUED)
        self.create_subscription(msg.Surprise, "surprise", self._on_surprise, QUEUED)
        self._draw()

    def _on_scene(self, message: msg.Scene) -> None:
        self._scene = scene_from_msg(message)
        if self._markers_out.get_subscription_count():
            self._draw()

    def _on_progress(self, message: msg.TaskProgress) -> None:
        self._progress = progress_from_msg(message)
        self._imagine_the_rest()
        self._draw()

    def _on_boundary(self, message: msg.Boundary) -> None:
        self._timeline.add_boundary(to_seconds(message.header.stamp))

    def _on_surprise(self, message: msg.Surprise) -> None:
        self._timeline.advance(to_seconds(message.header.stamp), bool(message.object_ids))

    def _imagine_the_rest(self) -> None:
        """Asks how the subgoals that are left will end. Those of a dry run are all left."""
        if self._call:
            self._imagine.remove_pending_request(self._call)
        self._call, self._imagined = None, None
        left = [s.instruction for s in self._progress.subgoals if s.state < SubgoalState.DONE]
        if left and self._imagine.service_is_ready():
            request = imagine_request(self._scene, self.profile.frame, left)
            self._call = self._imagine.call_async(request)
            self._call.add_done_callback(self._on_imagined)

    def _on_imagined(self, call: Future) -> None:
        if call is self._call and (response := call.result()) and response.success:
            self._imagined = scene_from_msg(response.scenes[-1])

    def _draw(self) -> None:
        workspace, frame = self.profile.workspace, self.profile.frame
        self._markers_out.publish(
            draw(self._scene, self._progress, workspace, frame, self._imagined, self._timeline)
        )


def main() -> None:
    process.run(VizNode)


if __name__ == "__main__":
    main()
