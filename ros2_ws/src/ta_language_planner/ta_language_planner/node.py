"""The planner's node. `task_server` has its actions, and each `*_link` one of its partners."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from rclpy.action import ActionClient
from ta_core.calibration import NotCalibrated, calibrated
from ta_core.errors import TaskError
from ta_core.foresight import Belief
from ta_core.loading import in_background
from ta_core.plugins import is_plugin
from ta_core.scene import Scene
from ta_interfaces import msg
from ta_interfaces.action import FollowInstruction
from ta_ros import process
from ta_ros.conversions import scene_from_msg
from ta_ros.qos import NEWEST
from ta_ros.stack_node import SetupError, StackNode
from ta_ros.timers import every

from ta_language_planner.asking.link import AskLink
from ta_language_planner.executive import Executive, Planner
from ta_language_planner.namer_link import NamerLink
from ta_language_planner.palme.link import PalmeLink
from ta_language_planner.planners import load_planner
from ta_language_planner.reading import GoalReader
from ta_language_planner.robot_link import RobotLink
from ta_language_planner.task_server import TaskServer, patience
from ta_language_planner.world_link import WorldLink

_PLANNERS = ("search", "palme", "dqn")
_LOAD_POLL = 0.1


class PlannerNode(StackNode):
    """Offers `execute_task` only once it can serve a goal, so that an early client just waits."""

    def __init__(self) -> None:
        super().__init__("language_planner")
        weights = self.parameter("weights", "", "A folder of weights; empty is the shipped ones.")
        palme_weights = self.parameter("palme_weights", "", "A folder from `./ta train palme`.")
        self._dqn_weights = self.parameter("dqn_weights", "", "A folder from `./ta train dqn`.")
        self._own_weights = self.parameter("own_weights", "", "A folder for a user's planner.")
        self._confirm = self.parameter("confirm", False, "Wait for a yes before each motion.")
        self._kind = self.parameter("planner", "search", "What orders the subgoals.")
        if self._kind not in _PLANNERS and not is_plugin(self._kind):
            raise SetupError(f"planner: {self._kind!r} is not one of {', '.join(_PLANNERS)}")
        camera_pose = self.parameter("camera_pose", "", "As for perception.")
        if self.hardware:
            with suppress(NotCalibrated):  # Perception says so. Here it only tells what is hidden.
                self.profile = calibrated(self.profile, camera_pose)
        self._piloted = self._kind == "palme"
        self._reader = in_background(_load_reader, weights)
        self._low_level: ActionClient = ActionClient(self, FollowInstruction, "follow_instruction")
        self._scene: Scene | None = None
        self._tasks: TaskServer | None = None
        self._palme = PalmeLink(self, palme_weights, self._see if self._piloted else lambda _: None)
        self._asking = AskLink(self, self._palme, lambda: self._scene)
        self._namer, self._robot = NamerLink(self), RobotLink(self)
        self._world = WorldLink(self, self._on_belief, self._robot.now)
        if not self._piloted:
            self.create_subscription(
                msg.Scene, "scene", lambda m: self._see(scene_from_msg(m)), NEWEST
            )
        self._starting = every(self, _LOAD_POLL, self._serve_once_ready)

    def problem(self) -> str:
        return self._obstacle() or self._world.problem()

    def _obstacle(self) -> str:
        """What keeps it from taking tasks. The world model never does."""
        if not self._reader.done():
            return "loading the language model"
        if self._piloted and not (self._palme.model().done() and self._scene):
            return "loading the embodied language model, and waiting for `tokens`"
        if self._scene is None or not self._robot.now():
            return "waiting for `scene` and the clock"
        return "" if self._low_level.server_is_ready() else "waiting for `follow_instruction`"

    def close(self) -> None:
        if self._tasks:
            self._tasks.close()
        self._robot.close()
        self._world.close()

    def _see(self, scene: Scene) -> None:
        self._scene = scene
        if self._tasks:
            self._tasks.scene = self._scene
            self._tasks.step()

    def _on_belief(self, belief: Belief) -> None:
        if self._tasks:
            self._tasks.notice(belief)

    def _serve_once_ready(self) -> None:
        if not self._reader.done():
            return
        reader = self._reader.result()
        if self._obstacle():
            return
        self._starting.cancel()
        parts = self.profile, reader, self._planner(), self._world, self._namer
        executive = partial(Executive, *parts, self._confirm, patience(self))
        self._tasks = TaskServer(
            self, executive, self._low_level, self._robot.now, self._namer.forget
        )
        self._tasks.scene = self._scene
        self.get_logger().info("Ready for tasks.")

    def _planner(self) -> Planner:
        folder = self._own_weights if is_plugin(self._kind) else self._dqn_weights
        try:
            if self._piloted:
                return self._palme.pilot()
            return load_planner(self._kind, self.profile, Path(folder) if folder else None)
        except TaskError as error:
            raise SetupError(f"planner {self._kind}: {error.message}") from None


def _load_reader(weights: str) -> GoalReader:
    # Importing torch is most of the wait.
    from ta_language_planner.reader import Reader

    try:
        return Reader.load(Path(weights) if weights else None, only_to_read=True)
    except (OSError, ValueError, TaskError) as error:
        raise SetupError(f"weights: {' '.join(str(error).split())}") from None


def main() -> None:
    process.run(PlannerNode, "server")


if __name__ == "__main__":
    main()
