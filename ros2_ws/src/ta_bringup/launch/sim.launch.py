"""The whole stack on a simulated arm, with RViz when there is a display."""

from launch import LaunchDescription
from ta_bringup.arguments import ARGUMENTS
from ta_bringup.launching import describe
from ta_bringup.nodes import simulated_stack


def generate_launch_description() -> LaunchDescription:
    return describe(simulated_stack, ARGUMENTS)
