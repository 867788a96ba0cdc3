<?xml version="1.0"?>
<package format="3">
  <name>ta_perception</name>
  <version>0.1.0</version>
  <description>RGB-D images to tracked objects.</description>
  <maintainer email="nobody@example.invalid">The project's contributors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>ta_core</exec_depend>
  <exec_depend>ta_interfaces</exec_depend>
  <exec_depend>ta_learning</exec_depend>
  <exec_depend>ta_ros</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
