"""A table of nodes as a launch description. Only the launch files import this."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib import resources

from launch.action import Action
from launch.actions import (
    DeclareLaunchArgument,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
    TimerAction,
)
from launch.events.process import ProcessExited
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from scipy.spatial.transform import Rotation
from ta_core.signals import Array
from ta_core.urdf import robot_description

from ta_bringup.arguments import ARGUMENTS
from ta_bringup.nodes import DISPENSABLE, LAST_WORDS, NICEST, REMAPPINGS, WITH_LAUNCHER, Stack


def describe(
    build: Callable[[Mapping[str, str]], Stack], names: Iterable[str], with_rviz: bool = True
) -> LaunchDescription:
    """`names` are the arguments that it takes."""
    names = list(names)
    declared = [
        DeclareLaunchArgument(name, default_value=a.default, description=a.help, choices=a.only)
        for name, a in ARGUMENTS.items()
        if name in names
    ]
    if with_rviz:
        display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        declared.append(
            DeclareLaunchArgument(
                "rviz",
                default_value="true" if display else "false",
                description="Show RViz. On when there is a display.",
                choices=["true", "false"],
            )
        )

    def start(context: LaunchContext) -> list[Action]:
        given = context.launch_configurations
        stack = build({name: given[name] for name in names})
        return [*_nodes(stack), *(_rviz(stack) if with_rviz and given["rviz"] == "true" else [])]

    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _nodes(stack: Stack) -> list[Action]:
    environment = [SetEnvironmentVariable(*variable) for variable in stack.environment.items()]
    nodes = [
        Node(
            package=package.partition(".")[0],
            executable=package.partition(".")[2] or "node",
            exec_name=package,
            namespace=stack.namespace,
            parameters=[_typed(parameters)],
            remappings=REMAPPINGS,
            prefix=" ".join(stack.prefix(package)),
            output="screen",
            on_exit=None if package in DISPENSABLE else partial(_end_launch, stack),
        )
        for package, parameters in stack.nodes.items()
    ]
    return [*environment, *nodes]


def _typed(parameters: dict) -> dict[str, ParameterValue]:
    """Launch would otherwise read each string as YAML."""
    return {k: ParameterValue(v, value_type=type(v)) for k, v in parameters.items()}


def _end_launch(stack: Stack, event: ProcessExited, context: LaunchContext) -> Action | None:
    if context.is_shutdown:
        return None
    if event.returncode:
        fail = OpaqueFunction(function=_fail, args=[event.process_name])
        return TimerAction(period=LAST_WORDS, actions=[fail]) if stack.hardware else fail
    return Shutdown(reason=f"{event.process_name} ended")


def _fail(_: LaunchContext, name: str) -> None:
    """Only an exception makes `ros2 launch` exit with a failure."""
    raise RuntimeError(f"{name} died, so the other nodes are stopped")


def _rviz(stack: Stack) -> list[Action]:
    """RViz and the transforms that it needs. The stack runs on if its window is closed."""
    profile, camera = stack.profile, stack.profile.camera
    config = resources.files("ta_viz") / "stack.rviz"
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        exec_name="rviz2",
        prefix=" ".join((*WITH_LAUNCHER, "nice", f"-n{NICEST}")),
        namespace=stack.namespace,
        arguments=["-d", str(config), "-f", profile.frame],
        parameters=[{"use_sim_time": not stack.hardware}],
        remappings=[*REMAPPINGS, ("camera/color/image_raw", camera.color_topic)],
    )
    if stack.hardware:  # The drivers publish the arm's frames and the camera's.
        if profile.frame == profile.base_frame:
            return [rviz]
        return [rviz, _fixed_frame(stack, profile.base_frame, profile.frame, profile.table.pose)]
    robot = Node(
        package="robot_state_publisher",
        executable="robot_state_publisher",
        exec_name="robot_state_publisher",
        prefix=" ".join(WITH_LAUNCHER),
        namespace=stack.namespace,
        parameters=[
            _typed({"robot_description": robot_description(profile), "use_sim_time": True})
        ],
        remappings=[*REMAPPINGS, ("joint_states", profile.arm.joint_state_topic)],
    )
    return [
        rviz,
        robot,
        _fixed_frame(stack, camera.mount or profile.frame, camera.frame, camera.pose),
    ]


def _fixed_frame(stack: Stack, parent: str, child: str, pose: Array) -> Node:
    numbers = (*pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat())
    options = dict(zip(("x", "y", "z", "qx", "qy", "qz", "qw"), numbers, strict=True))
    options |= {"frame-id": parent, "child-frame-id": child}
    return Node(
        package="tf2_ros",
        executable="static_transform_publisher",
        exec_name="static_transform_publisher",
        prefix=" ".join(WITH_LAUNCHER),
        namespace=stack.namespace,
        arguments=[word for key, value in options.items() for word in (f"--{key}", str(value))],
        remappings=REMAPPINGS,
    )
