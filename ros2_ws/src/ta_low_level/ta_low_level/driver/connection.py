"""The topics and actions of a robot's driver, as its profile names them."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from std_msgs.msg import Bool, Float64
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile.driver import driver_of
from ta_core.signals import JointState, Trajectory
from ta_ros.conversions import trajectory_to_msg
from ta_ros.joints import CLOCK_JUMP, JointInbox
from ta_ros.qos import LATCHED, QUEUED, MatchedSubscription
from ta_ros.stack_node import SetupError, StackNode
from trajectory_msgs.msg import JointTrajectory

from ta_low_level.driver.status import DriverStatus

if TYPE_CHECKING:
    from ta_low_level.driver.actions import ArmAction, GripperAction

_SCALING_AGE = 0.5


class Connection:
    """Call `poll` before each control step."""

    def __init__(self, node: StackNode) -> None:
        self.joints: JointState | None = None
        self.driver = driver = driver_of(node.profile, node.hardware)
        self._node, self._inbox = node, JointInbox(node, node.profile, node.hardware)
        self._skew, self._speed = 0.0, 1.0
        self._running, self._speed_heard = True, -math.inf
        self._moving_until = -math.inf
        self._arm_action: ArmAction | None = None
        self._gripper_action: GripperAction | None = None
        if driver.needs_control_msgs:
            self._connect_actions()
        self._arm_out = node.create_publisher(JointTrajectory, driver.arm_topic, QUEUED)
        if driver.gripper == "trajectory":
            self._gripper_out = node.create_publisher(JointTrajectory, driver.gripper_name, QUEUED)
        if driver.speed_scaling_topic:
            self._scaling = MatchedSubscription(node, Float64, driver.speed_scaling_topic, None)
        if driver.running_topic:
            node.create_subscription(Bool, driver.running_topic, self._on_running, LATCHED)

    def poll(self, now: float, busy: bool) -> DriverStatus:
        """Read what has arrived."""
        for joints in self._inbox.take():
            self.joints = joints
        for arrival in self._scaling.take() if self.driver.speed_scaling_topic else ():
            if 0 <= (percent := arrival.message.data) < math.inf:
                self._speed, self._speed_heard = min(percent / 100, 1.0), now
        change = self._inbox.merger.skew - self._skew
        jumped = abs(change) > CLOCK_JUMP
        # The commands of one motion overlap exactly only if all are stamped alike.
        if jumped or not busy:
            self._skew += change
        refusal = self._controller_fault()
        return DriverStatus(
            self._speed,
            may_move=not (self._arm_action and self._arm_action.pending),
            fault=refusal or self._sensor_fault(now),
            following=refusal is None,
            clock_jump=change if jumped else 0.0,
        )

    def send(self, now: float, command: Trajectory) -> None:
        if command.joints[0] == self._node.profile.arm.joints[0]:
            message = trajectory_to_msg(
                replace(command, start=command.start and command.start + self._skew)
            )
            if self._arm_action and now >= self._moving_until:
                self._arm_action.send(message)
            else:
                self._arm_out.publish(message)
            self._moving_until = (command.start or now) + command.times[-1]
        elif self._gripper_action:
            self._gripper_action.send(command)
        else:
            self._gripper_out.publish(trajectory_to_msg(command))

    def forget_goals(self) -> None:
        for action in (self._arm_action, self._gripper_action):
            if action:
                action.forget()

    def _sensor_fault(self, now: float) -> TaskError | None:
        """Why the robot's state is not known, if it is not."""
        fault = self._inbox.merger.fault(now)
        if fault:
            fault += f" on {' and '.join(self.driver.joint_state_topics)}"
        elif self.driver.speed_scaling_topic and now - self._speed_heard > _SCALING_AGE:
            fault = f"No speed scaling arrives on {self.driver.speed_scaling_topic}"
        message = f"{fault}. Check the robot's driver."
        return TaskError(ErrorCode.STALE_SENSOR, message) if fault else None

    def _controller_fault(self) -> TaskError | None:
        """Why the driver takes no commands, if it says or shows that it does not."""
        faults = [action.fault for action in (self._arm_action, self._gripper_action) if action]
        if not self._running:
            faults.insert(0, "The robot is in a protective stop, or its program is not running.")
        if self._node.hardware and not self._arm_out.get_subscription_count():
            faults.append(f"No controller listens on {self.driver.arm_topic}. Start the driver.")
        return next((TaskError(ErrorCode.NO_RESPONSE, fault) for fault in faults if fault), None)

    def _connect_actions(self) -> None:
        try:
            from ta_low_level.driver.actions import ArmAction, GripperAction
        except ImportError:
            raise SetupError(
                "driver: its actions need control_msgs, which is not installed: use ROS 2 from "
                "apt, with ros-$ROS_DISTRO-control-msgs"
            ) from None
        node, driver = self._node, self.driver
        if driver.arm_action:
            self._arm_action = ArmAction(node, driver)
        if driver.gripper_is_action:
            self._gripper_action = GripperAction(node, driver, node.profile.gripper.force)

    def _on_running(self, message: Bool) -> None:
        self._running = message.data
