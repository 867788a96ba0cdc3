"""The same nodes on a real arm and camera, whose drivers run already. Call `resume` to begin."""

from launch import LaunchDescription
from ta_bringup.arguments import ARGUMENTS, SIMULATOR_ARGUMENTS
from ta_bringup.launching import describe
from ta_bringup.nodes import real_stack


def generate_launch_description() -> LaunchDescription:
    return describe(real_stack, ARGUMENTS.keys() - SIMULATOR_ARGUMENTS)
