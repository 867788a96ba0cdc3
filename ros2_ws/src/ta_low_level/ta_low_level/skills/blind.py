"""The way home for an arm that carries the camera, and has not yet seen the table."""

from dataclasses import replace

from ta_core.errors import ErrorCode, TaskError
from ta_core.profile.driver import Box
from ta_core.scene import Scene

from ta_low_level.control.robot import Action, Robot

_TALLEST = 0.24
"""Metres at a scale of 1: a tower of six cubes, which is as high as the stack builds or looks."""


def home_over_the_unseen(robot: Robot, view: Scene) -> Action[None]:
    """Takes the work area to be full, and so rises straight out of it before crossing."""
    if robot.grip:
        message = "The camera has not seen where to put the load. `open_gripper` lets go of it."
        raise TaskError(ErrorCode.NO_PATH, message)
    area = robot.profile.workspace
    unseen = Box(x=area.x, y=area.y, z=(0.0, _TALLEST * area.scale)).obstacle
    try:
        yield from robot.go_home(replace(view, objects=(unseen,)))
    except TaskError as error:
        if error.code != ErrorCode.NO_PATH:
            raise
        message = (
            "The wrist camera has not seen the table, and the arm finds no way home above all "
            "that may stand on it. Guide the arm up, near to its home pose."
        )
        raise TaskError(error.code, message) from error
