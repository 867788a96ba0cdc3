"""What a user's own detector has to do, and the shipped way to the same end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from ta_core.errors import ErrorCode, TaskError
from ta_core.signals import Frame

from ta_perception.image.optics import Mask, Pixels
from ta_perception.image.view import View
from ta_perception.segmentation.segments import segment


@dataclass(frozen=True)
class Detection:
    mask: NDArray[np.bool_]
    """(height, width), like the frame. Where two overlap, the smaller one counts."""
    label: str = ""
    """Becomes the object's label. Left out, a plain shape gets its own, and the rest `object`."""


class Detector(Protocol):
    def detect(self, frame: Frame) -> Sequence[Detection]:
        """One mask for each thing. It is asked only about frames in which something changed."""
        ...


@dataclass(frozen=True)
class Split:
    """A view cut into things."""

    owners: NDArray[np.int32]
    """An image with 0 for nothing, and 1, 2, ... for the things."""
    labels: tuple[str, ...] = ()

    def owner(self, pixels: Pixels) -> int:
        """The commonest."""
        return int(np.bincount(self.owners.take(pixels), minlength=1).argmax())

    def label(self, owner: int) -> str:
        return self.labels[owner - 1] if 0 < owner <= len(self.labels) else ""


def split(view: View, wanted: Mask, detector: Detector | None) -> Split:
    """The things among the `wanted` pixels. Raises TaskError if a user's detector fails."""
    optics = view.optics
    if detector is None:
        return Split(segment(view.rgb, view.depth, optics.intrinsics, optics.pose, ~wanted))
    detections = sorted(_ask(detector, view.frame), key=lambda found: -np.count_nonzero(found.mask))
    owners = np.zeros(optics.shape, np.int32)
    for owner, detection in enumerate(detections, 1):
        owners[wanted & detection.mask[:: view.step, :: view.step]] = owner
    return Split(owners, tuple(detection.label for detection in detections))


def _ask(detector: Detector, frame: Frame) -> list[Detection]:
    try:
        found = [Detection(np.asarray(d.mask, bool), str(d.label)) for d in detector.detect(frame)]
        for shape in {detection.mask.shape for detection in found} - {frame.depth.shape}:
            raise ValueError(f"a mask is {shape}, but the frame is {frame.depth.shape}")
    except Exception as error:  # It is a user's code, and must not take the node down.
        cause = f"{type(error).__name__}: {error}"
        message = f"The detector {type(detector).__name__} failed with {cause}"
        raise TaskError(ErrorCode.STALE_SENSOR, message) from error
    return found
