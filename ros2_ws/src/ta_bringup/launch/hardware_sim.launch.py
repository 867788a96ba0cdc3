"""Only the simulator, behaving as a real robot's drivers do. Run `real.launch.py` against it."""

from launch import LaunchDescription
from ta_bringup.launching import describe
from ta_bringup.nodes import hardware_sim_stack


def generate_launch_description() -> LaunchDescription:
    return describe(
        hardware_sim_stack,
        ("robot", "scene", "seed", "video", "namespace", "discovery", "peers"),
        with_rviz=False,
    )
