"""The browser view's node. It uses only the public topics, services and actions."""

from functools import partial
from queue import SimpleQueue
from typing import Any

from rclpy.action import ActionClient
from rclpy.task import Future
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger
from ta_interfaces import msg
from ta_interfaces.action import ExecuteTask
from ta_interfaces.srv import Ask
from ta_ros import process
from ta_ros.action_client import SentGoal, sendable, task_goal
from ta_ros.conversions import progress_from_msg
from ta_ros.frames.subscription import CameraSubscription
from ta_ros.joints import JointInbox
from ta_ros.qos import LATCHED
from ta_ros.stack_node import StackNode
from ta_ros.timers import every
from visualization_msgs.msg import MarkerArray

from ta_viz.web.panel import Panel
from ta_viz.web.server import PrivateServer

_PERIOD = 0.05
_TRIGGERS = {"Stop": "stop", "Resume": "resume", "Home": "home", "Open gripper": "open_gripper"}


class WebNode(StackNode):
    def __init__(self) -> None:
        super().__init__("web")
        self._server = PrivateServer(self.parameter("port", 8080, "Or the first free one above."))
        self._presses: SimpleQueue[tuple[str, str]] = SimpleQueue()
        self._pressed = self.create_guard_condition(self._serve)
        (x, y), size = self.profile.workspace.centre, 2 * self.profile.workspace.half_size.max()
        self._server.initial_camera.position = (x + 1.5 * size, y - 0.5 * size, 1.3 * size)
        self._server.initial_camera.look_at = (0.7 * x, y, 0.3 * size)
        self._panel = Panel(self._server, self._press)
        self._tasks: ActionClient = ActionClient(self, ExecuteTask, "execute_task")
        kinds = {**dict.fromkeys(_TRIGGERS.values(), Trigger), "ask": Ask, "confirm": SetBool}
        self._offered: dict[str, Any] = {n: self.create_client(k, n) for n, k in kinds.items()}
        self._goal: SentGoal | None = None
        self._watching = False
        self.create_publisher(String, "web_address", LATCHED).publish(
            String(data=self._server.address)
        )
        self.get_logger().info(f"Browser view: {self._server.address}")
        visited = self.create_guard_condition(self._watch)
        self._server.on_client_connect(lambda _: visited.trigger())

    def _watch(self) -> None:
        """Only from the first visit on, so that a view that nobody opens costs nothing."""
        if self._watching:
            return
        from ta_viz.web.stage import Stage  # It brings MuJoCo.

        self._watching, panel = True, self._panel
        self._stage = Stage(self._server, self.profile)
        every(self, _PERIOD, partial(self._tick, JointInbox(self, self.profile, self.hardware)))
        CameraSubscription(self, self.profile.camera, lambda frame: panel.show_picture(frame.color))
        self.create_subscription(MarkerArray, "markers", self._stage.show_markers, LATCHED)
        self.create_subscription(
            msg.TaskProgress,
            "progress",
            lambda m: panel.show_progress(progress_from_msg(m)),
            LATCHED,
        )

    def _tick(self, joints: JointInbox) -> None:
        if states := joints.take():
            self._stage.show_joints(states[-1].positions)
        if self._goal and (outcome := self._goal.poll()):
            self._goal = None
            self._panel.say(outcome.message, outcome.success)

    def _press(self, label: str, text: str) -> None:
        self._presses.put((label, text))
        self._pressed.trigger()

    def _serve(self) -> None:
        self._watch()  # viser announces no visitor whose browser cannot draw in 3D.
        while not self._presses.empty():
            match self._presses.get():
                case ("Do" | "Plan") as label, text:
                    self._send(text, dry_run=label == "Plan")
                case "Cancel", _ if self._goal:
                    self._goal.cancel()
                case "Cancel", _:
                    self._panel.say("This page runs no task. Stop halts anyone's.", False)
                case "Ask", text:
                    self._call("ask", Ask.Request(question=sendable(text)))
                case ("Yes" | "No") as label, _:
                    self._call("confirm", SetBool.Request(data=label == "Yes"))
                case label, _ if label in _TRIGGERS:
                    self._call(_TRIGGERS[label], Trigger.Request())

    def _send(self, task: str, dry_run: bool) -> None:
        if self._goal:
            self._panel.say("A task is running. Wait for it, or cancel it.", False)
        elif not self._tasks.server_is_ready():
            self._panel.say("The planner is not ready yet. Try again in a moment.", False)
        else:
            self._goal = SentGoal(self._tasks, task_goal(task, dry_run), "The planner")
            self._panel.say("Working on it.")

    def _call(self, name: str, request: Any) -> None:
        if not self._offered[name].service_is_ready():
            self._panel.say(f"Nothing offers `{name}`. Check that the nodes are running.", False)
            return
        self._panel.say(f"Waiting for `{name}`.")
        self._offered[name].call_async(request).add_done_callback(self._on_response)

    def _on_response(self, call: Future) -> None:
        if response := call.result():
            self._panel.say(response.message, response.success)


def main() -> None:
    process.run(WebNode, reads_images=True)


if __name__ == "__main__":
    main()
