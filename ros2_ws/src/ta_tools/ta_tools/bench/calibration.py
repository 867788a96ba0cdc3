"""One calibration of a simulated camera that is not where its profile says."""

import argparse

from ta_bringup.data import robot_path
from ta_core.profile import load_profile

from ta_tools.calibration.survey import BadFit
from ta_tools.calibration.trial import calibration_mm
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.options import add_whole_numbers

_FLAWS = {
    "none": {},
    "lens": {"focal_error": 0.005},
    "joints": {"joint_error": 0.003, "tolerance": 0.006},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_whole_numbers(parser, {"--seed": (200, "of the camera's errors and the arm's poses")})
    add_launch_arguments(parser, ("robot",))
    parser.add_argument(
        "--flaw",
        choices=_FLAWS,
        default="none",
        help="a focal length that is 0.5%% wrong, or joints that are misread by 3 mrad",
    )


def measure(args: argparse.Namespace) -> dict[str, float]:
    profile = load_profile(robot_path(args.robot))
    try:
        return {"calibration_mm": calibration_mm(profile, args.seed, **_FLAWS[args.flaw])}
    except BadFit as error:
        raise SystemExit(str(error)) from None
