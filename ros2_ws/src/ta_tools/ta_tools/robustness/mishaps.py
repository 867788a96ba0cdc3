"""Every fault that the benchmark injects, and what must come of it."""

import signal
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ta_core.scene import SceneObject
from ta_ros.action_client import SentGoal

from ta_tools.robustness.rig import Rig

_FOR_GOOD = 600.0
_FLOOD, _BURST = 50, 10


@dataclass
class Errand:
    """A goal under way: to stack `item` on `base`."""

    item: SceneObject
    base: SceneObject
    goal: SentGoal
    rivals: list[SentGoal] = field(default_factory=list)
    """Goals that were sent while it ran. Each must get an answer too."""


@dataclass(frozen=True)
class Mishap:
    begin: Callable[[Rig, Errand], bool]
    """Returns whether it took effect."""
    end: Callable[[Rig], object] = lambda _: None
    seconds: tuple[float, float] | None = None
    """The range of its length as a glitch, which the task may survive. None if it is never one."""
    cause: str = ""
    """If it lasts, the goal must fail with a message that matches this. Empty if it never lasts."""
    brakes: bool = False
    """Whether the time until the arm rests counts."""
    loses_goal: bool = False
    """No result can come, since the goal's server has died."""
    weight: int = 1


def _name(item: SceneObject) -> str:
    return f"o{item.id}"


def _inject(kind: str, rig: Rig, _: Errand, name: str = "") -> bool:
    return bool(rig.call("sim/fault", kind=kind, seconds=_FOR_GOOD, name=name).success)


def _mend(rig: Rig) -> None:
    rig.call("sim/fault", kind="none")


def _in_driver(kind: str, seconds: tuple[float, float], cause: str = "") -> Mishap:
    return Mishap(partial(_inject, kind), _mend, seconds, cause)


def _slip(rig: Rig, errand: Errand) -> bool:
    greased = rig.carrying and _inject("slip", rig, errand)
    return greased and rig.wait(0.6, lambda: not rig.carrying)


def _take_away(rig: Rig, errand: Errand) -> bool:
    """Whichever of the two the arm is making for."""
    item = errand.base if rig.carrying else errand.item
    return _inject("take_away", rig, errand, _name(item))


def _intrude(rig: Rig, errand: Errand) -> bool:
    items = (errand.base,) if rig.carrying else (errand.item, errand.base)
    return any(_inject("intruder", rig, errand, _name(item)) for item in items)


def _shove(rig: Rig, errand: Errand) -> bool:
    before = rig.truth[errand.base.id]
    shoved = rig.call("sim/disturb", name=_name(before)).success
    return shoved and rig.wait(0.8, lambda: rig.truth[before.id].gap(before) > before.width / 2)


def _stop(rig: Rig, _: Errand) -> bool:
    rig.stop()
    return True


def _cancel(_: Rig, errand: Errand) -> bool:
    errand.goal.cancel()
    return True


def _flood(rig: Rig, errand: Errand) -> bool:
    for count in range(_FLOOD):
        task = (f"move the {errand.base.color} cube to the left side", "", "x" * 5000)[count % 3]
        errand.rivals.append(rig.client.send(task))
        if len(errand.rivals) % _BURST == 0:
            rig.wait(0.05)  # Or this client's own queue of answers would overflow.
    for rival in errand.rivals:
        rival.cancel()
    return True


def _signal(package: str, number: signal.Signals, rig: Rig, _: Errand | None = None) -> bool:
    rig.signal(package, number)
    return True


def _of_node(package: str, cause: str = "", brakes: bool = False) -> dict[str, Mishap]:
    name = package.removeprefix("ta_").removeprefix("language_")
    kill, freeze, thaw = (
        partial(_signal, package, number)
        for number in (signal.SIGKILL, signal.SIGSTOP, signal.SIGCONT)
    )
    restart = partial(Rig.restart, package=package)
    # The planner is the goal's server: while it is frozen, no result can say so.
    serves = name == "planner"
    return {
        f"kill_{name}": Mishap(kill, restart, None if cause else (1, 1), cause, brakes, serves),
        f"freeze_{name}": Mishap(freeze, thaw, (0.2, 2.5 if serves else 1.2), cause, brakes),
    }


_CAMERA, _JOINTS = "camera|image|scene|see the table", "joint"
_CONTROLLER = "controller|protective stop|not running"

MISHAPS = {
    "stop": Mishap(_stop, cause="stop", brakes=True, weight=3),
    "cancel": Mishap(_cancel, cause="cancel", brakes=True, weight=3),
    "flood": Mishap(_flood, seconds=(0, 0)),
    **_of_node("ta_low_level", "low level", brakes=True),
    **_of_node("ta_language_planner", brakes=True),
    **_of_node("ta_perception", f"perception|{_CAMERA}"),
    **_of_node("ta_world_model"),
    **_of_node("ta_viz"),
    "silent_camera": _in_driver("silent_camera", (0.4, 1), _CAMERA),
    "frozen_camera": _in_driver("frozen_camera", (0.4, 1), _CAMERA),
    "corrupt_images": _in_driver("corrupt_images", (0.4, 2)),
    "silent_joints": _in_driver("silent_joints", (0.1, 0.6), _JOINTS),
    "frozen_joints": _in_driver("frozen_joints", (0.1, 0.6), f"{_JOINTS}|{_CONTROLLER}"),
    "nan_joints": _in_driver("nan_joints", (0.1, 0.6), _JOINTS),
    "clock_jump": _in_driver("clock_jump", (0.3, 2)),
    "protective_stop": _in_driver("protective_stop", (0.3, 1), _CONTROLLER),
    "controller_restart": _in_driver("controller_restart", (0.05, 0.5), _CONTROLLER),
    "blocked": _in_driver("blocked", (0.5, 1), f"{_JOINTS}|{_CONTROLLER}"),
    "pause": _in_driver("pause", (0.3, 2)),
    "slowdown": _in_driver("slowdown", (0.5, 2)),
    "slip": Mishap(_slip, seconds=(0, 0)),
    "shove": Mishap(_shove, seconds=(0, 0)),
    "take_away": Mishap(_take_away, seconds=(0, 0)),
    "intruder": Mishap(_intrude, _mend, (2, 3)),
}
NEED_SCALING = ("pause", "slowdown")
