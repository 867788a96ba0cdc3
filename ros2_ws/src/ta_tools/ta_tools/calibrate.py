"""`./ta calibrate`: measures the camera's pose while the owner moves the arm. It moves nothing."""

import argparse
import os
import sys
import time
from pathlib import Path

from ta_bringup.data import robot_path
from ta_core.calibration import Calibration, calibration_path, save_calibration, with_camera
from ta_core.documents import write_safely
from ta_core.profile import Profile, load_profile
from ta_core.signals import Frame, JointState
from ta_ros.frames.sight import Sight

from ta_tools.calibration.survey import FEWEST, TOLERANCE, BadFit, Survey
from ta_tools.robot_node import RobotNode, add_robot_arguments, positive, robot_node

_FIXED = "Fix the marker to the hand, or have the gripper hold it, facing the camera."
_WRIST = "Tape the marker to the table, in the middle of the work area."
_STEPS = f"""\
1. Print the marker (`./ta calibrate --marker marker.pdf`), and glue it to something stiff.
2. {{fixing}}
3. Move the arm by hand or from its pendant, and let it rest for a second in each pose.
   Keep the marker in view, cover the work area, and tilt the hand another way each time.
It takes {FEWEST} views or more, and ends by itself. Ctrl-C ends it without saving."""
_TALLEST = 1080
"""Pixels. Corners are found in the camera's own images, not in those scaled for perception."""
_HINT_AFTER = 5.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--marker", type=Path, help="only write the marker, to this PDF or SVG")
    parser.add_argument("--output", type=Path, help="save there, not where the profile looks")
    parser.add_argument(
        "--tolerance",
        type=positive,
        default=1000 * TOLERANCE,
        help="the largest residual and uncertainty that are accepted, in mm (default: %(default)g)",
    )
    parser.add_argument(
        "--patience", type=positive, default=120, help="seconds without a new view that end it"
    )
    add_robot_arguments(parser)


def main(args: argparse.Namespace) -> int:
    try:
        return _write_marker(args.marker) if args.marker else _calibrate(args)
    except BadFit as error:
        print(f"error: nothing is saved, because {error}.", file=sys.stderr)
        return 1
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


def _write_marker(path: Path) -> int:
    from ta_tools.calibration.printing import FORMATS, marker_page

    if (form := path.suffix.lower()[1:]) not in FORMATS:
        raise ValueError(f"--marker: {path} does not end in .pdf or .svg")
    write_safely(path, marker_page(form))
    print(f"Wrote {path}. Print it at actual size, on A4 or Letter.")
    return 0


def _calibrate(args: argparse.Namespace) -> int:
    profile = load_profile(robot_path(args.robot))
    path, usual = args.output or calibration_path(profile), calibration_path(profile)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise ValueError(f"{path} cannot be written")
    with robot_node(args) as robot:
        profile = robot.described(profile, args.wait)
        survey = Survey(profile, args.tolerance / 1000)
        _collect(robot, profile, survey, args.wait, args.patience)
        cameras = robot.node.get_publishers_info_by_topic(
            robot.node.resolve_topic_name(profile.camera.color_topic)
        )
        if not args.output and any(camera.node_name == "sim" for camera in cameras):
            # A rehearsal must neither replace the real camera's calibration, nor pass for it.
            path = usual.with_suffix(".simulated.yaml")
    calibration = survey.result()
    save_calibration(calibration, path)
    print(_summary(calibration, survey), f"Saved {path}.", sep="\n")
    if path != usual or profile.camera.pose_from != "calibration":
        print(f"To use it, pass `--camera-pose {path}` to `./ta doctor` and `./ta up real`.")
    else:
        print("Take the marker away, run `./ta doctor`, and start the stack anew.")
    return 0


def _collect(
    robot: RobotNode, profile: Profile, survey: Survey, wait: float, patience: float
) -> None:
    framed = viewed = time.monotonic()
    hint = ""

    def on_frame(frame: Frame, joints: JointState) -> None:
        nonlocal framed, viewed, hint
        framed = time.monotonic()
        if not survey.done and survey.add(frame, joints):
            viewed, hint = time.monotonic(), ""
            print(f"\aView {len(survey.collector.views)}. {survey.advice()}", flush=True)
        elif framed - viewed > _HINT_AFTER and not hint:
            hint = survey.collector.waiting_for
            print(f"Waiting for {hint}.", flush=True)

    def is_over() -> bool:
        if time.monotonic() - framed > wait:
            raise BadFit(f"{sight.silence(wait)}. `./ta doctor` says how to mend that")
        return survey.done or time.monotonic() - viewed > patience

    unposed = with_camera(profile, pose_from="profile", height=_TALLEST)
    sight = Sight(robot.node, unposed, on_frame, hardware=True)
    print(_STEPS.format(fixing=_WRIST if profile.camera.mount else _FIXED), flush=True)
    robot.spin_until(is_over, float("inf"))


def _summary(calibration: Calibration, survey: Survey) -> str:
    assert survey.fit is not None
    place = ", ".join(f"{x:.4f}" for x in calibration.position)
    return (
        f"The camera is at ({place}) m in {calibration.parent_frame}.\n"
        f"Residual {calibration.residual_mm:.2f} mm over {calibration.views} views; "
        f"uncertain by {calibration.uncertainty_mm:.2f} mm at the table.\n"
        f"The marker is printed at {survey.fit.print_scale:.1%}, "
        f"and depth reads {1 / calibration.depth_correction:.1%} of the truth."
    )
