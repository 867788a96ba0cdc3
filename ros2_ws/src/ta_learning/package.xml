<?xml version="1.0"?>
<package format="3">
  <name>ta_learning</name>
  <version>0.1.0</version>
  <description>What the learned parts share: runs and checkpoints.</description>
  <maintainer email="nobody@example.invalid">The project's contributors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>ta_core</exec_depend>
  <!-- From PyPI, pinned in requirements/: matplotlib, safetensors, torch, transformers -->

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
