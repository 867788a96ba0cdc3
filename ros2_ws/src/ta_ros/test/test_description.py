import numpy as np
import pytest
import rclpy
from rclpy.node import Node
from std_msgs.msg import String
from ta_bringup.data import robot_path
from ta_core.documents import DocumentError
from ta_core.kinematics import Kinematics
from ta_core.profile import load_profile
from ta_ros.description import with_description
from ta_ros.qos import LATCHED

PROFILE = load_profile(robot_path("ur5e"))


@pytest.fixture
def nodes():
    context = rclpy.Context()
    context.init()
    yield [Node(name, context=context, namespace="described") for name in ("driver", "stack")]
    context.shutdown()


def test_a_description_from_before_the_node_started_is_used(nodes):
    driver, stack = nodes
    text = PROFILE.urdf.read_text().replace('"0 0 0.1625"', '"0 0 0.1631"')
    driver.create_publisher(String, "robot_description", LATCHED).publish(String(data=text))
    nominal, actual = Kinematics(PROFILE), Kinematics(with_description(stack, PROFILE, 30))
    assert (actual.forward(np.zeros(6)) - nominal.forward(np.zeros(6)))[2, 3] == pytest.approx(6e-4)


def test_silence_names_the_topic(nodes):
    with pytest.raises(DocumentError, match="nothing arrives on /described/robot_description"):
        with_description(nodes[1], PROFILE, 0.1)
