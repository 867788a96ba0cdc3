# A Franka Research 3. Metres, radians and seconds, unless noted.
version: 1
name: fr3
base_frame: fr3_link0
urdf_package: ta_bringup
urdf: robots/urdf/fr3.urdf

table:
  height: 0.0  # Of its top, in the base frame.

workspace:
  x: [0.30, 0.70]
  y: [-0.30, 0.30]

# Measured from the URDF's collision geometry. Heights count up from the tool frame.
hand:
  max_opening: 0.08
  slack: 0.016
  finger_width: 0.018
  finger_thickness: 0.022
  finger_reach: 0.0095
  palm_height: 0.0374
  palm_length: 0.208
  palm_width: 0.064
  wrist_height: 0.103
  wrist_radius: 0.089

arm:
  joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
  home: [0.0, -0.4373, 0.0, -2.1275, 0.0, 1.6902, 0.7854]
  tool_frame: fr3_hand_tcp
  # The speeds are the Panda's, which are lower. The rest are libfranka's limits.
  max_velocity: [2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61]
  max_acceleration: [10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0]
  max_jerk: [5000.0, 5000.0, 5000.0, 5000.0, 5000.0, 5000.0, 5000.0]
  command_topic: arm_controller/joint_trajectory
  joint_state_topic: joint_states
  joint_state_rate: 50.0

gripper:
  joints: [fr3_finger_joint1, fr3_finger_joint2]
  command_topic: gripper_controller/joint_trajectory
  speed: 0.05
  force: 20.0

# Across the table, facing the robot, 57.5 degrees down. On hardware the pose comes from `./ta calibrate`.
# A RealSense's topics start with camera/camera/, and it needs align_depth.enable:=true.
camera:
  color_topic: camera/color/image_raw
  depth_topic: camera/aligned_depth_to_color/image_raw
  info_topic: camera/color/camera_info
  frame: camera_color_optical_frame
  rate: 5.0
  width: 640
  height: 480
  fov: 38.0  # vertical, degrees
  position: [1.03, 0.0, 0.90]
  rpy: [-147.5, 0.0, 90.0]  # degrees
  simulated: {distortion: [-0.055, 0.065, 0.0005, -0.0007, -0.02]}

# On hardware: franka_ros2. Its /joint_states repeats old values, so the sources are read instead.
driver:
  arm_topic: fr3_arm_controller/joint_trajectory
  arm_action: fr3_arm_controller/follow_joint_trajectory
  gripper: franka
  gripper_name: franka_gripper/gripper_action
  joint_state_topics: [franka/joint_states, franka_gripper/joint_states]
  joint_state_rate: 1000
  servo_lag: 0.01
  backlash: 0.01

safety:
  keep_out: []  # Such as [{name: monitor, x: [0.2, 0.8], y: [0.55, 0.7], z: [0.0, 0.5]}]
