<?xml version="1.0"?>
<package format="3">
  <name>ta_world_model</name>
  <version>0.1.0</version>
  <description>The HRSSM world model: abstract states, boundaries, surprise and jumpy imagination.</description>
  <maintainer email="nobody@example.invalid">The project's contributors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ta_core</exec_depend>
  <exec_depend>ta_interfaces</exec_depend>
  <exec_depend>ta_learning</exec_depend>
  <exec_depend>ta_ros</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
