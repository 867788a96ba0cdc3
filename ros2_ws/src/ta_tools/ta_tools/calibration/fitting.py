"""Hand-eye calibration: the camera's pose, the marker's pose and the print's scale, in one fit.

Either the camera or the marker rides on the arm. In view i the marker is seen at
`inv(camera) @ between[i] @ marker`, where `between` is the arm's pose or its inverse. So the
arm's own motion is the only ruler.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import cv2
import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation
from ta_core import marker
from ta_core.mount import CameraMount
from ta_core.poses import pose_matrix, transform
from ta_core.profile import Profile
from ta_core.signals import Array

from ta_tools.calibration.views import View

_STRAY, _STRAY_SHARE = 3.0, 0.2
"""A view that fits so many times worse than the median is left out, up to this share of them."""
_CLOSE = 2e-4
"""Metres. No view that fits within `_STRAY` times this is left out."""
_LEVER = 0.3
"""Metres: how an arm's errors of position compare to those of angle."""
_LEAST_NOISE = 3e-5
"""Metres. However well the views agree, no corner is trusted more."""


@dataclass(frozen=True)
class Fit:
    pose: Array
    """(4, 4): the optical frame in its mount."""
    print_scale: float
    depth_correction: float
    """What the depth image must be multiplied by; NaN if it has no readings on the marker."""
    residual: float
    """Metres, across the line of sight at the marker's corners; root mean square."""
    uncertainty: float
    """Metres: the standard error at the worst corner of the work area."""
    views: int


def area_corners(profile: Profile) -> Array:
    """(4, 3): those of the work area, on the table."""
    return np.array(list(product(profile.workspace.x, profile.workspace.y, [0.0])))


def variety(views: Sequence[View]) -> float:
    """Degrees by which the views are turned about their second axis. One axis is not enough."""
    turns = Rotation.from_matrix([view.link[:3, :3] for view in views])
    spread = np.linalg.svd((turns * turns.mean().inv()).as_rotvec(degrees=True), compute_uv=False)
    return float(spread[1] / np.sqrt(len(views))) if len(spread) > 1 else 0.0


def fit_views(views: Sequence[View], profile: Profile) -> Fit:
    kept, spare, on_wrist = list(views), int(_STRAY_SHARE * len(views)), bool(profile.camera.mount)
    while True:
        problem = _Problem(kept, on_wrist)
        plain = least_squares(problem.errors, np.zeros(13), method="lm", max_nfev=500)
        misfit = [np.sqrt(2 * np.mean(plain.fun[rows] ** 2)) for rows in problem.rows]
        if not spare or max(misfit) < _STRAY * max(np.median(misfit), _CLOSE):
            break
        del kept[int(np.argmax(misfit))]
        spare -= 1
    carried = plain.jac[:, :6] if on_wrist else plain.jac[:, 6:12]
    weights = _weights(carried, plain.fun, problem.rows)
    solution = least_squares(
        lambda x: weights @ problem.errors(x), plain.x, method="lm", max_nfev=500
    )
    camera, _, scale = problem.unpack(solution.x)
    mount = CameraMount(profile).at_home @ np.linalg.inv(profile.camera.pose)
    area = area_corners(profile)
    covariance = _covariance(solution.jac, solution.fun, problem.rows)[:6, :6]
    ratios = problem.corners(solution.x)[..., 2] / [view.depths for view in kept]
    ratios = ratios[np.isfinite(ratios)]
    return Fit(
        pose=camera,
        print_scale=scale,
        depth_correction=float(np.median(ratios)) if len(ratios) >= len(kept) else np.nan,
        residual=float(np.sqrt(2 * np.mean(problem.errors(solution.x) ** 2))),
        uncertainty=_worst_error(covariance, transform(np.linalg.inv(mount @ camera), area)),
        views=len(kept),
    )


class _Problem:
    """Its 13 unknowns are small steps from a linear solution: two twists and the log of a scale."""

    def __init__(self, views: Sequence[View], on_wrist: bool) -> None:
        links = np.array([view.link for view in views])
        self._between = np.linalg.inv(links) if on_wrist else links
        self._rays = np.array([view.rays for view in views])
        self._seen = np.array([view.seen for view in views])
        ends = np.cumsum(2 * self._seen.sum(axis=1))
        self.rows = np.split(np.arange(ends[-1]), ends[:-1])
        """Which of the errors belong to each view."""
        sightings = np.array([_marker_pose(view) for view in views])
        self._ranges = np.linalg.norm(sightings[:, :3, 3], axis=1)[:, None, None]
        self._camera, self._marker = _linear_solution(self._between, sightings)

    def unpack(self, step: Array) -> tuple[Array, Array, float]:
        """The camera's pose, the marker's pose and the print's scale."""
        camera, held = (
            pose_matrix(t[:3], Rotation.from_rotvec(t[3:])) for t in np.split(step[:12], 2)
        )
        return self._camera @ camera, self._marker @ held, float(np.exp(step[12].clip(-3, 3)))

    def corners(self, step: Array) -> Array:
        """(views, corners, 3), in the optical frame."""
        camera, held, scale = self.unpack(step)
        poses = np.linalg.inv(camera) @ self._between @ held
        return (
            scale * marker.corners() @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3]
        )

    def errors(self, step: Array) -> Array:
        corners = self.corners(step)
        angles = corners[..., :2] / corners[..., 2:].clip(min=1e-3) - self._rays
        return np.asarray((angles * self._ranges)[self._seen].ravel())


def _marker_pose(view: View) -> Array:
    """In the optical frame, from that view alone."""
    corners, rays = marker.corners()[view.seen], view.rays[view.seen]
    _, turn, position = cv2.solvePnP(corners, rays, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_IPPE)
    return pose_matrix(position.ravel(), Rotation.from_rotvec(turn.ravel()))


def _linear_solution(between: Array, sightings: Array) -> tuple[Array, Array]:
    """X and Y with `X @ sightings[i] = between[i] @ Y`. OpenCV solves for their inverses."""
    parts = (sightings[:, :3, :3], sightings[:, :3, 3:], between[:, :3, :3], between[:, :3, 3:])
    solve: Any = cv2.calibrateRobotWorldHandEye
    y_turn, y_shift, x_turn, x_shift = solve(*map(list, parts))
    x = pose_matrix(x_shift.ravel(), Rotation.from_matrix(x_turn))
    y = pose_matrix(y_shift.ravel(), Rotation.from_matrix(y_turn))
    return np.linalg.inv(x).astype(float), np.linalg.inv(y).astype(float)


def _weights(carried: Array, errors: Array, rows: list[np.ndarray]) -> Array:
    """Whitens the errors, since an arm that is not where it says moves a whole view at once.

    `carried` is (errors, 6): how they change with the twist of what the arm carries.
    """
    moves = [carried[r] / np.repeat([1, _LEVER], 3) for r in rows]
    rests = [
        errors[r] - move @ np.linalg.lstsq(move, errors[r], rcond=None)[0]
        for r, move in zip(rows, moves, strict=True)
    ]
    of_image = max(
        np.sum(np.concatenate(rests) ** 2) / (len(errors) - 6 * len(rows)), _LEAST_NOISE**2
    )
    of_arm = max(np.mean(errors**2) - of_image, 0) / np.mean(np.sum(np.vstack(moves) ** 2, axis=1))
    spreads = (np.eye(len(move)) + of_arm / of_image * move @ move.T for move in moves)
    return np.asarray(block_diag(*(np.linalg.inv(np.linalg.cholesky(s)) for s in spreads)))


def _covariance(jacobian: Array, errors: Array, rows: list[np.ndarray]) -> Array:
    """By leaving out each view in turn. The second term shows what the views leave open."""
    normal = jacobian.T @ jacobian + 1e-12 * np.eye(jacobian.shape[1])
    steps = np.array(
        [
            np.linalg.solve(normal - jacobian[r].T @ jacobian[r], jacobian[r].T @ errors[r])
            for r in rows
        ]
    )
    return steps.T @ steps * (1 - 1 / len(rows)) + _LEAST_NOISE**2 * np.linalg.inv(normal)


def _worst_error(covariance: Array, points: Array) -> float:
    """Of points in the optical frame, given the covariance of that frame's twist."""
    motions = [np.hstack([np.eye(3), np.cross(np.eye(3), point).T]) for point in points]
    return float(np.sqrt(max(abs(np.trace(m @ covariance @ m.T)) for m in motions)))
