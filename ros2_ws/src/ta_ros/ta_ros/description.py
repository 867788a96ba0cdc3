"""A real arm's kinematics, from the URDF that its driver publishes."""

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String
from ta_core.documents import DocumentError
from ta_core.profile import Profile, calibrated

from ta_ros.qos import LATCHED


def with_description(node: Node, profile: Profile, patience: float = 5.0) -> Profile:
    """`profile` with the driver's calibration. Call it before `node` joins an executor.

    Raises DocumentError if the two disagree, or if nothing comes in `patience` seconds.
    """
    if not profile.arm.description_topic:
        return profile
    topic, arrival = node.resolve_topic_name(profile.arm.description_topic), Future()
    subscription = node.create_subscription(String, topic, arrival.set_result, LATCHED)
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    try:
        executor.spin_until_future_complete(arrival, patience)
    finally:
        executor.remove_node(node)
        executor.shutdown()
        node.destroy_subscription(subscription)
    if (message := arrival.result()) is None:
        raise NoDescriptionError(
            f"arm.description_topic: nothing arrives on {topic}. Start the arm's driver"
        )
    return calibrated(profile, message.data)


class NoDescriptionError(DocumentError):
    """The driver is not up, or not on that topic."""
