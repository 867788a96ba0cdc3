"""The arguments that `sim.launch.py` and `./ta up` share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Argument:
    default: str
    description: str
    choices: tuple[str, ...] | None = None


ARGUMENTS = {
    "robot": Argument("panda", "The name or path of a robot profile."),
    "scene": Argument("", "The name or path of a scene. Left out: `default`, or the seed's."),
    "seed": Argument("", "Seeds the camera's noise, and draws the scene if none is named."),
    "viewpoint": Argument("viewer", "Whose left and right are meant.", ("viewer", "robot")),
    "planner": Argument("search", "What orders the subgoals.", ("search", "palme")),
    "policy": Argument("geometric", "What chooses the skill for a subgoal.", ("geometric",)),
    "preset": Argument("default", "A named set of models.", ("default",)),
    "planner_weights": Argument("", "A folder of weights to use instead of the shipped ones."),
    "palme_weights": Argument("", "A folder from `./ta train palme`, for `palme` and `ask`."),
    "namespace": Argument("", "The ROS namespace of all nodes, topics, actions and services."),
    "real_time": Argument("true", "`false` runs the simulator unthrottled.", ("true", "false")),
    "video": Argument("", "An MP4 file in which to record the arm's motion."),
    "discovery": Argument(
        "localhost",
        "`subnet` lets other machines find the nodes, and so move the arm.",
        ("localhost", "subnet"),
    ),
}


def with_defaults(given: Mapping[str, str]) -> dict[str, str]:
    """A value for every argument. Raises ValueError, listing the valid choices."""
    for name, value in given.items():
        choices = ARGUMENTS[name].choices
        if choices and value not in choices:
            raise ValueError(f"{name}: {value!r} is not one of {', '.join(choices)}")
    return {name: given.get(name, argument.default) for name, argument in ARGUMENTS.items()}


def discovery_environment(discovery: str) -> dict[str, str]:
    """An inherited value says nothing about the user's wish: sourcing ROS 2 sets it to SUBNET."""
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": discovery.upper()}


def absolute_namespace(namespace: str) -> str:
    """Raises ValueError if ROS would not take it."""
    name = namespace.strip("/")
    if name and not all(re.fullmatch(r"[A-Za-z_]\w*", part, re.ASCII) for part in name.split("/")):
        raise ValueError(
            f"namespace: {namespace!r} may hold only letters, digits and underscores, "
            "and no part of it may start with a digit"
        )
    return f"/{name}"
