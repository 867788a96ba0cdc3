"""Frames that decode well, and yet are no picture of the present."""

import numpy as np
from numpy.typing import NDArray
from ta_core.signals import Frame

_STEP = 12
_GRAINY = 0.3
"""The share of pixels that a sensor's noise changes, at least, from one frame to the next."""
_STATIC = 45
"""Grey levels between neighbouring pixels, on average. Random bytes differ by 85."""


class Vetting:
    """A picture that had grain and now repeats has frozen. A camera without noise may repeat."""

    def __init__(self) -> None:
        self.fault = ""
        """About the last frame."""
        self._samples: dict[str, NDArray] = {}
        self._grainy: set[str] = set()

    def passes(self, frame: Frame) -> bool:
        self.fault = ""
        rows = frame.color[::_STEP, :, 1].astype(np.int16)
        if np.abs(np.diff(rows)).mean() > _STATIC:
            self.fault = "the colour image is noise"
            return False
        for kind, image in (("colour", frame.color[..., 1]), ("depth", frame.depth)):
            sample, last = image[::_STEP, ::_STEP].copy(), self._samples.get(kind)
            self._samples[kind] = sample
            if last is None or last.shape != sample.shape:
                continue
            changed = np.mean(sample != last)
            if changed > _GRAINY:
                self._grainy.add(kind)
            elif changed:
                self._grainy.discard(kind)
            elif kind in self._grainy and sample.any():
                self.fault = f"the {kind} image has frozen"
        return not self.fault
