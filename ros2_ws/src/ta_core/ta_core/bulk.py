"""What relations mean for things of any form: they hold between outlines, not between centres.

Each is a margin in metres at the points `xy` (..., 2), as in `checker`.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ta_core.form import CONTOUR_STEP, turned
from ta_core.scene import CONTACT, SceneObject
from ta_core.signals import Array

RELATIONS = ("side", "near", "against", "off", "on", "in")
SHALLOW = 0.03
"""What lies across a container with a lower wall than this, such as a plate, counts as in it."""

_NEAR, _AGAINST, _SIDE_REACH, _EXACT = 0.05, 0.015, 0.1, 0.01
_CENTRED = 0.013
"""This near to the middle of a top is on it, however small the top is."""


def margin(name: str, item: SceneObject, xy: Array, anchor: SceneObject) -> Array:
    """For any of `RELATIONS` but "side"."""
    if name == "on":
        return footing(item, xy, anchor)
    if name == "in" and (cavity := anchor.cavity):
        return cavity.mouth.depth(anchor.local(xy)) - CONTACT / 2
    if name == "in":
        return np.asarray(anchor.width / 2 - 0.018 - np.linalg.norm(xy - anchor.xy, axis=-1))
    if name == "off":
        return anchor.distance(xy, item.outline(), item.yaw) + CONTACT
    return {"near": _NEAR, "against": _AGAINST}[name] - gap(item, xy, anchor)


def gap(item: SceneObject, xy: Array, anchor: SceneObject) -> Array:
    """Between their nearest parts, as seen from above. Beyond `_SIDE_REACH` it may be too small.

    Convex outlines alone would not do: a hammer or a banana does not fill its own.
    """
    gaps = anchor.distance(xy, item.outline(), item.yaw)
    if (close := gaps <= _SIDE_REACH).any():
        touching = (anchor.xy + _contour(anchor)[:, None] - _contour(item)).reshape(-1, 2)
        # The nearest parts may lie between two points of a contour.
        least = KDTree(touching, balanced_tree=False).query(xy[close])[0] - CONTOUR_STEP / 4
        gaps[close] = np.maximum(gaps[close], least)
    return gaps


def side_margin(
    item: SceneObject, xy: Array, anchor: SceneObject, axis: Array, length: float | None
) -> Array:
    """Beyond the anchor's end along the unit vector `axis`, and abreast of it."""
    beyond, aside = past(item, xy, anchor, axis)
    if length is not None:
        return np.asarray(_EXACT - np.hypot(beyond - length, aside))
    across = turned(axis, np.pi / 2)
    abreast = max(o.reach(way) for o in (item, anchor) for way in (across, -across))
    wedge = (xy - anchor.xy) @ axis - aside
    within = _SIDE_REACH - gap(item, xy, anchor)
    return np.asarray(np.min([beyond + _EXACT, within, abreast - aside, wedge], axis=0))


def past(item: SceneObject, xy: Array, anchor: SceneObject, axis: Array) -> tuple[Array, Array]:
    """The space between the two along `axis`, and how far their centres are out of line."""
    offset = xy - anchor.xy
    beyond = offset @ axis - anchor.reach(axis) - item.reach(-axis)
    return beyond, np.abs(offset @ turned(axis, np.pi / 2))


def footing(item: SceneObject, xy: Array, base: SceneObject) -> Array:
    """How much further out on `base` the item's centre of mass could safely be."""
    weight = xy + balance(item)
    if (form := base.form) and (top := form.flat_top):
        depth, deepest = top.depth(base.local(weight)), top.reach.min()
    else:
        deepest = min(base.extents[:2]) / 2
        depth = deepest - np.linalg.norm(weight - base.xy, axis=-1)
    return np.asarray(depth - min(max(_EXACT, min(item.extents[:2]) / 4), deepest - _CENTRED))


def balance(item: SceneObject) -> Array:
    """(2,): from its centre to its centre of mass."""
    return turned(form.centre_of_mass[:2], item.yaw) if (form := item.form) else np.zeros(2)


def middle(holder: SceneObject) -> Array:
    """(2,): the middle of its cavity or flat top, which a handle puts off its centre."""
    part = (form := holder.form) and (form.cavity or form.flat_top)
    return holder.xy + (turned(part.centre, holder.yaw) if part else np.zeros(2))


def over_mouth(container: SceneObject, xy: Array) -> NDArray[np.bool_]:
    """Which of the points (..., 2) lie over its opening."""
    if cavity := container.cavity:
        return cavity.mouth.depth(container.local(xy)) > 0
    within = np.linalg.norm(xy - container.xy, axis=-1) < container.width / 2
    return np.asarray(within & container.is_container)


def is_in(item: SceneObject, container: SceneObject) -> bool:
    """By its height. What is stuck in the mouth of a deep container is not."""
    deep = container.form and container.top - container.floor >= SHALLOW
    return item.bottom <= container.top + (-CONTACT if deep else CONTACT)


def _contour(item: SceneObject) -> Array:
    """(n, 2) from its centre: points along its edge."""
    if form := item.form:
        return turned(form.contour, item.yaw)
    corners = item.outline()
    count = int(np.ceil(np.linalg.norm(np.diff(corners, axis=0), axis=1).max() / CONTOUR_STEP))
    return np.linspace(corners, np.roll(corners, 1, axis=0), count, endpoint=False).reshape(-1, 2)
