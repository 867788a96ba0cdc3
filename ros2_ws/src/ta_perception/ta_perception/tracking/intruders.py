"""What reaches into the work area, or enters it while the arm works. It is only boxed, coarsely."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from ta_core.kinematics import Boxes

from ta_perception.image.optics import Mask
from ta_perception.image.patches import regions
from ta_perception.image.view import View, grow
from ta_perception.solids.identity import match
from ta_perception.solids.solid import Floats, Solid
from ta_perception.things.holes import find_holes
from ta_perception.things.sketching import box_around

_SAMPLE_PITCH = 0.006
_LOWEST = 0.015
_NEAR_ARM = 0.04
"""Cables, and a joint state that is a little late, put the arm this far outside its links."""
_NEAR_OBJECT = 0.012
_EMPTY_BY = 0.015
_MARGIN = 0.05
"""How far outside the work area it counts."""
_SMALLEST, _HAND = 0.0006, 0.0012
"""Square metres, as the camera sees them."""
_AIRBORNE = 0.35
"""The share of a hand under which the camera sees the table, at least."""
_STIRRING, _AT_REST_S = 0.01, 1.5


class Intruders:
    def __init__(self, ids: Iterator[int]) -> None:
        self.boxes: dict[int, Solid] = {}
        self._ids = ids
        self._hands: list[Solid] = []
        self._stirred = (np.full(3, np.inf), 0.0)
        """Where they were when they last moved, and when that was."""

    def hands(self, view: View, before: View, known: Sequence[Solid]) -> Mask | None:
        """The pixels of what moves in the air over the table, if anything does.

        Its shape is not worth finding. What comes to rest there is a thing like any other.
        """
        if view.optics is before.optics:
            risen = np.count_nonzero(view.raised > before.raised) * view.optics.pitch**2
            if risen < _HAND:
                return None
        samples = _Samples(view)
        under = [samples.points * [[1], [1], [share]] for share in (0.2, 0.5)]
        airborne = view.sees_through(under[0]) & view.sees_through(under[1])
        hands = []
        if samples.areas[airborne].sum() > _HAND:
            lumps = samples.lumps(samples.clear_of(known, np.ones_like(airborne)))
            hands = [own for own in lumps if airborne[own].mean() > _AIRBORNE]
            hands = [own for own in hands if samples.areas[own & airborne].sum() > _HAND]
        if not hands:
            return None
        every, now = np.any(hands, axis=0), view.frame.stamp
        middle, (anchor, since) = samples.points[:, every].mean(axis=1), self._stirred
        if np.linalg.norm(middle - anchor) > _STIRRING or now < since:
            self._stirred = middle, now
        elif now - since > _AT_REST_S:
            return None
        self._hands = [samples.box(own) for own in hands]
        return grow(view.optics.mask(samples.pixels[every]), samples.step + 2)

    def update(
        self,
        view: View,
        before: View,
        links: Boxes,
        known: Sequence[Solid],
        astray: Sequence[Solid],
    ) -> None:
        """Box the hands, and whatever fills space that was empty `before`, with the arm clear.

        `astray` objects were on the table all along, and may be anywhere.
        """
        samples = _Samples(view)
        points = samples.points
        new = view.optics.workspace.inset(points[:2].T.astype(float)) > -_MARGIN
        new &= before.sees_through(points, _EMPTY_BY) | (before.optics.project(points)[0] < 0)
        new = samples.clear_of(known, new)
        new[new] = _distance(links, points[:, new]) > _NEAR_ARM
        found = [box for box in map(samples.box, samples.lumps(new)) if not _is_among(box, astray)]
        if view.optics is before.optics:
            found += find_holes(view, before.smooth > 0)
        found, self._hands = found + self._hands, []
        ids = match(found, self.boxes)
        self.boxes = {ids[box] if box in ids else next(self._ids): box for box in found}


class _Samples:
    """A sparse grid of the pixels that are well above the table. Masks are over those."""

    def __init__(self, view: View) -> None:
        self._view, optics = view, view.optics
        self.step = step = max(round(_SAMPLE_PITCH / optics.pitch), 1)
        rows, columns = np.nonzero(view.raised[::step, ::step])
        packed = rows * optics.shape[1] + columns
        points = view.points(step * packed, smooth=True)
        high = points[2] > _LOWEST * optics.slack
        self._packed = packed[high]
        """Pushed together into a corner of the image, so that neighbours touch."""
        self.pixels, self.points = step * self._packed, points[:, high]
        self.areas = (step * view.smooth.take(self.pixels) / optics.intrinsics[0, 0]) ** 2

    def clear_of(self, solids: Sequence[Solid], among: Mask) -> Mask:
        among = among.copy()
        for solid in solids:
            if among.any():
                among[among] = solid.distance(self.points[:, among]) > _NEAR_OBJECT
        return among

    def lumps(self, among: Mask) -> list[Mask]:
        if self.areas[among].sum() < _SMALLEST:
            return []
        parts = regions(self._view, self._view.optics.mask(self._packed[among]), 4)
        lumps = [np.isin(self._packed, part) for part in parts]
        return [own for own in lumps if self.areas[own].sum() > _SMALLEST]

    def box(self, own: Mask) -> Solid:
        """Down to the table."""
        color = int(np.bincount(self._view.color.take(self.pixels[own])).argmax())
        box = box_around(self.points[:, own], color=color)
        length, width, _ = np.add(box.extents, _SAMPLE_PITCH).tolist()
        return replace(box, centre=(*box.centre[:2], box.top / 2), extents=(length, width, box.top))


def _distance(boxes: Boxes, points: Floats) -> Floats:
    local = boxes.rotations.transpose(0, 2, 1) @ (points - boxes.centres[..., None])
    return np.asarray((np.abs(local) - boxes.half_sizes[..., None]).max(axis=1).min(axis=0))


def _is_among(box: Solid, astray: Sequence[Solid]) -> bool:
    """Whether some of them could make it up."""
    sizes = [np.linalg.norm(solid.extents) for solid in astray if solid.color == box.color]
    return bool(box.width < 1.2 * sum(sizes))
