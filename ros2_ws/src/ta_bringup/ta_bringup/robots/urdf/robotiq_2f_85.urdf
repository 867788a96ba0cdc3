<?xml version="1.0"?>
<!-- A Robotiq 2F-85 on its coupling. Names, joint origins and ranges are those of ros2_robotiq_gripper.
     The boxes are sized from its collision meshes. robotiq_85_grasp_link is 1 cm short of the closed fingertips. -->
<robot name="robotiq_2f_85">
  <link name="ur_to_robotiq_link">
    <collision><origin xyz="0 0 0.0055"/><geometry><cylinder radius="0.0375" length="0.011"/></geometry></collision>
  </link>
  <link name="robotiq_85_base_link">
    <collision><origin xyz="0 0 0.025"/><geometry><cylinder radius="0.04" length="0.05"/></geometry></collision>
    <collision><origin xyz="0 0 0.064"/><geometry><box size="0.08 0.052 0.028"/></geometry></collision>
  </link>
  <joint name="robotiq_85_base_joint" type="fixed">
    <parent link="ur_to_robotiq_link"/><child link="robotiq_85_base_link"/>
    <origin xyz="0 0 0.011" rpy="0 0 0"/>
  </joint>
  <link name="robotiq_85_grasp_link"/>
  <joint name="robotiq_85_grasp_joint" type="fixed">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_grasp_link"/>
    <origin xyz="0 0 0.153" rpy="0 0 1.570796327"/>
  </joint>
  <link name="robotiq_85_left_knuckle_link">
    <collision><origin xyz="0.015 0 0"/><geometry><box size="0.045 0.0166 0.02"/></geometry></collision>
  </link>
  <joint name="robotiq_85_left_knuckle_joint" type="revolute">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_left_knuckle_link"/>
    <origin xyz="0.03060114 0 0.05490452" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.8" velocity="2" effort="50"/>
  </joint>
  <link name="robotiq_85_left_finger_link">
    <collision><origin xyz="0.001 0 0.0235"/><geometry><box size="0.025 0.027 0.0595"/></geometry></collision>
  </link>
  <joint name="robotiq_85_left_finger_joint" type="fixed">
    <parent link="robotiq_85_left_knuckle_link"/><child link="robotiq_85_left_finger_link"/>
    <origin xyz="0.03152616 0 -0.00376347" rpy="0 0 0"/>
  </joint>
  <link name="robotiq_85_left_inner_knuckle_link">
    <collision><origin xyz="0.0186 0 0.0217" rpy="0 0.708 0"/><geometry><box size="0.012 0.035 0.069"/></geometry></collision>
  </link>
  <joint name="robotiq_85_left_inner_knuckle_joint" type="revolute">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_left_inner_knuckle_link"/>
    <origin xyz="0.0127 0 0.06142" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.8" velocity="2" effort="50"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="1"/>
  </joint>
  <link name="robotiq_85_left_finger_tip_link">
    <collision><origin xyz="-0.0219 0 0.0322"/><geometry><box size="0.0068 0.022 0.0376"/></geometry></collision>
    <collision><origin xyz="-0.01 0 0.0237" rpy="0 -0.48 0"/><geometry><box size="0.008 0.024 0.046"/></geometry></collision>
    <collision><origin xyz="-0.009 0 0.003"/><geometry><box size="0.027 0.027 0.018"/></geometry></collision>
  </link>
  <joint name="robotiq_85_left_finger_tip_joint" type="revolute">
    <parent link="robotiq_85_left_finger_link"/><child link="robotiq_85_left_finger_tip_link"/>
    <origin xyz="0.00563134 0 0.04718515" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="-0.8" upper="0" velocity="2" effort="50"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="-1"/>
  </joint>
  <link name="robotiq_85_right_knuckle_link">
    <collision><origin xyz="-0.015 0 0"/><geometry><box size="0.045 0.0166 0.02"/></geometry></collision>
  </link>
  <joint name="robotiq_85_right_knuckle_joint" type="revolute">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_right_knuckle_link"/>
    <origin xyz="-0.03060114 0 0.05490452" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="-0.8" upper="0" velocity="2" effort="50"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="-1"/>
  </joint>
  <link name="robotiq_85_right_finger_link">
    <collision><origin xyz="-0.001 0 0.0235"/><geometry><box size="0.025 0.027 0.0595"/></geometry></collision>
  </link>
  <joint name="robotiq_85_right_finger_joint" type="fixed">
    <parent link="robotiq_85_right_knuckle_link"/><child link="robotiq_85_right_finger_link"/>
    <origin xyz="-0.03152616 0 -0.00376347" rpy="0 0 0"/>
  </joint>
  <link name="robotiq_85_right_inner_knuckle_link">
    <collision><origin xyz="-0.0186 0 0.0217" rpy="0 -0.708 0"/><geometry><box size="0.012 0.035 0.069"/></geometry></collision>
  </link>
  <joint name="robotiq_85_right_inner_knuckle_joint" type="revolute">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_right_inner_knuckle_link"/>
    <origin xyz="-0.0127 0 0.06142" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="-0.8" upper="0" velocity="2" effort="50"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="-1"/>
  </joint>
  <link name="robotiq_85_right_finger_tip_link">
    <collision><origin xyz="0.0219 0 0.0322"/><geometry><box size="0.0068 0.022 0.0376"/></geometry></collision>
    <collision><origin xyz="0.01 0 0.0237" rpy="0 0.48 0"/><geometry><box size="0.008 0.024 0.046"/></geometry></collision>
    <collision><origin xyz="0.009 0 0.003"/><geometry><box size="0.027 0.027 0.018"/></geometry></collision>
  </link>
  <joint name="robotiq_85_right_finger_tip_joint" type="revolute">
    <parent link="robotiq_85_right_finger_link"/><child link="robotiq_85_right_finger_tip_link"/>
    <origin xyz="-0.00563134 0 0.04718515" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.8" velocity="2" effort="50"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="1"/>
  </joint>
</robot>
