"""Whether commands would be heard, and carried out."""

from collections.abc import Iterator

from rclpy.node import Node
from std_msgs.msg import Bool, Float64
from ta_core.profile.driver import Driver
from ta_ros.qos import LATCHED
from ta_sim.hardware.topics import has_actions

from ta_tools.checkup.findings import Finding, failure, fine, warning
from ta_tools.checkup.streams import Stream, check_stream, suggestion

_TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"
_STATUS, _FEEDBACK = "/_action/status", "/_action/feedback"
_GRIPPER_ACTIONS = {
    "GripperCommand": ("gripper_command", "franka"),
    "ParallelGripperCommand": ("parallel_gripper_command",),
}
_ACTIVATE = "`ros2 control list_controllers` shows its state, and `switch_controllers` changes it."


class Controllers:
    """Listens from the moment at which it is made."""

    def __init__(self, node: Node, driver: Driver) -> None:
        self._node, self._driver = node, driver
        self._scaling = self._state = None
        self._running: list[Bool] = []
        if topic := driver.speed_scaling_topic:
            self._scaling = Stream(node, "speed", "driver.speed_scaling_topic", Float64, topic)
        if driver.running_topic:
            node.create_subscription(Bool, driver.running_topic, self._running.append, LATCHED)
        if has_actions():
            from control_msgs.msg import JointTrajectoryControllerState as State

            topic = driver.arm_topic.removesuffix("joint_trajectory") + "controller_state"
            self._state = Stream(node, "controller", "driver.arm_topic", State, topic)
        self.streams = [stream for stream in (self._scaling, self._state) if stream]

    def check(self) -> Iterator[Finding]:
        driver = self._driver
        yield self._check_topic("controller", "driver.arm_topic", driver.arm_topic)
        if self._state and self._state.publishers and not self._state.times:
            text = f"it is loaded but inactive: {self._state.topic} is silent"
            yield failure("controller", text, _ACTIVATE)
        if driver.needs_control_msgs and not has_actions():
            yield failure(
                "actions",
                "the driver's actions need control_msgs, which is not installed",
                "Use ROS 2 from apt, with ros-$ROS_DISTRO-control-msgs. Against "
                "`./ta up hardware-sim`, pass the --robot that it prints.",
            )
        else:
            if driver.arm_action:
                yield self._check_action("controller", "driver.arm_action", driver.arm_action)
            if driver.gripper_is_action:
                yield self._check_gripper_action()
        if driver.gripper == "trajectory":
            yield self._check_topic("gripper", "driver.gripper_name", driver.gripper_name)
        yield from self._check_pendant()

    def _check_topic(self, subject: str, field: str, name: str) -> Finding:
        node, topic = self._node, self._node.resolve_topic_name(name)
        if not any(
            s.topic_type == _TRAJECTORY for s in node.get_subscriptions_info_by_topic(topic)
        ):
            remedy = f"{suggestion(node, field, topic, _TRAJECTORY)} {_ACTIVATE}"
            return failure(subject, f"nothing listens on {topic}", remedy)
        senders = {p.node_name for p in node.get_publishers_info_by_topic(topic)} - {"low_level"}
        if senders:
            text = f"{', '.join(sorted(senders))} can also send commands on {topic}"
            return warning(subject, text, "Stop it before the stack moves the arm.")
        return fine(subject, f"listens on {topic}")

    def _check_action(self, subject: str, field: str, name: str) -> Finding:
        action = self._node.resolve_topic_name(name)
        if self._node.count_publishers(action + _STATUS):
            return fine(subject, f"serves {action}")
        remedy = suggestion(self._node, field, action, "action_msgs/msg/GoalStatusArray", _STATUS)
        return failure(subject, f"nothing serves {action}", remedy)

    def _check_gripper_action(self) -> Finding:
        """The two kinds of gripper share their action's name, and differ in its type."""
        driver = self._driver
        feedback = self._node.resolve_topic_name(driver.gripper_name) + _FEEDBACK
        for server in self._node.get_publishers_info_by_topic(feedback):
            served = server.topic_type.rpartition("/")[2].partition("_")[0]
            if driver.gripper not in (kinds := _GRIPPER_ACTIONS.get(served, ("trajectory",))):
                text = f"{driver.gripper_name} is a {served}, but the profile has {driver.gripper}"
                return failure("gripper", text, f"Set driver.gripper to {kinds[0]}.")
        return self._check_action("gripper", "driver.gripper_name", driver.gripper_name)

    def _check_pendant(self) -> Iterator[Finding]:
        node, topic = self._node, self._driver.running_topic
        start = "Clear any stop on the pendant, and start the robot's external control program."
        if topic and not self._running:
            topic = node.resolve_topic_name(topic)
            remedy = suggestion(node, "driver.running_topic", topic, "std_msgs/msg/Bool")
            yield failure("robot", f"nothing arrives on {topic}", remedy)
        elif topic and not self._running[-1].data:
            yield failure("robot", "it takes no commands", start)
        elif topic:
            yield fine("robot", "its program runs")
        if self._scaling is None:
            return
        if not self._scaling.messages:
            yield from check_stream(self._scaling, None)
        elif (percent := self._scaling.messages[-1].data) > 0:
            yield fine("speed", f"the robot runs trajectories at {percent:.0f}%")
        else:
            yield failure("speed", "the speed scaling is zero", f"{start} Raise the speed slider.")
