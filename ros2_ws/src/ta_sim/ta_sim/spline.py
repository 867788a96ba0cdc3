"""The path that ros2_control's joint_trajectory_controller lays through a command's points."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PPoly
from ta_core.signals import Array

AT_REST = float(np.finfo(np.float32).eps)
"""The largest speed that the controller accepts at the last point."""
_INSTANT = 1e-6
"""A point due within this many seconds counts as already passed."""


class Spline:
    """Linear, cubic or quintic between two points, by the derivatives that both of them have."""

    def __init__(
        self, now: float, state: Array, times: Array, values: Array, given: NDArray[np.int_]
    ) -> None:
        """`values` is (points, 3, joints), and `given` counts each point's derivatives.

        `state` is (2, joints): the position and velocity from which it makes for a first point
        that is not yet due. One that is overdue is joined midway, however far off that is.
        """
        self.times = times
        """(points,)."""
        self.end = float(times[-1])
        self.final: Array = values[-1, 0]
        if times[0] > now + _INSTANT:
            times = np.concatenate([[now], times])
            values = np.concatenate([[[*state, np.zeros_like(self.final)]], values])
            given = np.concatenate([given[:1], given])
        self._pieces = _pieces(times, values, given) if len(times) > 1 else None

    def sample(self, times: Array, derivative: int = 0) -> Array:
        """(times, joints). After its end it holds the last position."""
        samples = np.full((len(times), len(self.final)), 0.0 if derivative else self.final)
        moving = times < self.end
        if self._pieces is not None and moving.any():
            samples[moving] = self._pieces(times[moving], derivative)
        return samples


def _pieces(times: Array, values: Array, given: NDArray[np.int_]) -> PPoly:
    """scipy's `BPoly.from_derivatives` gives the same, but loops over the points in Python."""
    span = np.diff(times)[:, None]
    (p0, v0, a0), (p1, v1, a1) = values[:-1].swapaxes(0, 1), values[1:].swapaxes(0, 1)
    slope, zero = (p1 - p0) / span, np.zeros_like(p0)
    linear = [zero, zero, zero, zero, slope, p0]
    cubic = [zero, zero, (v0 + v1 - 2 * slope) / span**2, (3 * slope - 2 * v0 - v1) / span, v0, p0]
    quintic = [
        (6 * slope - 3 * (v0 + v1) + (a1 - a0) * span / 2) / span**4,
        (8 * v0 + 7 * v1 - 15 * slope + (3 * a0 / 2 - a1) * span) / span**3,
        (10 * slope - 6 * v0 - 4 * v1 + (a1 - 3 * a0) * span / 2) / span**2,
        a0 / 2,
        v0,
        p0,
    ]
    shared = np.minimum(given[:-1], given[1:])[:, None]
    return PPoly(np.choose(shared, np.array([linear, cubic, quintic])), times)
