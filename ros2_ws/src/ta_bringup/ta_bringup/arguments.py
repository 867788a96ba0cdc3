"""The arguments that the launch files and `./ta up` share."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ta_core.plugins import FORM, is_plugin


@dataclass(frozen=True)
class Argument:
    default: str
    description: str
    choices: tuple[str, ...] | None = None
    pluggable: bool = False
    """Whether a user's own class may stand in place of a choice."""

    @property
    def only(self) -> tuple[str, ...] | None:
        """The values that it can take, if they can be listed."""
        return None if self.pluggable else self.choices

    @property
    def help(self) -> str:
        return f"{self.description} {self.offer}." if self.pluggable else self.description

    @property
    def offer(self) -> str:
        return ", ".join(self.choices or ()) + (f", or {FORM}" if self.pluggable else "")


def _weights(part: str) -> Argument:
    return Argument("", f"A folder from `./ta train {part}`, in place of the shipped weights.")


AUTO = "auto"
PRESETS = {
    "default": {"planner": "search", "policy": "hir", "encoder": "state"},
    "learned": {"planner": "palme", "policy": "hir", "encoder": "masked"},
}
_SWITCH = ("true", "false")
_ENCODERS = ("state", "vit", "token_learner", "masked", "osrt")
ARGUMENTS = {
    "robot": Argument("panda", "The name or path of a robot profile."),
    "scene": Argument("", "The name or path of a scene. Left out: `default`, or the seed's."),
    "seed": Argument("", "Seeds the camera's noise, and draws the scene if none is named."),
    "viewpoint": Argument("viewer", "Whose left and right are meant.", ("viewer", "robot")),
    "preset": Argument("default", "Chooses each part that is left at `auto`.", tuple(PRESETS)),
    "planner": Argument(AUTO, "What orders the subgoals.", (AUTO, "search", "palme", "dqn"), True),
    "policy": Argument(
        AUTO, "What chooses the skill for a subgoal.", (AUTO, "geometric", "hir"), True
    ),
    "encoder": Argument(AUTO, "What `palme` and `ask` see through.", (AUTO, *_ENCODERS), True),
    "detector": Argument(
        "segments", "What finds objects that are no plain shape.", ("segments",), True
    ),
    "world_model": Argument("true", "`false` leaves the world model out.", _SWITCH),
    "planner_weights": _weights("planner"),
    "palme_weights": _weights("palme"),
    "dqn_weights": _weights("dqn"),
    "policy_weights": _weights("hir"),
    "world_model_weights": _weights("world-model"),
    "own_weights": Argument("", "A folder that is handed to your own detector, planner or policy."),
    "namespace": Argument("", "The ROS namespace of all nodes, topics, actions and services."),
    "real_time": Argument("true", "`false` runs the simulator unthrottled.", _SWITCH),
    "video": Argument("", "An MP4 file in which to record the arm's motion."),
    "camera_pose": Argument(
        "",
        "Where a real camera's pose comes from, if not the profile's `camera.pose_from`: "
        "`calibration`, `tf`, `profile`, or a calibration file.",
    ),
    "confirm": Argument("false", "`true` waits for a yes before each subgoal.", _SWITCH),
    "web": Argument("false", "`true` serves the browser view on 127.0.0.1.", _SWITCH),
    "web_port": Argument("8080", "Its port, or the first free one above."),
    "nodes": Argument(
        "all", "Which nodes run on this machine, if not all.", ("all", "robot", "planner")
    ),
    "peers": Argument("", "Addresses of machines, between commas, that may reach the nodes."),
    "discovery": Argument(
        "localhost",
        "`subnet` lets other machines find the nodes, and so move the arm.",
        ("localhost", "subnet"),
    ),
}
SIMULATOR_ARGUMENTS = ("scene", "seed", "real_time", "video")
"""Those that mean nothing to a real robot."""


def with_defaults(given: Mapping[str, str]) -> dict[str, str]:
    """A value for every argument. Raises ValueError, listing the valid choices."""
    for name, value in given.items():
        argument = ARGUMENTS[name]
        if (
            argument.choices
            and value not in argument.choices
            and not (argument.pluggable and is_plugin(value))
        ):
            raise ValueError(f"{name}: {value!r} is not one of {argument.offer}")
    values = {name: given.get(name, argument.default) for name, argument in ARGUMENTS.items()}
    return values | {k: v for k, v in PRESETS[values["preset"]].items() if values[k] == AUTO}


def discovery_environment(discovery: str, peers: str = "") -> dict[str, str]:
    """An inherited value says nothing about the user's wish: sourcing ROS 2 sets it to SUBNET.

    Raises ValueError for a peer that is no address.
    """
    try:
        addresses = [str(ipaddress.IPv4Address(p.strip())) for p in peers.split(",") if p.strip()]
    except ValueError:
        raise ValueError(f"peers: {peers!r} is not a list of addresses, such as 10.0.0.2") from None
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": discovery.upper(),
        "ROS_STATIC_PEERS": ";".join(addresses),
    }


def graphics_environment() -> dict[str, str]:
    """Only `ta_sim.rendering` opens OpenGL, and needs no window.

    Left to itself, `import mujoco` loads glfw, through a process that outlives an early Ctrl-C.
    """
    return {"MUJOCO_GL": os.environ.get("MUJOCO_GL") or "disable"}


def absolute_namespace(namespace: str) -> str:
    """Raises ValueError if ROS would not take it."""
    name = namespace.strip("/")
    if name and not all(re.fullmatch(r"[A-Za-z_]\w*", part, re.ASCII) for part in name.split("/")):
        raise ValueError(
            f"namespace: {namespace!r} may hold only letters, digits and underscores, "
            "and no part of it may start with a digit"
        )
    return f"/{name}"
