"""A real arm's kinematics, from the URDF that its driver publishes."""

import time

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String
from ta_core.documents import DocumentError
from ta_core.profile import Profile, with_driver_urdf

from ta_ros.qos import LATCHED

_USUAL_WAIT, _SLICE = 3.0, 0.1


def with_description(node: Node, profile: Profile, patience: float = 5.0) -> Profile:
    """`profile` with the driver's calibration. Call it before `node` joins an executor.

    Raises DocumentError if the two disagree, or if nothing comes in `patience` seconds.
    """
    if not profile.arm.description_topic:
        return profile
    topic, arrived = node.resolve_topic_name(profile.arm.description_topic), list[String]()
    subscription = node.create_subscription(String, topic, arrived.append, LATCHED)
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    try:
        began = time.monotonic()
        while not arrived and (waited := time.monotonic() - began) < patience:
            if waited > _USUAL_WAIT:
                node.get_logger().warning(f"Waiting for the arm's driver on {topic}", once=True)
            executor.spin_once(_SLICE)
    finally:
        executor.remove_node(node)
        executor.shutdown()
        node.destroy_subscription(subscription)
    if not arrived:
        raise DocumentError(
            f"arm.description_topic: nothing arrives on {topic}. Start the arm's driver"
        )
    return with_driver_urdf(profile, arrived[-1].data)
