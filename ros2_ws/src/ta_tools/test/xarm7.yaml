# A UFACTORY xArm 7 with a Robotiq 2F-85: an arm that the stack knows only from this file.
version: 1
name: xarm7
base_frame: link_base
urdf_distribution: example-robot-data
urdf: cmeel.prefix/share/example-robot-data/robots/xarm_description/urdf/xarm7.urdf

workspace:
  x: [0.26, 0.56]
  y: [-0.25, 0.25]

hand:
  max_opening: 0.084
  slack: 0.016
  finger_width: 0.024
  finger_thickness: 0.022
  finger_reach: 0.01
  palm_height: 0.036
  palm_length: 0.154
  palm_width: 0.08
  wrist_height: 0.195
  wrist_radius: 0.13

arm:
  joints: [joint1, joint2, joint3, joint4, joint5, joint6, joint7]
  home: [0.0, -0.6, 0.0, 1.2, 0.0, 1.8, 0.0]
  tool_frame: robotiq_85_grasp_link
  max_velocity: [2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0]
  max_acceleration: [6.0, 6.0, 6.0, 6.0, 6.0, 6.0, 6.0]
  max_jerk: [3000.0, 3000.0, 3000.0, 3000.0, 3000.0, 3000.0, 3000.0]
  command_topic: arm_controller/joint_trajectory
  joint_state_topic: joint_states
  joint_state_rate: 50.0

gripper:
  urdf_package: ta_bringup
  urdf: robots/urdf/robotiq_2f_85.urdf
  mount: {link: link_eef}
  joints: [robotiq_85_left_knuckle_joint]
  pads:
    - {link: robotiq_85_left_finger_tip_link, position: [-0.0253, 0.0, 0.04]}
    - {link: robotiq_85_right_finger_tip_link, position: [0.0253, 0.0, 0.04]}
  command_topic: gripper_controller/joint_trajectory
  speed: 0.05
  force: 40.0

camera:
  color_topic: camera/color/image_raw
  depth_topic: camera/aligned_depth_to_color/image_raw
  info_topic: camera/color/camera_info
  frame: camera_color_optical_frame
  rate: 5.0
  width: 640
  height: 480
  fov: 38.0
  position: [0.94, 0.0, 0.90]
  rpy: [-147.5, 0.0, 90.0]
