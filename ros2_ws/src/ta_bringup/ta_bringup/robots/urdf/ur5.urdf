<?xml version="1.0"?>
<!-- A UR5. Names, joint origins and limits are those of Universal_Robots_ROS2_Description.
     The cylinders are sized from its collision meshes. MuJoCo derives the masses from them. -->
<robot name="ur5">
  <link name="base_link"/>
  <link name="base"/>
  <joint name="base_link-base_fixed_joint" type="fixed">
    <parent link="base_link"/><child link="base"/>
    <origin xyz="0 0 0" rpy="0 0 3.141592654"/>
  </joint>
  <link name="base_link_inertia">
    <collision><origin xyz="0 0 0.012"/><geometry><cylinder radius="0.0736" length="0.024"/></geometry></collision>
  </link>
  <joint name="base_link-base_link_inertia" type="fixed">
    <parent link="base_link"/><child link="base_link_inertia"/>
    <origin xyz="0 0 0" rpy="0 0 3.141592654"/>
  </joint>
  <link name="shoulder_link">
    <collision><origin xyz="0 0 0.00175"/><geometry><cylinder radius="0.06" length="0.1335"/></geometry></collision>
    <collision><origin xyz="0 -0.03525 0" rpy="1.570796327 0 0"/><geometry><cylinder radius="0.06" length="0.0705"/></geometry></collision>
  </link>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link_inertia"/><child link="shoulder_link"/>
    <origin xyz="0 0 0.089159" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" velocity="3.141593" effort="150"/>
  </joint>
  <link name="upper_arm_link">
    <collision><origin xyz="0 0 0.13755"/><geometry><cylinder radius="0.06" length="0.1337"/></geometry></collision>
    <collision><origin xyz="-0.2125 0 0.136" rpy="0 1.570796327 0"/><geometry><cylinder radius="0.05" length="0.425"/></geometry></collision>
    <collision><origin xyz="-0.425 0 0.13755"/><geometry><cylinder radius="0.06" length="0.1337"/></geometry></collision>
  </link>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" velocity="3.141593" effort="150"/>
  </joint>
  <link name="forearm_link">
    <collision><origin xyz="0 0 0.0239"/><geometry><cylinder radius="0.058" length="0.0942"/></geometry></collision>
    <collision><origin xyz="-0.196125 0 0.0165" rpy="0 1.570796327 0"/><geometry><cylinder radius="0.038" length="0.39225"/></geometry></collision>
    <collision><origin xyz="-0.39225 0 0.01165"/><geometry><cylinder radius="0.039" length="0.1047"/></geometry></collision>
  </link>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/>
    <origin xyz="-0.425 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.141593" upper="3.141593" velocity="3.141593" effort="150"/>
  </joint>
  <link name="wrist_1_link">
    <collision><origin xyz="0 0.00485 0" rpy="1.570796327 0 0"/><geometry><cylinder radius="0.039" length="0.1047"/></geometry></collision>
    <collision><origin xyz="0 0 -0.02275"/><geometry><cylinder radius="0.039" length="0.0455"/></geometry></collision>
  </link>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/><child link="wrist_1_link"/>
    <origin xyz="-0.39225 0 0.10915" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" velocity="3.141593" effort="28"/>
  </joint>
  <link name="wrist_2_link">
    <collision><origin xyz="0 -0.00485 0" rpy="1.570796327 0 0"/><geometry><cylinder radius="0.039" length="0.1047"/></geometry></collision>
    <collision><origin xyz="0 0 -0.02295"/><geometry><cylinder radius="0.039" length="0.0459"/></geometry></collision>
  </link>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/><child link="wrist_2_link"/>
    <origin xyz="0 -0.09465 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" velocity="3.141593" effort="28"/>
  </joint>
  <link name="wrist_3_link">
    <collision><origin xyz="0 0 -0.01725"/><geometry><cylinder radius="0.04" length="0.0345"/></geometry></collision>
  </link>
  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/><child link="wrist_3_link"/>
    <origin xyz="0 0.0823 0" rpy="1.570796327 3.141592654 3.141592654"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" velocity="3.141593" effort="28"/>
  </joint>
  <link name="flange"/>
  <joint name="wrist_3-flange" type="fixed">
    <parent link="wrist_3_link"/><child link="flange"/>
    <origin xyz="0 0 0" rpy="0 -1.570796327 -1.570796327"/>
  </joint>
  <link name="tool0"/>
  <joint name="flange-tool0" type="fixed">
    <parent link="flange"/><child link="tool0"/>
    <origin xyz="0 0 0" rpy="1.570796327 0 1.570796327"/>
  </joint>
</robot>
