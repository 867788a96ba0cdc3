"""Views of the marker, taken whenever the arm has come to rest somewhere new."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from ta_core import marker
from ta_core.kinematics import Kinematics
from ta_core.poses import pose_matrix
from ta_core.profile import Profile
from ta_core.signals import Array, Frame, JointState

_FEWEST_CORNERS = 8
"""Of 15. So many never lie on one line."""
_REST, _REST_FRAMES = 0.5, 3
"""Seconds and frames for which both the arm and the image must stand still."""
_TREMOR = (0.001, 0.4)
_NEW = (0.04, 10.0)
"""Metres and degrees. A pose that differs by either is another one."""
_PIXEL_TREMOR = 1.0


@dataclass(frozen=True)
class View:
    link: Array
    """(4, 4): in the work frame, the link that carries the marker or the camera."""
    rays: Array
    """(corners, 2): x and y at depth 1 of each of the marker's corners; NaN if it is not seen."""
    depths: Array
    """(corners,): what the depth image reads there; NaN if nothing."""

    @property
    def seen(self) -> np.ndarray:
        return np.asarray(np.isfinite(self.rays[:, 0]))


class Collector:
    """Needs no key to be pressed, since the owner's hands are on the arm."""

    def __init__(self, profile: Profile) -> None:
        self.views: list[View] = []
        self.waiting_for = "the camera and the joint states"
        self._kinematics = Kinematics(profile)
        self._link = profile.camera.mount or profile.arm.tool
        self._resting: list[View] = []
        self._since = 0.0

    def add(self, frame: Frame, joints: JointState) -> bool:
        """Returns whether that has completed a view."""
        link = self._kinematics.link_poses(joints.positions)[self._link]
        if not all(_differ(link, view.link, _NEW) for view in self.views):
            return self._wait("the arm to be moved to a new pose")
        view = find_marker(frame, link)
        if view is None:
            return self._wait("the marker to be in full view, and facing the camera")
        if not self._resting or _has_moved(self._resting[0], view, frame.intrinsics[1, 1]):
            self._resting, self._since = [], frame.stamp
        self._resting.append(view)
        self.waiting_for = "the arm to rest"
        if len(self._resting) < _REST_FRAMES or abs(frame.stamp - self._since) < _REST:
            return False
        self.views.append(_mean(self._resting))
        self._resting = []
        return True

    def _wait(self, what: str) -> bool:
        self._resting, self.waiting_for = [], what
        return False


def find_marker(frame: Frame, link: Array) -> View | None:
    grey = cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)
    found, numbers, _, _ = _detector().detectBoard(grey)
    if numbers is None or len(numbers) < _FEWEST_CORNERS:
        return None
    pixels: np.ndarray = np.array(found, np.float32).reshape(-1, 2)
    ids = np.asarray(numbers, int).ravel()
    # Refined anew, because OpenCV's releases disagree by half a pixel on where these lie.
    gaps = np.linalg.norm(pixels[:, None] - pixels, axis=-1)
    reach = max(round(0.2 * gaps[gaps > 0].min()), 2)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.005)
    pixels = cv2.cornerSubPix(grey, pixels, (reach, reach), (-1, -1), until).reshape(-1, 2)
    count = len(marker.corners())
    rays, depths = np.full((count, 2), np.nan), np.full(count, np.nan)
    rays[ids] = (pixels - frame.intrinsics[:2, 2]) / frame.intrinsics.diagonal()[:2]
    for corner, (u, v) in zip(ids, np.rint(pixels).astype(int), strict=True):
        patch = frame.depth[max(v - 2, 0) : v + 3, max(u - 2, 0) : u + 3]
        if patch.size and patch.all():
            depths[corner] = patch.mean()
    return View(link, rays, depths)


@cache
def _detector() -> cv2.aruco.CharucoDetector:
    return cv2.aruco.CharucoDetector(marker.board())


def _differ(a: Array, b: Array, by: tuple[float, float]) -> bool:
    turn = np.degrees(Rotation.from_matrix(a[:3, :3].T @ b[:3, :3]).magnitude())
    return bool(np.linalg.norm(a[:3, 3] - b[:3, 3]) > by[0] or turn > by[1])


def _has_moved(first: View, view: View, focal: float) -> bool:
    both = first.seen & view.seen
    shift = np.median(np.linalg.norm((view.rays - first.rays)[both], axis=1)) * focal
    return bool(shift > _PIXEL_TREMOR) or _differ(first.link, view.link, _TREMOR)


def _mean(views: list[View]) -> View:
    def mean(values: list[Array]) -> Array:
        return np.asarray(np.ma.masked_invalid(values).mean(axis=0).filled(np.nan))

    links = np.array([view.link for view in views])
    link = pose_matrix(links[:, :3, 3].mean(axis=0), Rotation.from_matrix(links[:, :3, :3]).mean())
    return View(link, mean([v.rays for v in views]), mean([v.depths for v in views]))
