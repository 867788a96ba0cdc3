"""What the benchmarks of the running nodes vary: the objects, the images and the task's length."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ta_bringup.data import robot_path
from ta_bringup.nodes import simulated_stack
from ta_core.documents import read_document
from ta_core.profile import Profile
from ta_interfaces.msg import Instruction
from ta_language_planner.reading import MAX_TASK_LENGTH
from ta_sim.scenes import SceneSpec, random_scene

from ta_tools.client import Client
from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.options import positive_number, whole_number
from ta_tools.probe import Probe
from ta_tools.processes import NodeDied, Processes
from ta_tools.session import private_session

_ASIDE = (
    "I have just come back from a long walk along the river, and the weather was better than "
    "anyone had expected. Later today some visitors are coming to see the laboratory. "
)
_MOVED = 0.002
"""Radians or metres, beyond the tremor of a joint at rest."""
_MOST_OBJECTS = 12
_COLOURS_SUFFICE = 8
"""Up to this many objects are all cubes. More need a second shape to be told apart."""


@dataclass(frozen=True)
class Case:
    """The scene's first object is to go on its second."""

    seed: int
    scene: SceneSpec
    task: str

    @property
    def names(self) -> tuple[str, str]:
        top, base = (f"{item.color} {item.shape}" for item in self.scene.objects[:2])
        return top, base

    @property
    def instruction(self) -> Instruction:
        top, base = self.names
        return Instruction(text=f"put the {top} on the {base}", statement=f"on({top}, {base})")

    @property
    def document(self) -> dict:
        return self.scene.model_dump(mode="json", exclude_defaults=True)


@dataclass(frozen=True)
class Running:
    processes: Processes
    client: Client
    probe: Probe
    ready: float
    """Wall seconds from the launch until a goal was accepted."""
    profile: Profile
    folder: Path

    def set_out(self, case: Case) -> None:
        (path := self.folder / "scene.json").write_text(json.dumps(case.document))
        self.probe.reset(path, case.seed)

    def await_motion(self, ended: Callable[[], object]) -> None:
        """Of an arm at rest that has just been given a task. `ended` gives that task's outcome."""
        probe, rest = self.probe, self.probe.joints
        probe.wait_for(lambda: probe.distance_from(rest) > _MOVED or ended(), "the first motion")
        if probe.distance_from(rest) <= _MOVED:
            raise ValueError(f"the arm did not move: {ended()}")


def add_setting_arguments(parser: argparse.ArgumentParser, moves: int) -> None:
    parser.add_argument("--moves", type=positive_number, default=moves, help="of each kind")
    parser.add_argument("--first-seed", type=whole_number, default=100, help="of the random scenes")
    parser.add_argument("--objects", type=int, default=5, choices=range(2, _MOST_OBJECTS + 1))
    parser.add_argument("--resolution", help="such as 1280x720; left out, it is the profile's")
    parser.add_argument("--long", action="store_true", help="pad each task to 1,000 characters")
    add_launch_arguments(parser, ("robot", "planner_weights"))


class Setting:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        """Raises ValueError for a bad argument. `folder` is for the files that the nodes read."""
        self.folder, self._args = folder, args
        self.arguments = launch_arguments(args)
        if args.resolution:
            self.arguments["robot"] = str(self._with_resolution(args.resolution))
        self.profile: Profile = simulated_stack(self.arguments).profile

    def cases(self, count: int) -> list[Case]:
        return [self._case(self._args.first_seed + k) for k in range(count)]

    @contextmanager
    def launch(self, more: Mapping[str, str] | None = None) -> Iterator[Running]:
        """Every node, that of the browser view included."""
        launched = time.monotonic()
        stack = simulated_stack({**self.arguments, "web": "true", "web_port": "0", **(more or {})})
        with private_session(stack) as (processes, client):
            probe = Probe(client, stack.profile)
            probe.wait_for(client.ready, "the nodes to start")
            goal = client.send("", dry_run=True)
            probe.wait_for(lambda: goal.accepted, "a goal to be accepted")
            ready = time.monotonic() - launched
            probe.wait_for(goal.poll, "a result")
            yield Running(processes, client, probe, ready, self.profile, self.folder)

    def _case(self, seed: int) -> Case:
        count = self._args.objects
        shapes = ("cube",) if count <= _COLOURS_SUFFICE else ("cube", "cylinder")
        scene = random_scene(
            np.random.default_rng(seed), self.profile.workspace, count, shapes=shapes
        )
        task = "Stack the {} on the {}. ".format(*Case(seed, scene, "").names)
        return Case(seed, scene, padded(task) if self._args.long else task.strip())

    def _with_resolution(self, resolution: str) -> Path:
        width, _, height = resolution.partition("x")
        if not (width.isdecimal() and height.isdecimal()):
            raise ValueError(f"--resolution: {resolution!r} is not a size such as 1280x720")
        profile = read_document(robot_path(self.arguments["robot"]))
        profile["camera"] |= {"width": int(width), "height": int(height)}
        (path := self.folder / "robot.json").write_text(json.dumps(profile))
        return path


def padded(task: str) -> str:
    """With small talk, up to the limit."""
    return (task + _ASIDE * (MAX_TASK_LENGTH // len(_ASIDE) + 1))[:MAX_TASK_LENGTH]


@contextmanager
def setting(args: argparse.Namespace) -> Iterator[Setting]:
    """A bad argument, or a node that dies, ends the benchmark with the cause."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Setting(args, Path(folder))
        except (ValueError, NodeDied) as error:
            raise SystemExit(f"error: {error}") from None
