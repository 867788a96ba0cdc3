"""Where the camera is, given where the arm is."""

from collections.abc import Mapping

from ta_core.documents import DocumentError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.signals import Array


class CameraMount:
    """A fixed camera, or one that a link carries. Raises DocumentError if there is no such link."""

    def __init__(self, profile: Profile) -> None:
        self._offset, self._link = profile.camera.pose, profile.camera.mount
        self._kinematics = Kinematics(profile) if self._link else None
        home = dict(zip(profile.arm.joints, profile.arm.home, strict=True))
        try:
            self.at_home = self.pose(home)
            """(4, 4): the optical frame in the work frame, when the arm looks at the table."""
        except KeyError:
            raise DocumentError(f"camera.mount: the robot has no link {self._link!r}") from None

    def pose(self, positions: Mapping[str, float]) -> Array:
        """(4, 4): the optical frame in the work frame, given joint positions by name."""
        if self._kinematics is None:
            return self._offset
        return self._kinematics.link_poses(positions)[str(self._link)] @ self._offset
