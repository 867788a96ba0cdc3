"""The options that the parts share, and the one check of all of them."""

import argparse
import math
from collections.abc import Callable, Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import Profile, load_profile
from ta_learning.weights import shipped

from ta_tools.bags.options import add_source_arguments

Config = TypeVar("Config", bound=Any)
Setting = tuple[Callable[[str], Any], str]
"""An option's type and meaning."""


def _start_folder(name: str) -> str:
    return str(shipped("ta_language_planner")) if name == "shipped" else name


_SETTINGS: dict[str, Setting] = {
    "seed": (int, "of the weights and the data"),
    "steps": (int, "how many batches to train on"),
    "minutes": (float, "end the schedule after this long on one core"),
    "learning_rate": (float, "at its peak"),
    "batch_size": (int, "sentences in a batch, on average"),
    "lm": (str, "a causal model on the Hugging Face hub, or a folder"),
    "rank": (int, "of the adapter"),
    "start": (_start_folder, "a folder of weights to go on from, or `shipped`"),
    "english_passages": (int, "how much plain text to train on as well; 0 for none"),
}
_MAY_BE_ZERO = ("seed", "english_passages")
_LARGEST = 2**31 - 1


def add_run_arguments(
    parser: argparse.ArgumentParser, part: str, presets: Collection[str], default: str | None
) -> None:
    meaning = f"debug takes seconds; by default {default or 'the one for this machine'}"
    parser.add_argument("--preset", choices=presets, default=default, help=meaning)
    parser.add_argument("--out", type=Path, default=Path("runs", part), help="resumes if it exists")


def add_settings(parser: argparse.ArgumentParser, *shared: str, **own: Setting) -> None:
    """Options for `chosen`: those named of the ones that parts share, and the part's own."""
    for name, (kind, meaning) in ({name: _SETTINGS[name] for name in shared} | own).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, help=meaning)


def chosen(preset: Config, args: argparse.Namespace) -> Config:
    """Each option that was given takes the place of the preset's field of the same name."""
    given = {field.name: getattr(args, field.name, None) for field in fields(preset)}
    return replace(preset, **{name: value for name, value in given.items() if value is not None})


def add_robot_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--robot", default="panda", help="a profile's name or path")


def profile_of(args: argparse.Namespace) -> Profile:
    return load_profile(robot_path(args.robot))


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        nargs="+",
        metavar="BAG",
        help="adapt the weights to these recordings, or to all in a folder; --out is then "
        "runs/PART-adapted by default",
    )
    add_source_arguments(parser)


def add_start_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--start", type=Path, help="with --data, weights in place of the shipped")


def start_of(args: argparse.Namespace) -> Path | None:
    if args.start and not args.data:
        raise TaskError(ErrorCode.BAD_INPUT, "--start needs --data. Without it, training is anew.")
    return args.start or None


def check(args: argparse.Namespace, may_be_zero: tuple[str, ...] = ()) -> None:
    """Raises TaskError for a number that makes no sense, or a folder that must not be written."""
    for name, value in vars(args).items():
        option, zero = f"--{name.replace('_', '-')}", name in (*_MAY_BE_ZERO, *may_be_zero)
        if type(value) in (int, float) and not (0 < value <= _LARGEST or (zero and value == 0)):
            least = "0 or more" if zero else "above 0"
            bound = least if value <= 0 or math.isnan(value) else f"at most {_LARGEST}"
            raise TaskError(ErrorCode.BAD_INPUT, f"{option} must be {bound}, not {value}.")
    check_folders(args)


def check_folders(args: argparse.Namespace) -> None:
    for name in ("out", "shared"):
        folder = getattr(args, name, None)
        if folder and (fault := _fault(Path(folder).resolve(), args)):
            raise TaskError(ErrorCode.BAD_INPUT, f"--{name} {fault}. Name another folder.")


def _fault(folder: Path, args: argparse.Namespace) -> str:
    # By its shape, so that the sources count as well as the installed copy that is running.
    packages = (p for p in (folder, *folder.parents) if p.name.startswith("ta_"))
    if any((package / "__init__.py").exists() for package in packages):
        return "is among the shipped weights and code, which are never overwritten"
    if folder.exists() and not folder.is_dir():
        return "is a file"
    if (start := getattr(args, "start", None)) and Path(start).resolve() == folder:
        return "holds the weights that --start names"
    return ""
