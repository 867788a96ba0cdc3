"""What the commands that read bags share: their options, and how they refuse."""

import argparse
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING

from ta_bringup.arguments import absolute_namespace
from ta_bringup.data import robot_path
from ta_core.documents import DocumentError
from ta_core.errors import TaskError
from ta_core.profile import Profile, load_profile

from ta_tools.bags.messages import BagError
from ta_tools.bags.reading import Bag, storage_files
from ta_tools.launch_arguments import add_launch_arguments

if TYPE_CHECKING:
    from ta_tools.bags.segmenting.survey import Watcher
    from ta_tools.bags.segments import Survey

Command = Callable[[argparse.Namespace], int]


def add_source_arguments(parser: argparse.ArgumentParser, *launch_arguments: str) -> None:
    add_launch_arguments(parser, (*launch_arguments, "namespace", "viewpoint"))
    parser.add_argument(
        "--camera-pose",
        default="",
        help="profile, calibration, tf or a calibration file; by default as the nodes had it",
    )


def add_call_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--call",
        action="append",
        default=[],
        metavar="PHRASE",
        help='your words for one of the things on the table, such as "white mug"',
    )


@dataclass(frozen=True)
class Source:
    """The robot whose topics a bag holds."""

    profile: Profile
    namespace: str = "/"
    camera_pose: str = ""
    weights: Path | None = None
    """Of the world model."""

    @staticmethod
    def of(args: argparse.Namespace) -> "Source":
        try:
            namespace = absolute_namespace(args.namespace)
        except ValueError as error:
            raise DocumentError(str(error)) from None
        profile = load_profile(robot_path(args.robot), getattr(args, "viewpoint", "viewer"))
        pose, weights = (getattr(args, n, "") for n in ("camera_pose", "world_model_weights"))
        return Source(profile, namespace, pose, Path(weights).expanduser() if weights else None)

    def survey(self, bag: Path, watch: "Watcher | None" = None) -> "Survey":
        """Prints what was lost or missing. Raises BagError."""
        # Imported here, so that a bad argument is refused without waiting for torch.
        from ta_world_model.arm_model import ArmModel

        from ta_tools.bags.segmenting.survey import survey

        model = ArmModel.load(self.weights)
        found = survey(bag, self.profile, model, self.namespace, self.camera_pose, watch)
        for note in found.notes:
            print(f"{bag}: {note}", file=sys.stderr)
        return found


def bags_in(paths: Iterable[Path]) -> list[Path]:
    """Each path is a bag, or a folder of bags. Raises BagError."""
    found: dict[Path, Path] = {}
    for path in paths:
        inner = sorted(path.iterdir()) if path.is_dir() and not storage_files(path) else []
        for bag in [p for p in inner if p.is_dir() and storage_files(p)] or [Bag(path).path]:
            found.setdefault(bag.resolve(), bag)
    return list(found.values())


def fingerprint(bags: Iterable[Path]) -> dict[str, int]:
    """The size of each file, by which a run tells that it resumes on the same data."""
    files = (file for bag in bags for file in (storage_files(bag) if bag.is_dir() else [bag]))
    return {str(file.resolve()): file.stat().st_size for file in files}


def refusing(command: Command) -> Command:
    """Bad input ends the command with one line, and with status 1."""

    @wraps(command)
    def guarded(args: argparse.Namespace) -> int:
        try:
            return command(args)
        except (BagError, DocumentError, TaskError, OSError) as error:
            print("error:", *str(error).split(), file=sys.stderr)
            return 1

    return guarded
