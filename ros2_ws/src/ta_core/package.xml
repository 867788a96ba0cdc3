<?xml version="1.0"?>
<package format="3">
  <name>ta_core</name>
  <version>0.1.0</version>
  <description>Scenes, the statement language and its checker, robot profiles and kinematics, without ROS or torch.</description>
  <maintainer email="nobody@example.invalid">The project's contributors</maintainer>
  <license>Apache-2.0</license>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
