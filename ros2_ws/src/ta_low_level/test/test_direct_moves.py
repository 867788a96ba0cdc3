"""A policy that says for itself where the arm goes."""

import numpy as np
import pytest
from ta_core.errors import ErrorCode
from ta_low_level.chooser import Choice
from ta_low_level.policies import Policy
from ta_low_level.routes import hand_pose
from ta_low_level.skills.straight import move_to


def run(rig, *steps):
    def skill(robot, scene, placed):
        for step in steps:
            yield from move_to(robot, *step)

    rig.controller.policy = Policy("script", lambda _, scene, __: Choice(skill, scene[0]))
    return rig.move(0, (0.5, 0.0, 0.02))


def above(y, z):
    return hand_pose(0.45, y, z, -np.pi / 2)


def test_poses_and_openings_carry_a_cube(make_rig, profile):
    rig = make_rig([{"position": (0.45, -0.1, 0.02)}], noise=0)
    there = [(above(-0.1, 0.1), 0.06), (above(-0.1, 0.02), 0.0), (above(-0.1, 0.1), 0.0)]
    back = [(above(0.1, 0.1),), (above(0.1, 0.021), 0.08), (above(0.1, 0.1),), (profile.arm.home,)]
    assert run(rig, *there, *back).success and rig.at_home
    assert rig.error(0, (0.45, 0.1, 0.02)) < 0.002


@pytest.mark.parametrize(
    ("step", "code", "words"),
    [
        ((above(-0.13, 0.02),), ErrorCode.NO_PATH, "run into something"),
        ((above(0.2, -0.05),), ErrorCode.NO_PATH, "run into something"),
        ((above(2.0, 0.1),), ErrorCode.NO_PATH, "reach"),
        ((np.full(7, 1e9),), ErrorCode.UNSAFE_COMMAND, "position limit"),
        ((np.full(7, np.nan),), ErrorCode.UNSAFE_COMMAND, "7 finite joint positions"),
        ((np.zeros(6),), ErrorCode.UNSAFE_COMMAND, "7 finite joint positions"),
        ((np.ones((4, 4)),), ErrorCode.UNSAFE_COMMAND, "rotation"),
        ((above(0.0, 0.2), 0.5), ErrorCode.UNSAFE_COMMAND, "opens the fingers"),
    ],
)
def test_a_bad_step_is_refused_before_any_motion(make_rig, step, code, words):
    rig = make_rig([{"position": (0.45, -0.1, 0.02)}])
    outcome = run(rig, step)
    assert outcome.code == code and words in outcome.message and not rig.sent
