"""The table of nodes, which both the launch files and `./ta up` start."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from ta_core.calibration import NotCalibrated, calibrated
from ta_core.plugins import is_plugin
from ta_core.profile import Profile, load_profile
from ta_core.profile.camera import PoseSource
from ta_sim.scenes import scene_for

from ta_bringup.arguments import (
    absolute_namespace,
    discovery_environment,
    graphics_environment,
    with_defaults,
)
from ta_bringup.data import robot_path, scene_path

WITH_LAUNCHER = ("setpriv", "--pdeathsig", "TERM")
"""Goes before a command, which then ends with its launcher, however that ends."""
REMAPPINGS = (("/clock", "clock"), ("/tf", "tf"), ("/tf_static", "tf_static"))
"""Brings these into the namespace too, so that two stacks can run side by side."""
DISPENSABLE = ("ta_world_model", "ta_viz", "ta_viz.web")
"""If one of these ends, the others run on."""
LAST_WORDS = 4.0
"""Seconds for which the others outlive a needed node on hardware, so that a result can name it."""
NICEST = 15
"""The niceness of whatever the arm does not depend on."""

_PLANNER_NODES = ("ta_language_planner", "ta_world_model")
_NICENESS = {"ta_low_level": 0, "ta_perception": 5, "ta_language_planner": 5}
"""The low level must not wait for a core. Next come the two nodes that watch over its moves."""
_SEEDS, _PORTS = 2**32, 2**16
# With a pool of threads in each of the processes, they would only wait for one another.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


Parameters = dict[str, str | int | bool]


@dataclass(frozen=True)
class Stack:
    profile: Profile
    namespace: str
    """Absolute: "/" or "/left"."""
    environment: dict[str, str]
    nodes: dict[str, Parameters]
    """Parameters by Python package. Each has a module `node`."""
    hardware: bool

    def prefix(self, package: str) -> tuple[str, ...]:
        """Goes before a node's command. An early Ctrl-C waits until the node has its handler."""
        is_the_robot = self.hardware and package == "ta_sim"
        niceness = 0 if is_the_robot else _NICENESS.get(package, NICEST)
        # Not in `environment`, which reaches the user's own nodes in an enclosing launch file.
        graphics = map("=".join, graphics_environment().items())
        return (*WITH_LAUNCHER, "nice", f"-n{niceness}", "env", "--block-signal=INT", *graphics)


def simulated_stack(given: Mapping[str, str]) -> Stack:
    """Raises ValueError or OSError for a bad argument or file, before any node has started."""
    arguments = with_defaults(given)
    profile = _profile(arguments)
    nodes = {"ta_sim": _simulator(arguments, profile), **_own_nodes(arguments)}
    return _stack(arguments, profile, nodes, hardware=False)


def real_stack(given: Mapping[str, str]) -> Stack:
    """The same without the simulator, on the wall clock."""
    arguments = with_defaults(given)
    nodes, source = _own_nodes(arguments), arguments["camera_pose"]
    source = source if source in get_args(PoseSource) else _absolute(source)
    for package in ("ta_perception", "ta_low_level", "ta_language_planner"):
        nodes[package]["camera_pose"] = source
    stack = _stack(arguments, _profile(arguments), nodes, hardware=True)
    # A faulty calibration is refused here. Without any, `./ta calibrate` needs the nodes to run.
    with suppress(NotCalibrated):
        return replace(stack, profile=calibrated(stack.profile, source))
    return stack


def hardware_sim_stack(given: Mapping[str, str]) -> Stack:
    """The simulator alone, in the place of a real robot and its drivers."""
    arguments = with_defaults(given)
    profile = _profile(arguments)
    return _stack(arguments, profile, {"ta_sim": _simulator(arguments, profile)}, hardware=True)


STACKS = {"sim": simulated_stack, "real": real_stack, "hardware-sim": hardware_sim_stack}


def _profile(arguments: Mapping[str, str]) -> Profile:
    return load_profile(robot_path(arguments["robot"]), arguments["viewpoint"])


def _stack(
    arguments: Mapping[str, str], profile: Profile, nodes: dict[str, Parameters], hardware: bool
) -> Stack:
    robot, viewpoint = robot_path(arguments["robot"]), arguments["viewpoint"]
    side = arguments["nodes"]
    common: Parameters = {"robot": str(robot), "viewpoint": viewpoint, "hardware": hardware}
    here = [p for p in nodes if side in ("all", "planner" if p in _PLANNER_NODES else "robot")]
    environment = discovery_environment(arguments["discovery"], arguments["peers"])
    if is_plugin(arguments["policy"]):
        environment["TA_OWN_POLICY"] = "1"  # The low level then reads the camera.
    return Stack(
        profile=profile,
        namespace=absolute_namespace(arguments["namespace"]),
        environment=environment | _ONE_THREAD,
        nodes={package: common | nodes[package] for package in here},
        hardware=hardware,
    )


def _simulator(arguments: Mapping[str, str], profile: Profile) -> Parameters:
    return {
        "scene": _scene(arguments["scene"] or ("" if arguments["seed"] else "default"), profile),
        "seed": _whole_number("seed", arguments["seed"] or "0", _SEEDS),
        "real_time": arguments["real_time"] == "true",
        "video": _absolute(arguments["video"]),
    }


def _own_nodes(arguments: Mapping[str, str]) -> dict[str, Parameters]:
    palme: Parameters = {"palme_weights": _weights(arguments, "palme_weights")}
    own: Parameters = {"own_weights": _weights(arguments, "own_weights")}
    nodes: dict[str, Parameters] = {
        "ta_perception": {
            "encoder": arguments["encoder"],
            "detector": arguments["detector"],
            **palme,
            **own,
        },
        "ta_low_level": {
            "policy": arguments["policy"],
            "weights": _weights(
                arguments, "own_weights" if is_plugin(arguments["policy"]) else "policy_weights"
            ),
        },
        "ta_language_planner": {
            "weights": _weights(arguments, "planner_weights"),
            "planner": arguments["planner"],
            "dqn_weights": _weights(arguments, "dqn_weights"),
            "confirm": arguments["confirm"] == "true",
            **palme,
            **own,
        },
        "ta_viz": {},
    }
    if arguments["world_model"] == "true":
        nodes["ta_world_model"] = {"weights": _world_model_weights(arguments)}
    if arguments["web"] == "true":
        nodes["ta_viz.web"] = {"port": _whole_number("web_port", arguments["web_port"], _PORTS)}
    return nodes


def _absolute(path: str) -> str:
    return path and str(Path(path).expanduser().absolute())


def _scene(name_or_path: str, profile: Profile) -> str:
    if not name_or_path:
        return ""
    path = scene_path(name_or_path)
    scene_for(path, profile.workspace)
    return str(path)


def _whole_number(name: str, text: str, limit: int) -> int:
    if not (text.isdecimal() and int(text) < limit):
        raise ValueError(f"{name}: {text!r} is not a whole number from 0 to {limit - 1}")
    return int(text)


def _world_model_weights(arguments: Mapping[str, str]) -> str:
    """Checked here, since the stack would run on without a node that cannot read them."""
    folder = _weights(arguments, "world_model_weights")
    if folder and not Path(folder, "world_model.safetensors").is_file():
        raise ValueError(f"world_model_weights: {folder} is not from `./ta train world-model`")
    return folder


def _weights(arguments: Mapping[str, str], name: str) -> str:
    path = arguments[name]
    if path and not Path(_absolute(path)).is_dir():
        raise ValueError(f"{name}: there is no folder {path}")
    return _absolute(path)
