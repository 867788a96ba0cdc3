"""Things of any shape: sketched from pixels, recognised when they have moved, and completed."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.spatial import KDTree
from ta_core.scene import CONTACT

from ta_perception.image.colors import GREY, NAMES, palette
from ta_perception.image.optics import NO_PIXELS, Mask, Pixels
from ta_perception.image.patches import crop
from ta_perception.image.view import View, grow
from ta_perception.solids.solid import THING, Body, Floats, Solid
from ta_perception.solids.support import floor_under
from ta_perception.things.completion import complete, thin
from ta_perception.things.registration import align, on_surface

_SPACINGS = (0.002, 0.012)
_ACROSS = 32
"""Points along a thing's diagonal."""
_NEIGHBOURS = 18
_RIPPLE, _MOSTLY_TOP = 0.003, 0.8
_LEVEL = 0.75
"""How far a pixel without depth goes from its neighbour's depth toward its neighbour's height."""
_OUTLINE = 2.3
"""Pixels: how wide the band without depth is, inside an outline."""
_NUDGE = 0.012
"""How far from its expected place a thing is recognised without a search."""
_KNOWN, _SAME = 0.96, 0.7
"""With these shares of a view on an earlier shape, it shows nothing new, or the same side up."""


def sketch(view: View, pixels: Pixels, name: str = "") -> Solid | None:
    """A thing with only what some pixels show of it. None if they show next to nothing."""
    shown, depth = _with_outline(view, pixels)
    points = view.optics.origin + view.optics.rays_at(shown) * depth
    points = points[:, points[2] > view.optics.raised / 3]
    if points.shape[1] < 8:
        return None
    diagonal = np.linalg.norm(np.ptp(points, axis=1))
    spacing = max(float(np.clip(diagonal / _ACROSS, *_SPACINGS)), 1.5 * view.optics.pitch)
    seen = _smoothed(thin(points, spacing), points, spacing)
    if seen.shape[1] < 4:
        return None
    seen = _levelled(seen, spacing, _RIPPLE * view.optics.slack)
    shares = palette(view.rgb.reshape(-1, 3)[shown], view.color.take(shown))
    return _boxed(Body(seen, seen, spacing, shares, name))


def finish(
    view: View, new: Solid, earlier: Solid | None, others: Sequence[Solid], hasty: bool
) -> Solid:
    """A sketch made whole, with what is known of it from `earlier`, on whatever is under it.

    A `hasty` view, with the arm in the way, changes a known shape only if it has tumbled.
    """
    assert new.body
    seen, yaw = new.skin(), None
    below = [other for other in others if other.bottom < new.bottom - 0.75 * CONTACT]
    if earlier and earlier.body:
        moved = align(earlier, earlier.body, seen, new)
        explained = on_surface(moved, earlier.body, seen, view.optics.slack).mean()
        refuted = view.sees_through(moved.skin()).mean()
        if min(explained, 1 - refuted) > (_SAME if hasty else _KNOWN):
            floor = floor_under(moved, below, moved.bottom + CONTACT)
            lift = floor - moved.bottom if abs(floor - moved.bottom) < CONTACT else 0.0
            return replace(moved, centre=(*moved.centre[:2], moved.centre[2] + lift))
        before = moved.to_base(earlier.body.seen)
        if on_surface(new, new.body, before[:, ~view.hides(before)], 2).mean() > _SAME:
            seen, yaw = (
                thin(np.c_[seen, before[:, view.hides(before)]], new.body.spacing),
                moved.yaw,
            )
    lowest = float(seen[2].min())
    floor = min(floor_under(new, below, lowest + 0.75 * CONTACT), lowest)
    surface = complete(view, seen, floor, new.body.spacing)
    name = new.body.name or (earlier.body.name if earlier and earlier.body else "")
    return _boxed(replace(new.body, seen=seen, surface=surface, name=name), yaw)


def recognise(view: View, thing: Solid, pending: Mask) -> Pixels:
    """The pending pixels that show `thing`, if it is about where it was; else none."""
    assert thing.body
    window = view.optics.window(thing, _NUDGE)
    pixels = view.optics.pixels(window, pending[window] & view.raised[window])
    points = view.points(pixels, smooth=True)
    near = thing.distance(points) < _NUDGE
    pixels, points = pixels[near], points[:, near]
    if len(pixels) < 20:
        return NO_PIXELS
    moved = align(thing, thing.body, points)
    own = pixels[on_surface(moved, thing.body, points, view.optics.slack)]
    shares = palette(view.rgb.reshape(-1, 3)[own], view.color.take(own))
    in_place = view.sees_through(moved.to_base(thing.body.seen)).mean() < 0.08
    if not in_place or np.minimum(shares, thing.body.palette).sum() < 0.5:
        return NO_PIXELS
    outline = grow(view.optics.mask(own), 1) & (view.smooth == 0)
    return np.union1d(own, np.flatnonzero(outline))


def _smoothed(seeds: Floats, points: Floats, spacing: float) -> Floats:
    """Each seed (3, m) drawn to the plane of the points (3, n) around it, which evens out noise."""
    count = min(_NEIGHBOURS, points.shape[1])
    gaps, nearest = KDTree(points.T).query(seeds.T, count)
    patches = points.T[nearest]
    centres = patches.mean(axis=1)
    patches -= centres[:, None]
    normals = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1][..., 0]
    moved = seeds.T - normals * ((seeds.T - centres) * normals).sum(axis=1, keepdims=True)
    # What is left of flying pixels hangs in the air with few neighbours.
    return np.asarray(moved[gaps[:, count // 3] < max(1.3 * spacing, 0.005)].T)


def _levelled(points: Floats, spacing: float, ripple: float) -> Floats:
    """With a top that is level but for a camera's ripple made quite level, to stand things on."""
    x, y, z = points
    level = np.median(z[z > np.quantile(z, 0.9) - 2 * ripple])
    top = np.abs(z - level) < ripple
    cells = np.round((x + 1j * y) / (1.5 * spacing))
    if len(np.unique(cells[top])) < _MOSTLY_TOP * len(np.unique(cells)):
        return points
    return np.array([x, y, np.where(top, level, z)], np.float32)


def _with_outline(view: View, pixels: Pixels) -> tuple[Pixels, Floats]:
    """Those of the pixels that have a depth, and that.

    Along its outline a thing has none. There it is taken to go on about level, which errs wide.
    """
    window, own = crop(view, pixels)
    own, depth, descent = own & ~view.arm[window], view.smooth[window], view.optics.rays[2][window]
    gaps, nearest = distance_transform_edt(~(own & view.raised[window]), return_indices=True)
    beside = depth[tuple(nearest)]
    to_level = beside * (descent[tuple(nearest)] / np.minimum(descent, -1e-3) - 1)
    limit = 2 * _OUTLINE * view.optics.pitch
    guess = np.where(gaps <= _OUTLINE, beside + _LEVEL * to_level.clip(-limit, limit), 0)
    depth = np.where(depth > 0, depth, guess) * own
    return view.optics.pixels(window, depth > 0), depth[depth > 0]


def box_around(points: Floats, yaw: float | None = None, color: int = GREY) -> Solid:
    """The smallest upright box around points (3, n), with its longer side along its x.

    Given a `yaw`, the box is turned from that as little as a tight fit allows.
    """
    _, (length, width), angle = cv2.minAreaRect(
        np.ascontiguousarray(points[:2].T, np.float32) * 1e3
    )
    tightest = np.radians(angle) + (np.pi / 2 if width > length else 0)
    if yaw is None:
        return _box_at(points, (tightest + np.pi / 2) % np.pi - np.pi / 2, color)
    box = _box_at(points, yaw, color)
    if box.extents[0] * box.extents[1] < 1.1e-6 * length * width:
        return box
    return _box_at(points, yaw + (tightest - yaw + np.pi / 4) % (np.pi / 2) - np.pi / 4, color)


def _box_at(points: Floats, yaw: float, color: int) -> Solid:
    axes = Solid(THING, color, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), float(yaw))
    local = axes.from_base(points)
    low, high = local.min(axis=1), local.max(axis=1)
    centre = axes.to_base((low + high)[:, None] / 2)[:, 0]
    extents = np.maximum(high - low, 0.002)
    return replace(axes, centre=tuple(centre.tolist()), extents=tuple(extents.tolist()))


def _boxed(body: Body, yaw: float | None = None) -> Solid:
    """The thing whose points `body` holds in the base frame."""
    shares = body.palette[: len(NAMES)].copy()
    shares[GREY] += body.palette[-1]
    box = box_around(body.surface, yaw, int(shares.argmax()))
    local = replace(body, seen=box.from_base(body.seen), surface=box.from_base(body.surface))
    return replace(box, body=local)
