"""Camera and joint states in, `scene`, `tokens` and `picture` out; and the naming services."""

import time
from pathlib import Path

from ta_core.calibration import NotCalibrated, calibrated, fov_of, other_camera
from ta_core.errors import TaskError
from ta_core.plugins import is_plugin, make_plugin
from ta_core.signals import Frame, JointState
from ta_interfaces.msg import Scene
from ta_ros import process
from ta_ros.conversions import scene_to_msg
from ta_ros.frames.sight import Sight
from ta_ros.qos import NEWEST
from ta_ros.stack_node import SetupError, StackNode
from ta_ros.timers import every

from ta_perception.detector import Detector
from ta_perception.naming.link import NamingLink
from ta_perception.perception import Perception
from ta_perception.picture_publisher import PicturePublisher
from ta_perception.token_publisher import TokenPublisher

_SILENCE = 0.6
"""Seconds without a frame, beyond the camera's period, after which the cause is reported."""
_SIMULATED_SILENCE = 2.0
_REPORT_PERIOD = 0.2
_DISCOVERY = 3.0
"""Seconds that the topics are given at the start."""


class PerceptionNode(StackNode):
    def __init__(self) -> None:
        super().__init__("perception")
        self._refusal = ""
        """Why no frame of this camera may be used."""
        self._calibrated = False
        source = self.parameter("camera_pose", "", "Overrides the profile's `camera.pose_from`.")
        if self.hardware:
            self._calibrate(source)
            every(self, _REPORT_PERIOD, self._report_blindness)
        self._perception = Perception(self.profile, self._detector())
        self._naming = NamingLink(self, self._perception.glimpses)
        self._perceived = time.monotonic() + _DISCOVERY
        self._scene_out = self.create_publisher(Scene, "scene", NEWEST)
        weights = self.parameter("palme_weights", "", "A folder of encoders; empty is the shipped.")
        encoder = self.parameter("encoder", "state", "Which of them makes `tokens`.")
        self._tokens_out = TokenPublisher(self, Path(weights) if weights else None, encoder)
        self._picture_out = PicturePublisher(self)
        self._sight = Sight(self, self.profile, self._perceive, self.hardware)

    def problem(self) -> str:
        return self._blindness() or self._perception.fault

    def _detector(self) -> Detector | None:
        name = self.parameter("detector", "segments", "The shipped one, or package.module:Class.")
        folder = self.parameter("own_weights", "", "A folder that is handed to your own detector.")
        if not is_plugin(name):
            return None
        try:
            return make_plugin(name, self.profile, Path(folder) if folder else None, "detect")
        except TaskError as error:
            raise SetupError(f"detector: {error.message}") from None

    def _calibrate(self, source: str) -> None:
        """Without a calibration the stack still starts, so that the arm can be homed."""
        try:
            self.profile, self._calibrated = calibrated(self.profile, source), True
        except NotCalibrated as error:
            self._refusal = str(error)

    def _perceive(self, frame: Frame, joints: JointState) -> None:
        if self._calibrated:
            self._refusal = other_camera(self.profile, fov_of(frame))
        if self._refusal:
            return
        with self.cycle(since=self._sight.arrived):
            scene = self._perception.update(frame, joints)
            self._scene_out.publish(scene_to_msg(scene, self.profile.frame))
            self._tokens_out.publish(scene, frame)
            self._picture_out.publish(frame)
        self._perceived = time.monotonic()

    def _blindness(self) -> str:
        """Why no frame reaches perception, as a message for the user; empty if frames do."""
        limit = (_SILENCE if self.hardware else _SIMULATED_SILENCE) + 1 / self.profile.camera.rate
        if not self._refusal and time.monotonic() - self._perceived < limit:
            return ""
        cause = self._refusal or self._sight.silence(limit)
        return cause and f"Cannot see the table: {cause}. `./ta doctor` checks the camera."

    def _report_blindness(self) -> None:
        """So that results quote the cause."""
        if fault := self._blindness():
            stale = self._perception.go_blind(fault)
            self._scene_out.publish(scene_to_msg(stale, self.profile.frame))


def main() -> None:
    process.run(PerceptionNode, reads_images=True)


if __name__ == "__main__":
    main()
