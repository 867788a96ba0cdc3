<?xml version="1.0"?>
<!-- An SO-101 follower. Names, joint origins and ranges are those of SO-ARM100's so101_new_calib.urdf.
     Boxes stand in for its meshes, whose hulls would fill the gap between the jaws. -->
<robot name="so101">
  <link name="base_link">
    <collision><origin xyz="0.0211 0 0.0336"/><geometry><box size="0.087 0.111 0.072"/></geometry></collision>
    <collision><origin xyz="-0.0272 0 0.0474"/><geometry><box size="0.0076 0.051 0.042"/></geometry></collision>
  </link>
  <link name="shoulder_link">
    <collision><origin xyz="-0.0177 0 0.0041"/><geometry><box size="0.06 0.046 0.084"/></geometry></collision>
    <collision><origin xyz="-0.0316 0.0012 -0.0372"/><geometry><box size="0.038 0.055 0.0544"/></geometry></collision>
  </link>
  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/><child link="shoulder_link"/>
    <origin xyz="0.0388353 0 0.0624" rpy="3.141592654 0 -3.141592654"/>
    <axis xyz="0 0 1"/><limit lower="-1.91986" upper="1.91986" velocity="10" effort="2.9"/>
  </joint>
  <link name="upper_arm_link">
    <collision><origin xyz="-0.0591 0 0.0202"/><geometry><box size="0.142 0.0245 0.0673"/></geometry></collision>
    <collision><origin xyz="-0.1126 -0.0155 0.0183"/><geometry><box size="0.025 0.0454 0.04"/></geometry></collision>
  </link>
  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="-0.0303992 -0.0182778 -0.0542" rpy="-1.570796327 -1.570796327 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.74533" upper="1.74533" velocity="10" effort="2.9"/>
  </joint>
  <link name="lower_arm_link">
    <collision><origin xyz="-0.0533 0 0.0202"/><geometry><box size="0.131 0.024 0.0644"/></geometry></collision>
    <collision><origin xyz="-0.1047 0.0034 0.02"/><geometry><box size="0.028 0.037 0.0564"/></geometry></collision>
    <collision><origin xyz="-0.1224 0.0052 0.0183"/><geometry><box size="0.0454 0.025 0.04"/></geometry></collision>
  </link>
  <joint name="elbow_flex" type="revolute">
    <parent link="upper_arm_link"/><child link="lower_arm_link"/>
    <origin xyz="-0.11257 -0.028 0" rpy="0 0 1.570796327"/>
    <axis xyz="0 0 1"/><limit lower="-1.69" upper="1.69" velocity="10" effort="2.9"/>
  </joint>
  <link name="wrist_link">
    <collision><origin xyz="-0.0022 -0.0269 0.0222"/><geometry><box size="0.0357 0.0778 0.0623"/></geometry></collision>
  </link>
  <joint name="wrist_flex" type="revolute">
    <parent link="lower_arm_link"/><child link="wrist_link"/>
    <origin xyz="-0.1349 0.0052 0" rpy="0 0 -1.570796327"/>
    <axis xyz="0 0 1"/><limit lower="-1.65806" upper="1.65806" velocity="10" effort="2.9"/>
  </joint>
  <link name="gripper_link">
    <collision><origin xyz="-0.0024 -0.002 -0.0185"/><geometry><box size="0.0656 0.052 0.039"/></geometry></collision>
    <collision><origin xyz="-0.02425 0 -0.051"/><geometry><box size="0.0219 0.026 0.026"/></geometry></collision>
    <collision><origin xyz="-0.0191 0 -0.074"/><geometry><box size="0.015 0.017 0.02"/></geometry></collision>
    <collision><origin xyz="-0.0147 0 -0.0892"/><geometry><box size="0.0096 0.014 0.0104"/></geometry></collision>
    <collision><origin xyz="-0.0115 0 -0.0994"/><geometry><box size="0.0072 0.01 0.01"/></geometry></collision>
  </link>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist_link"/><child link="gripper_link"/>
    <origin xyz="0 -0.0611 0.0181" rpy="1.570796327 0.0486795 3.141592654"/>
    <axis xyz="0 0 1"/><limit lower="-2.74385" upper="2.84121" velocity="10" effort="2.9"/>
  </joint>
  <link name="gripper_frame_link"/>
  <joint name="gripper_frame_joint" type="fixed">
    <parent link="gripper_link"/><child link="gripper_frame_link"/>
    <origin xyz="-0.0079 -0.000218121 -0.0981274" rpy="0 3.141592654 0"/>
  </joint>
  <link name="moving_jaw_so101_v1_link">
    <collision><origin xyz="0 -0.0063 0.019"/><geometry><box size="0.02 0.0326 0.048"/></geometry></collision>
    <collision><origin xyz="-0.0008 -0.0423 0.019"/><geometry><box size="0.015 0.0394 0.02"/></geometry></collision>
    <collision><origin xyz="-0.004 -0.067 0.019"/><geometry><box size="0.0126 0.01 0.014"/></geometry></collision>
    <collision><origin xyz="-0.0084 -0.077 0.019"/><geometry><box size="0.0078 0.01 0.01"/></geometry></collision>
  </link>
  <joint name="gripper" type="revolute">
    <parent link="gripper_link"/><child link="moving_jaw_so101_v1_link"/>
    <origin xyz="0.0202 0.0188 -0.0234" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-0.174533" upper="1.74533" velocity="10" effort="2.9"/>
  </joint>
</robot>
