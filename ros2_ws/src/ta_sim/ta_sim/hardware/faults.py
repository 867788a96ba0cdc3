"""What `sim/fault` can do, and which faults are in force."""

import math

KINDS = {
    "silent_camera": "no images",
    "frozen_camera": "the same picture again and again, with new stamps",
    "corrupt_images": "images that are cut short, mislabelled, blank or noise",
    "silent_joints": "no joint states",
    "frozen_joints": "the same positions again and again, with new stamps",
    "nan_joints": "one joint's position is NaN",
    "clock_jump": "the drivers' clocks jump back, and then forward again",
    "protective_stop": "the arm halts, its speed scaling is zero and its controller inactive",
    "controller_restart": "the controller drops its trajectory, and is inactive",
    "pause": "the speed scaling is zero, and the trajectory goes on afterwards",
    "slowdown": "the speed scaling is 40%",
    "blocked": "the arm stays where it is, and its controller does not notice",
    "slip": "the fingers lose their friction",
    "take_away": "the object `name` is taken off the table, for good",
    "intruder": "a forearm reaches over the object `name`",
    "hand_guiding": "somebody shows the marker and tours the arm, as `./ta calibrate` asks",
    "none": "ends every fault",
}

_USUAL, _LONGEST = 1.0, 3600.0


class Faults:
    def __init__(self) -> None:
        self.now = 0.0
        """Its owner keeps this up to date."""
        self._until: dict[str, float] = {}

    def __contains__(self, kind: str) -> bool:
        return self.now < self._until.get(kind, -math.inf)

    def begin(self, kind: str, seconds: float) -> None:
        self._until[kind] = self.now + (seconds or _USUAL)
        if kind == "none":
            self._until.clear()


def check_request(kind: str, seconds: float) -> None:
    """Raises ValueError."""
    if kind not in KINDS:
        raise ValueError(f"kind: {kind!r:.40} is not one of {', '.join(KINDS)}")
    if not 0 <= seconds <= _LONGEST:
        raise ValueError(f"seconds: must be from 0 to {_LONGEST:g}")
