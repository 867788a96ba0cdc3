<?xml version="1.0"?>
<package format="3">
  <name>ta_bringup</name>
  <version>0.1.0</version>
  <description>Launch files, the table of nodes, robot profiles and scenes.</description>
  <maintainer email="nobody@example.invalid">The project's contributors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>ta_core</exec_depend>
  <exec_depend>ta_language_planner</exec_depend>
  <exec_depend>ta_low_level</exec_depend>
  <exec_depend>ta_perception</exec_depend>
  <exec_depend>ta_sim</exec_depend>
  <exec_depend>ta_viz</exec_depend>
  <exec_depend>ta_world_model</exec_depend>
  <exec_depend>tf2_ros</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
