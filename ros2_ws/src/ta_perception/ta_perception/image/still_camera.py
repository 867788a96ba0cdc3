"""Fits the table and judges the light, and does so again only when either changes."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes
from scipy.spatial.transform import Rotation
from ta_core.signals import Array, Frame
from ta_core.workspace import Workspace

from ta_perception.image.colors import Bytes, Lighting, judge_lighting
from ta_perception.image.optics import Optics
from ta_perception.image.table import Plane, fit_plane, thinned
from ta_perception.image.view import camera_fault, grow, measured
from ta_perception.solids.solid import Floats

MOST_TILT, MOST_OFFSET = np.radians(1.5), 0.015
"""How far the table may be from where the calibration puts it."""

_SPARSE = 8
"""The table is sampled once in this many pixels each way."""
_NEAR_TABLE = 0.04
_EXACT = 0.0005
"""A table that is this close to z = 0 all over the work area is left there."""
_DRIFT = 0.002
_SAME_POSE = 0.002
"""Metres and radians. A hobby servo's reading flickers by 0.0015."""
_ENOUGH = 19
"""Pixels across an object of the usual size. A finer image is thinned."""
_USUAL_ROUGHNESS = 0.0012
_MOST_SLACK = 3.0
_RELIT = 0.12


@dataclass(frozen=True)
class _Samples:
    """Pixels of the work area that are about as high as the table."""

    points: Floats
    """(n, 3)."""
    rgb: Bytes

    def levels(self, middle: Array) -> Array:
        """The mean height in each quarter of the work area, or NaN if little of it shows."""
        x, y, z = self.points.T
        quarters = (x > middle[0]) + 2 * (y > middle[1])
        counts = np.bincount(quarters, minlength=4)
        return np.bincount(quarters, z, 4) / np.where(counts > 50, counts, np.nan)

    @property
    def shade(self) -> Array:
        return np.log(np.array(cv2.mean(self.rgb[None])[:3]) + 10)


class StillCamera:
    """What stays the same from frame to frame, for a camera that stands still."""

    def __init__(self, frame: Frame, pose: Array, workspace: Workspace) -> None:
        """Raises TaskError if the table is not about where `pose` puts it."""
        self._pose, self._intrinsics, self._shape = pose, frame.intrinsics, frame.depth.shape
        self._workspace = workspace
        lens = Optics(pose, frame.intrinsics, (1, 1), workspace)
        self.step = max(int(lens.usual / lens.pitch / _ENOUGH), 1)
        self._sparse = sparse_optics(frame, pose, workspace, _SPARSE * self.step)
        smooth = np.asarray(cv2.medianBlur(measured(frame.depth), 3), np.float32)
        points = self._sample(frame, smooth, _NEAR_TABLE).points
        if len(points) < max(0.1 * self._sparse.work_area.sum(), 20):
            self._refuse(smooth)
        plane = fit_plane(points)
        if len(bare := self._bare(smooth, plane)) > len(points) / 8:
            plane = fit_plane(bare)
        level = _levelling(plane, workspace) @ pose
        slack = float(np.clip(plane.noise / _USUAL_ROUGHNESS, 1, _MOST_SLACK))
        self.optics = sparse_optics(frame, level, workspace, self.step, slack)
        self._sparse = sparse_optics(frame, level, workspace, _SPARSE * self.step)
        self._table = self._sample(frame, frame.depth, self.optics.raised)

    def stands_at(self, frame: Frame, pose: Array) -> bool:
        """Whether `frame` comes from the same lens in the same place."""
        same_lens = frame.depth.shape == self._shape
        same_lens = same_lens and np.allclose(frame.intrinsics, self._intrinsics)
        return same_lens and is_same_pose(pose, self._pose)

    def still_holds(self, frame: Frame) -> bool:
        """Whether the table is still where it was, and lit as it was."""
        now, middle = self._sample(frame, frame.depth, self.optics.raised), self._workspace.centre
        if len(now.points) < 0.5 * len(self._table.points):
            return False
        drift = np.abs(now.levels(middle) - self._table.levels(middle))
        relit = np.abs(now.shade - self._table.shade).max() > _RELIT
        return not (relit or (drift > _DRIFT * self.optics.slack).any())

    def lighting(self, frame: Frame, arm_depth: Floats) -> Lighting:
        some = np.s_[:: self.step, :: self.step]
        depth = frame.depth[some]
        robot = (depth > arm_depth) & (depth < self.optics.table - _NEAR_TABLE)
        return judge_lighting(
            frame.color[some][robot][::5], self._table.rgb, self._table.points[:, 2]
        )

    def _sample(self, frame: Frame, depth: Floats, within: float) -> _Samples:
        optics, some = self._sparse, np.s_[:: _SPARSE * self.step, :: _SPARSE * self.step]
        area = optics.work_area
        points = (optics.origin + optics.rays[:, area] * measured(depth[some][area])).T
        low = np.abs(points[:, 2]) < within
        return _Samples(points[low], frame.color[some][area][low])

    def _bare(self, depth: Floats, table: Plane) -> Floats:
        """Points (n, 3) of the table, without the low floors of trays and plates."""
        optics, sparse = self._sparse, depth[:: _SPARSE * self.step, :: _SPARSE * self.step]
        points = np.moveaxis(optics.origin[..., None] + optics.rays * sparse, 0, -1)
        heights = np.where(sparse > 0, table.height(points), np.nan)
        covered = binary_fill_holes(grow((heights > optics.raised) & optics.work_area, 1))
        return points[optics.work_area & ~covered & (np.abs(heights) < optics.raised)]

    def _refuse(self, depth: Floats) -> None:
        readings = depth[:: _SPARSE * self.step, :: _SPARSE * self.step][self._sparse.work_area]
        if not len(readings):
            raise camera_fault("by its pose, the camera does not face the work area")
        if np.count_nonzero(readings) < 0.6 * len(readings):
            raise camera_fault("the depth image has no readings for much of the work area")
        raise camera_fault("the depth image does not show the table where the profile puts it")


def is_same_pose(a: Array, b: Array) -> bool:
    return bool(np.abs(a - b).max() < _SAME_POSE)


def sparse_optics(
    frame: Frame, pose: Array, workspace: Workspace, step: int, slack: float = 1.0
) -> Optics:
    """Those of `frame.depth[::step, ::step]`."""
    rows, columns = frame.depth[::step, ::step].shape
    return Optics(pose, thinned(frame.intrinsics, step), (rows, columns), workspace, slack)


def _levelling(table: Plane, workspace: Workspace) -> Array:
    """(4, 4): the motion that puts the table at z = 0.

    It turns about the middle of the work area, where a calibration is at its best.
    """
    middle = np.array([*workspace.centre, 0.0])
    offset, tilt = -float(table.height(middle)), float(np.arccos(min(table.normal[2], 1)))
    if abs(offset) > MOST_OFFSET or tilt > MOST_TILT:
        raise camera_fault(
            "the depth image does not show the table where the profile puts it, but "
            f"{1000 * abs(offset):.0f} mm {'higher' if offset > 0 else 'lower'} "
            f"and tilted by {np.degrees(tilt):.1f} degrees"
        )
    motion = np.eye(4)
    if abs(offset) + tilt * np.linalg.norm(workspace.half_size) > _EXACT:
        motion[:3, :3] = Rotation.from_rotvec(np.cross(table.normal, (0, 0, 1))).as_matrix()
        motion[:3, 3] = middle - motion[:3, :3] @ (middle + offset * table.normal)
    return motion
