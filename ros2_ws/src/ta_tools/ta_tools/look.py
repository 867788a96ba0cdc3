"""`./ta look`: finds things by name in one frame, from files or from the running camera."""

import argparse
import json
import shlex
import sys
from itertools import count
from pathlib import Path

from ta_bringup.arguments import absolute_namespace
from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import load_profile
from ta_core.signals import Frame
from ta_perception.naming.namer import Namer, check_phrases
from ta_perception.naming.pointing import Pointer
from ta_perception.snapshot import take_snapshot

from ta_tools import frame_files
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.overlay import draw_overlay

_BAD_ARGUMENT = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--color", type=Path, metavar="C.png", help="left out, the running camera is used")
    add("--depth", type=Path, metavar="D.png", help="16 bits, in mm, aligned to the colour")
    add("--intrinsics", metavar="FX,FY,CX,CY", help="of the colour image, in pixels")
    add("--find", action="append", default=[], metavar="PHRASE", help='such as "the white mug"')
    add("--json", action="store_true", help="print one line of JSON for each phrase")
    add("--out", type=Path, default=Path("runs/look"), metavar="FOLDER", help="for the pictures")
    add("--save-frame", action="store_true", help="also save the frame, for a bug report")
    add("--wait", type=float, default=15, help="seconds to wait for the running camera")
    add_launch_arguments(parser, ("robot", "namespace", "discovery"))


def main(args: argparse.Namespace) -> int:
    try:
        check_phrases(args.find)
        frame = _frame(args)
        # Before anything else, since a frame that fails is the one to report.
        stem = _free_stem(args.out)
        saved = not args.save_frame or _save_frame(frame, stem, args.find)
        snapshot = take_snapshot(frame)
        sightings = list(map(Pointer(snapshot, Namer()).point, args.find))
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return _BAD_ARGUMENT
    except TaskError as error:
        print(f"error: {error.message}", file=sys.stderr)
        return error.code
    for sighting in sightings:
        line = {"phrase": sighting.phrase, "pixel": sighting.pixel}
        print(json.dumps(line) if args.json else sighting)
    overlay = Path(f"{stem}-overlay.png")
    if _save(overlay, frame_files.color_png(draw_overlay(frame.color, snapshot, sightings))):
        print(f"{len(snapshot.things)} on the table: {overlay}", file=sys.stderr)
    return 0 if saved else 1


def _frame(args: argparse.Namespace) -> Frame:
    given = {"--color": args.color, "--depth": args.depth, "--intrinsics": args.intrinsics}
    missing = [option for option, value in given.items() if value is None]
    if len(missing) == len(given):
        return _camera_frame(args)
    if missing:
        raise ValueError(f"a saved frame also needs {' and '.join(missing)}")
    intrinsics = frame_files.parse_intrinsics(args.intrinsics)
    return frame_files.read_frame(args.color, args.depth, intrinsics)


def _camera_frame(args: argparse.Namespace) -> Frame:
    from ta_ros.frames.subscription import CameraSubscription

    from ta_tools.client import Client

    camera, frames = load_profile(robot_path(args.robot)).camera, list[Frame]()
    with Client(absolute_namespace(args.namespace), discovery=args.discovery) as client:
        subscription = CameraSubscription(client.node, camera, frames.append)
        if not client.spin_until(lambda: frames, args.wait):
            advice = "Start the camera, or give --color, --depth and --intrinsics."
            cause = subscription.silence(args.wait)
            raise TaskError(ErrorCode.STALE_SENSOR, f"No frame: {cause}. {advice}")
    return frames[-1]


def _free_stem(folder: Path) -> Path:
    names = (f"{number:03}" for number in count(1))
    return folder / next(name for name in names if not any(folder.glob(f"{name}-*")))


def _save_frame(frame: Frame, stem: Path, phrases: list[str]) -> bool:
    color, depth = Path(f"{stem}-color.png"), Path(f"{stem}-depth.png")
    command = ["./ta", "look", "--color", str(color), "--depth", str(depth)]
    command += ["--intrinsics", frame_files.format_intrinsics(frame.intrinsics)]
    replay = shlex.join(command + [f"--find={phrase}" for phrase in phrases])
    saved = (
        _save(color, frame_files.color_png(frame.color))
        and _save(depth, frame_files.depth_png(frame.depth))
        and _save(Path(f"{stem}-command.txt"), f"{replay}\n".encode())
    )
    if saved:
        print(f"To look at this frame again: {replay}", file=sys.stderr)
    return saved


def _save(path: Path, content: bytes) -> bool:
    """Never over another file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        print(f"Cannot save {path}: {error.strerror}. --out names another folder.", file=sys.stderr)
        return False
    return True
