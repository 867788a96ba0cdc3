"""Keeps each object's identity, and its fit for as long as the images bear it out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from ta_core.scene import CONTACT

from ta_perception.detector import Detector
from ta_perception.image.footprint import Footprint, Found, Tally
from ta_perception.image.optics import Mask, Optics
from ta_perception.image.view import View
from ta_perception.solids.identity import alike, match
from ta_perception.solids.solid import CONVEX, THING, Solid
from ta_perception.solids.support import floor_under, rests_on
from ta_perception.things.holes import Hole
from ta_perception.things.sketching import finish
from ta_perception.tracking.new_objects import detect

_VISIBLE = 25
"""The fewest pixels with which an object counts as seen."""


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
        slack = min(0.015 * now.agree, now.agree**0.5)
        slack = slack if arm_clear else 0.08 * len(self.footprint.pixels)
        if isinstance(self.footprint, Hole):
            return now.through > now.agree / 3
        repainted = now.foreign > max(now.agree, _VISIBLE) + 2 * self.fitted.foreign
        return repainted or now.through > 1.5 * self.fitted.through + slack + 6

    @property
    def deserves_refit(self) -> bool:
        more_in_view = self.latest.agree > 1.2 * self.fitted.agree + _VISIBLE
        return self.visible and (self.provisional or more_in_view)


class Tracker:
    def __init__(self, detector: Detector | None) -> None:
        self.tracks: list[Track] = []
        self.ids = count()
        self._detector = detector
        self._has_looked = False
        """Even with the arm in the way, a first look beats reporting an empty table."""
        self._lost: dict[int, Solid] = {}
        """Gone from where they were, by id. They may turn up until the whole table is in view."""

    @property
    def solids(self) -> dict[int, Solid]:
        """The last pose of everything that has an id, lost or not."""
        return self._lost | {track.id: track.solid for track in self.tracks}

    def take(self, track_id: int) -> None:
        """Stop looking for an object, because the hand has it."""
        self.tracks = [track for track in self.tracks if track.id != track_id]
        self._lost.pop(track_id, None)

    def lose(self, track_id: int, solid: Solid) -> None:
        """Look for an object that has no place, such as one that fell from the hand."""
        self._lost[track_id] = solid

    def put(self, track_id: int, solid: Solid, optics: Optics) -> None:
        """Expect an object that the hand let go of, on whatever is under it."""
        ceiling = solid.bottom + 1.5 * CONTACT if solid.body else solid.centre[2]
        floor = floor_under(solid, (track.solid for track in self.tracks), ceiling)
        solid = replace(solid, centre=(*solid.centre[:2], floor + solid.extents[2] / 2))
        self._expect(track_id, solid, optics)

    def redraw(self, optics: Optics) -> None:
        """Expect every object where it was, in the images of a camera that has moved."""
        for track in self.tracks:
            self.take(track.id)
            if isinstance(track.footprint, Hole):
                self.lose(track.id, track.solid)
            else:
                self._expect(track.id, track.solid, optics)

    def look_away(self) -> None:
        for track in self.tracks:
            track.latest = Tally()

    def update(self, view: View, arm_clear: bool) -> None:
        for track in self.tracks:
            track.latest = track.footprint.compare(view)
        refuted = [track for track in self.tracks if track.is_refuted(arm_clear)]
        self._release(refuted)
        if self._has_looked and not arm_clear:
            self._follow(view)
            return
        self._has_looked = True
        if len(refuted) > sum(track.visible for track in self.tracks):
            # So much has changed that there is no reason to trust what cannot be seen.
            self._release(track for track in self.tracks if not track.visible)
        self._survey(view, provisional=not arm_clear)
        self._lost.clear()
        self._forget_impossible()

    def _follow(self, view: View) -> None:
        """With the arm in the way, look only for what has gone missing."""
        missing = {i: s for i, s in self._lost.items() if s.body or s.label in CONVEX}
        if not missing:
            return
        wanted = np.isin(view.color, [solid.color for solid in missing.values()])
        found = self._find(view, wanted | any(solid.body for solid in missing.values()))
        ids = match(found, missing)
        for solid, track_id in ids.items():
            earlier = missing[track_id]
            if alike(solid, earlier) or (solid.body and earlier.body):
                self._add(view, track_id, solid, found[solid], provisional=True)

    def _survey(self, view: View, provisional: bool) -> None:
        self._release(track for track in self.tracks if track.deserves_refit)
        everywhere = np.ones(view.optics.shape, bool)
        found = self._find(view, everywhere)
        ids = match(found, self._lost)
        strays = [solid for solid in found if solid.body and solid not in ids]
        if doubted := [t for t in self.tracks if t.visible and _may_own(t.solid, strays)]:
            self._release(doubted)
            found = self._find(view, everywhere)
            ids = match(found, self._lost)

        # One that turns up without an owner is more likely a hidden one, moved, than a new one.
        solids = [*found, *(track.solid for track in self.tracks)]
        hidden = {
            track.id: track.solid
            for track in self.tracks
            if not track.visible and not any(rests_on(s, track.solid) for s in solids)
        }
        ids |= match([solid for solid in found if solid not in ids], hidden)
        ids |= {solid: next(self.ids) for solid in found if solid not in ids}
        # A thing stands on what is under it, so that comes first.
        for solid in sorted(found, key=lambda solid: solid.bottom if solid.body else -1):
            self._add(view, ids[solid], solid, found[solid], provisional)

    def _find(self, view: View, wanted: Mask) -> Found:
        known = {track.solid: track.footprint for track in self.tracks if track.visible}
        return detect(view, known, list(self._lost.values()), wanted, self._detector)

    def _add(
        self, view: View, track_id: int, solid: Solid, footprint: Footprint, provisional: bool
    ) -> None:
        earlier = self.solids.get(track_id)
        self.take(track_id)
        if solid.body:
            solid = finish(
                view, solid, earlier, [track.solid for track in self.tracks], provisional
            )
        tally = footprint.compare(view)
        self.tracks.append(Track(track_id, solid, footprint, tally, tally, provisional))

    def _expect(self, track_id: int, solid: Solid, optics: Optics) -> None:
        footprint = Footprint.draw(optics, solid)
        self.tracks.append(Track(track_id, solid, footprint, Tally(), Tally(), provisional=True))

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
            stands = solid.bottom < CONTACT or any(rests_on(solid, o) for o in others)
            crowded = solid.label in CONVEX and any(
                solid.intrusion(o) > CONTACT for o in others if o.label in CONVEX
            )
            if crowded or not stands:
                self.tracks.remove(track)


def _may_own(solid: Solid, strays: Iterable[Solid]) -> bool:
    """A stray patch beside an old fit may be more of it, or mean that the fit is wrong by now."""
    if solid.label == THING:
        return any(solid.distance(stray.skin()).min() < 2 * CONTACT for stray in strays)
    return any(stray.color == solid.color and stray.is_near(solid) for stray in strays)
