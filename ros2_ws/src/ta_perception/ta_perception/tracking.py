"""Keeps each object's identity, and its fit for as long as the images bear it out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from ta_core.scene import BOWL_FLOOR, CONTACT

from ta_perception.detection import detect
from ta_perception.footprint import Footprint, Found, Tally
from ta_perception.solids import CONVEX, OBSTACLE, Solid
from ta_perception.view import Mask, Optics, View

_VISIBLE = 25
"""The fewest pixels with which an object counts as seen."""
_NO_MATCH = 100.0


@dataclass(eq=False)
class Track:
    id: int
    solid: Solid
    footprint: Footprint
    fitted: Tally
    """How it compared with the frame that it was fitted to."""
    latest: Tally
    provisional: bool
    """Whether the arm was at work then, so that it deserves another look."""

    @property
    def visible(self) -> bool:
        return self.latest.agree >= min(_VISIBLE, max(self.fitted.agree / 2, 6))

    def is_refuted(self, arm_clear: bool) -> bool:
        """With the arm at work, the nudge of closing fingers is let pass."""
        now = self.latest
        slack = 0.015 * now.agree if arm_clear else 0.08 * len(self.footprint.pixels)
        repainted = now.foreign > max(now.agree, _VISIBLE) + 2 * self.fitted.foreign
        return repainted or now.through > 1.5 * self.fitted.through + slack + 6

    @property
    def deserves_refit(self) -> bool:
        more_in_view = self.latest.agree > 1.2 * self.fitted.agree + _VISIBLE
        return self.visible and (self.provisional or more_in_view)


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._lost: dict[int, Solid] = {}
        """Gone from where they were, by id. They may turn up until the whole table is in view."""
        self._ids = count()

    @property
    def solids(self) -> dict[int, Solid]:
        """The last pose of everything that has an id, lost or not."""
        return self._lost | {track.id: track.solid for track in self.tracks}

    def take(self, track_id: int) -> None:
        """Stop looking for an object, because the hand has it."""
        self.tracks = [track for track in self.tracks if track.id != track_id]
        self._lost.pop(track_id, None)

    def lose(self, track_id: int, solid: Solid) -> None:
        """Look for an object that fell from the hand."""
        self._lost[track_id] = solid

    def put(self, track_id: int, solid: Solid, optics: Optics) -> None:
        """Expect an object that the hand let go of, on whatever is under it."""
        below = [t.solid for t in self.tracks if _is_over(solid, t.solid)]
        floor = max((_surface(s) for s in below if _surface(s) < solid.centre[2]), default=0.0)
        solid = replace(solid, centre=(*solid.centre[:2], floor + solid.extents[2] / 2))
        footprint = Footprint.draw(optics, solid)
        self.tracks.append(Track(track_id, solid, footprint, Tally(), Tally(), provisional=True))

    def update(self, view: View, arm_clear: bool) -> None:
        for track in self.tracks:
            track.latest = track.footprint.compare(view)
        refuted = [track for track in self.tracks if track.is_refuted(arm_clear)]
        self._release(refuted)
        if not arm_clear:
            self._follow(view)
            return
        if len(refuted) > sum(track.visible for track in self.tracks):
            # So much has changed that there is no reason to trust what cannot be seen.
            self._release(track for track in self.tracks if not track.visible)
        self._survey(view)
        self._lost.clear()
        self._forget_impossible()

    def _follow(self, view: View) -> None:
        """With the arm in the way, look only for what has gone missing."""
        missing = [solid.color for solid in self._lost.values() if solid.label in CONVEX]
        if missing:
            found = self._detect(view, np.isin(view.color, missing))
            for solid, track_id in _match(found, self._lost).items():
                if _alike(solid, self._lost[track_id]):
                    self._add(track_id, solid, found[solid], view, provisional=True)

    def _survey(self, view: View) -> None:
        self._release(track for track in self.tracks if track.deserves_refit)
        everywhere = np.ones(view.optics.shape, bool)
        found = self._detect(view, everywhere)
        # A stray patch beside an old fit of its colour may mean that the fit is wrong by now.
        strays = [solid for solid in found if solid.label == OBSTACLE]
        doubted = [
            track
            for track in self.tracks
            if track.visible
            and any(s.color == track.solid.color and s.is_near(track.solid) for s in strays)
        ]
        if doubted:
            self._release(doubted)
            found = self._detect(view, everywhere)

        ids = _match(found, self._lost)
        # One that turns up without an owner is more likely a hidden one, moved, than a new one.
        solids = [*found, *(track.solid for track in self.tracks)]
        hidden = {
            track.id: track.solid
            for track in self.tracks
            if not track.visible and not any(_rests_on(s, track.solid) for s in solids)
        }
        ids |= _match([solid for solid in found if solid not in ids], hidden)
        for solid, footprint in found.items():
            track_id = ids[solid] if solid in ids else next(self._ids)
            self._add(track_id, solid, footprint, view, provisional=False)

    def _detect(self, view: View, wanted: Mask) -> Found:
        known = {track.solid: track.footprint for track in self.tracks if track.visible}
        hints = [solid for solid in self._lost.values() if solid.label in CONVEX]
        return detect(view, known, hints, wanted)

    def _add(
        self, track_id: int, solid: Solid, footprint: Footprint, view: View, provisional: bool
    ) -> None:
        self.take(track_id)
        tally = footprint.compare(view)
        self.tracks.append(Track(track_id, solid, footprint, tally, tally, provisional))

    def _release(self, tracks: Iterable[Track]) -> None:
        for track in list(tracks):
            self.tracks.remove(track)
            self._lost[track.id] = track.solid

    def _forget_impossible(self) -> None:
        """Drop hidden objects whose space is taken, or that have nothing left to stand on."""
        for track in sorted(self.tracks, key=lambda track: track.solid.bottom):
            if track.visible:
                continue
            solid, others = track.solid, [t.solid for t in self.tracks if t is not track]
            stands = solid.bottom < CONTACT or any(_rests_on(solid, o) for o in others)
            crowded = solid.label in CONVEX and any(
                solid.intrusion(o) > CONTACT for o in others if o.label in CONVEX
            )
            if crowded or not stands:
                self.tracks.remove(track)


def _match(solids: Iterable[Solid], earlier: dict[int, Solid]) -> dict[Solid, int]:
    """The ids that the solids inherit."""
    new, ids = list(solids), list(earlier)
    costs = np.array([[_cost(s, earlier[i]) for i in ids] for s in new]).reshape(len(new), len(ids))
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {new[row]: ids[column] for row, column in pairs if costs[row, column] < _NO_MATCH}


def _cost(solid: Solid, earlier: Solid) -> float:
    """Concave in distance, so that one twin moving far beats all of them moving a little."""
    distance = float(np.linalg.norm(np.subtract(solid.centre, earlier.centre)))
    if _alike(solid, earlier):
        return distance**0.5
    # A glimpse can give the wrong shape or size, and a tumbled object has no shape at all.
    mistaken = distance < solid.width or OBSTACLE in (solid.label, earlier.label)
    comparable = solid.color == earlier.color and "bowl" not in (solid.label, earlier.label)
    return 1 + distance if mistaken and comparable else _NO_MATCH


def _alike(a: Solid, b: Solid) -> bool:
    return (a.label, a.color) == (b.label, b.color) and abs(a.width - b.width) < 0.006


def _surface(solid: Solid) -> float:
    return solid.bottom + BOWL_FLOOR if solid.label == "bowl" else solid.top


def _is_over(solid: Solid, base: Solid) -> bool:
    return solid.gap(base) < base.width / 2 + solid.width / 4


def _rests_on(solid: Solid, base: Solid) -> bool:
    return _is_over(solid, base) and abs(solid.bottom - _surface(base)) < CONTACT
