<?xml version="1.0"?>
<package format="3">
  <name>ta_learning</name>
  <version>0.1.0</version>
  <description>What the learned parts share: runs and checkpoints.</description>
  <maintainer email="nobody@example.invalid">The project's contributors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ta_core</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
