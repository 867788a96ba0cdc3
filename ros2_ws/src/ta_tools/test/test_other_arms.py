"""Tasks from the camera on arms other than the Panda."""

from pathlib import Path

import pytest
from ta_bringup.data import robot_path
from ta_core.profile import load_profile
from ta_low_level.policies import load_policy
from ta_tools.bench.single_moves import SINGLE_MOVES
from ta_tools.bench.tasks import run_trial
from ta_tools.parts import Parts

XARM = Path(__file__).with_name("xarm7.yaml")


@pytest.mark.parametrize(
    ("robot", "kind"),
    [
        ("fr3", "near"),
        ("ur5", "on"),
        ("ur5e", "in"),
        ("so101", "on"),
        ("so101", "in"),
        (XARM, "on"),
    ],
)
def test_an_arm_needs_only_its_profile(robot, kind):
    profile, parts = load_profile(robot_path(robot)), Parts(policy=load_policy("hir"))
    score = run_trial(profile, None, "single", 0, list(SINGLE_MOVES).index(kind), parts)
    assert (score.verdict, score.vetoes) == ("pass", 0)
