"""The best picture of each object so far. Encoding one is dear, so it is seldom replaced."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from ta_perception.image.view import View
from ta_perception.naming.glimpse import Glimpse
from ta_perception.solids.identity import alike
from ta_perception.solids.solid import Solid
from ta_perception.tracking.tracker import Track

_BETTER = 1.3
"""How much more of an object a picture must show to replace the last."""


@dataclass(frozen=True)
class _Picture:
    glimpse: Glimpse
    solid: Solid
    area: float
    """How much of the object it shows, in square metres."""


class BestPictures:
    def __init__(self) -> None:
        self._pictures: dict[int, _Picture] = {}

    @property
    def glimpses(self) -> dict[int, Glimpse]:
        return {track_id: picture.glimpse for track_id, picture in self._pictures.items()}

    def update(self, view: View, tracks: Iterable[Track], alive: Collection[int | None]) -> None:
        """Take pictures from a view with the arm clear, and drop those of ids that are gone."""
        self._pictures = {i: picture for i, picture in self._pictures.items() if i in alive}
        for track in (track for track in tracks if track.visible):
            old, optics = self._pictures.get(track.id), view.optics
            distance = np.linalg.norm(optics.origin[:, 0] - track.solid.centre)
            area = track.latest.agree * float(distance / optics.intrinsics[0, 0]) ** 2
            same = old and (old.solid is track.solid or alike(old.solid, track.solid))
            if old and same and area < _BETTER * old.area:
                continue
            mask = optics.mask(track.footprint.explained(view))
            if (step := view.step) > 1:
                rows, columns = view.frame.depth.shape
                mask = mask.repeat(step, axis=1).repeat(step, axis=0)[:rows, :columns]
            self._pictures[track.id] = _Picture(
                Glimpse.cut(view.frame.color, mask), track.solid, area
            )
