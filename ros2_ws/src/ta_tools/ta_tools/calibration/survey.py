"""One run of a calibration: when it has seen enough, and whether its result may be used."""

import numpy as np
from ta_core.calibration import DEPTH_TOLERANCE, Calibration, check_calibration, fov_of, to_parent
from ta_core.documents import DocumentError
from ta_core.poses import to_rpy
from ta_core.profile import Profile
from ta_core.signals import Frame, JointState

from ta_tools.calibration.fitting import Fit, fit_views, variety
from ta_tools.calibration.views import Collector

TOLERANCE = 0.003
"""Metres: the default for both the residual and the uncertainty."""
FEWEST, MOST = 12, 30
_AIM = 0.25
"""The share of the tolerance under which the uncertainty ends a run early."""
_VARIETY = 6.0
"""Degrees."""
_PRINT_TOLERANCE = 0.15


class BadFit(Exception):
    """The message is one line, and says what to do."""


class Survey:
    def __init__(self, profile: Profile, tolerance: float = TOLERANCE) -> None:
        self.collector = Collector(profile)
        self.fit: Fit | None = None
        """Of the views so far, once there are enough."""
        self._profile, self._tolerance, self._fov = profile, tolerance, 0.0

    @property
    def done(self) -> bool:
        sure = self.fit is not None and self.fit.uncertainty <= _AIM * self._tolerance
        return sure or len(self.collector.views) >= MOST

    def add(self, frame: Frame, joints: JointState) -> bool:
        """Returns whether that has completed a view."""
        if not self.collector.add(frame, joints):
            return False
        views, self._fov = self.collector.views, fov_of(frame)
        enough = len(views) >= FEWEST and variety(views) >= _VARIETY
        self.fit = fit_views(views, self._profile) if enough else None
        return True

    def advice(self) -> str:
        views = self.collector.views
        if len(views) >= FEWEST // 3 and variety(views) < 1.5 * _VARIETY:
            return "Tilt the hand by 20 degrees or more, in another direction each time."
        return "Move on, and turn the hand too."

    def result(self) -> Calibration:
        """Raises BadFit."""
        fit, profile = self._accepted(), self._profile
        pose = to_parent(profile) @ fit.pose
        x, y, z = pose[:3, 3].round(5).tolist()
        roll, pitch, yaw = to_rpy(pose).round(4).tolist()
        calibration = Calibration(
            version=1,
            parent_frame=profile.camera.mount or profile.base_frame,
            camera_frame=profile.camera.frame,
            position=(x, y, z),
            rpy=(roll, pitch, yaw),
            fov=round(self._fov, 2),
            depth_correction=round(fit.depth_correction, 5),
            residual_mm=round(1000 * fit.residual, 2),
            uncertainty_mm=round(1000 * fit.uncertainty, 2),
            views=fit.views,
        )
        try:
            check_calibration(calibration, profile)
        except DocumentError as error:
            cause = str(error).split(": ")[1]
            raise BadFit(
                f"the fitted pose {cause}. Check the profile's work area and home"
            ) from None
        return calibration

    def _accepted(self) -> Fit:
        fit, count, limit = self.fit, len(self.collector.views), f"{1000 * self._tolerance:g} mm"
        if count < FEWEST:
            waiting = self.collector.waiting_for
            raise BadFit(f"it has {count} of {FEWEST} views, and was waiting for {waiting}")
        if fit is None:
            raise BadFit("the hand turned about one axis only. Tilt it in all directions")
        if not fit.residual <= self._tolerance:
            raise BadFit(
                f"the views disagree by {1000 * fit.residual:.1f} mm, over the limit of {limit}. "
                "Check that the marker is flat, that neither it nor the camera slips, and that "
                "camera.mount, the camera_info and the joints' zeros are right"
            )
        if not fit.uncertainty <= self._tolerance:
            raise BadFit(
                f"the table's place is uncertain by {1000 * fit.uncertainty:.1f} mm, over the "
                f"limit of {limit}. Spread the views over the work area, and tilt the hand more. "
                "An arm with loose joints needs a larger --tolerance"
            )
        if abs(fit.print_scale - 1) > _PRINT_TOLERANCE:
            raise BadFit(
                f"the marker measures {fit.print_scale:.0%} of its size. Check the ruler on it"
            )
        if np.isnan(fit.depth_correction):
            raise BadFit("the depth image has no readings on the marker. Keep it farther away")
        if abs(fit.depth_correction - 1) > DEPTH_TOLERANCE:
            raise BadFit(
                f"the depth image reads {1 / fit.depth_correction:.0%} of the marker's distance. "
                "Check camera.depth_scale, and the focal length in the camera_info"
            )
        return fit
