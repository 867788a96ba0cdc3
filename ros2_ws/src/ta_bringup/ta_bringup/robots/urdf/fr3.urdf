<?xml version="1.0"?>
<!-- A Franka Research 3 with the Franka Hand. Names, joint origins and limits are those of franka_description.
     The meshes are the Panda's, whose bounds are within 6 mm of the FR3's. MuJoCo derives the masses from them. -->
<robot name="fr3">
  <link name="fr3_link0">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link0.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/link0.stl"/></geometry></collision>
  </link>
  <link name="fr3_link1">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link1.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/link1.stl"/></geometry></collision>
  </link>
  <joint name="fr3_joint1" type="revolute">
    <parent link="fr3_link0"/><child link="fr3_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.7437" upper="2.7437" velocity="2.62" effort="87"/>
  </joint>
  <link name="fr3_link2">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link2.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/link2.stl"/></geometry></collision>
  </link>
  <joint name="fr3_joint2" type="revolute">
    <parent link="fr3_link1"/><child link="fr3_link2"/>
    <origin xyz="0 0 0" rpy="-1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.7837" upper="1.7837" velocity="2.62" effort="87"/>
  </joint>
  <link name="fr3_link3">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link3.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/link3.stl"/></geometry></collision>
  </link>
  <joint name="fr3_joint3" type="revolute">
    <parent link="fr3_link2"/><child link="fr3_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.9007" upper="2.9007" velocity="2.62" effort="87"/>
  </joint>
  <link name="fr3_link4">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link4.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/link4.stl"/></geometry></collision>
  </link>
  <joint name="fr3_joint4" type="revolute">
    <parent link="fr3_link3"/><child link="fr3_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.0421" upper="-0.1518" velocity="2.62" effort="87"/>
  </joint>
  <link name="fr3_link5">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link5.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/link5.stl"/></geometry></collision>
  </link>
  <joint name="fr3_joint5" type="revolute">
    <parent link="fr3_link4"/><child link="fr3_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.8065" upper="2.8065" velocity="5.26" effort="12"/>
  </joint>
  <link name="fr3_link6">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link6.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/link6.stl"/></geometry></collision>
  </link>
  <joint name="fr3_joint6" type="revolute">
    <parent link="fr3_link5"/><child link="fr3_link6"/>
    <origin xyz="0 0 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="0.5445" upper="4.5169" velocity="4.18" effort="12"/>
  </joint>
  <link name="fr3_link7">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/link7.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/link7.stl"/></geometry></collision>
  </link>
  <joint name="fr3_joint7" type="revolute">
    <parent link="fr3_link6"/><child link="fr3_link7"/>
    <origin xyz="0.088 0 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.0159" upper="3.0159" velocity="5.26" effort="12"/>
  </joint>
  <link name="fr3_link8"/>
  <joint name="fr3_joint8" type="fixed">
    <parent link="fr3_link7"/><child link="fr3_link8"/>
    <origin xyz="0 0 0.107" rpy="0 0 0"/>
  </joint>
  <link name="fr3_hand">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/hand.dae"/></geometry></visual>
    <collision><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/collision/hand.stl"/></geometry></collision>
  </link>
  <joint name="fr3_hand_joint" type="fixed">
    <parent link="fr3_link8"/><child link="fr3_hand"/>
    <origin xyz="0 0 0" rpy="0 0 -0.785398163"/>
  </joint>
  <link name="fr3_hand_tcp"/>
  <joint name="fr3_hand_tcp_joint" type="fixed">
    <parent link="fr3_hand"/><child link="fr3_hand_tcp"/>
    <origin xyz="0 0 0.1034" rpy="0 0 0"/>
  </joint>
  <link name="fr3_leftfinger">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/finger.dae"/></geometry></visual>
    <collision><origin xyz="0 0.0185 0.011"/><geometry><box size="0.022 0.015 0.02"/></geometry></collision>
    <collision><origin xyz="0 0.0068 0.0022"/><geometry><box size="0.022 0.0088 0.0038"/></geometry></collision>
    <collision><origin xyz="0 0.0159 0.02835" rpy="0.523599 0 0"/><geometry><box size="0.0175 0.007 0.0235"/></geometry></collision>
    <collision><origin xyz="0 0.00758 0.04525"/><geometry><box size="0.0175 0.0152 0.0185"/></geometry></collision>
  </link>
  <joint name="fr3_finger_joint1" type="prismatic">
    <parent link="fr3_hand"/><child link="fr3_leftfinger"/>
    <origin xyz="0 0 0.0584" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.04" velocity="0.2" effort="100"/>
  </joint>
  <link name="fr3_rightfinger">
    <visual><geometry><mesh filename="package://example-robot-data/robots/panda_description/meshes/visual/finger.dae"/></geometry></visual>
    <collision><origin xyz="0 0.0185 0.011"/><geometry><box size="0.022 0.015 0.02"/></geometry></collision>
    <collision><origin xyz="0 0.0068 0.0022"/><geometry><box size="0.022 0.0088 0.0038"/></geometry></collision>
    <collision><origin xyz="0 0.0159 0.02835" rpy="0.523599 0 0"/><geometry><box size="0.0175 0.007 0.0235"/></geometry></collision>
    <collision><origin xyz="0 0.00758 0.04525"/><geometry><box size="0.0175 0.0152 0.0185"/></geometry></collision>
  </link>
  <joint name="fr3_finger_joint2" type="prismatic">
    <parent link="fr3_hand"/><child link="fr3_rightfinger"/>
    <origin xyz="0 0 0.0584" rpy="0 0 3.141592654"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.04" velocity="0.2" effort="100"/>
    <mimic joint="fr3_finger_joint1" multiplier="1"/>
  </joint>
</robot>
