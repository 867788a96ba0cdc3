# A Franka Panda. Metres, radians and seconds, unless noted.
version: 1
name: panda
base_frame: panda_link0
urdf_distribution: example-robot-data
urdf: cmeel.prefix/share/example-robot-data/robots/panda_description/urdf/panda.urdf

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
  joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
  home: [0.0, -0.4373, 0.0, -2.1275, 0.0, 1.6902, 0.7854]
  tool_frame: panda_hand_tcp
  # The maker's limits. Those on position and torque are in the URDF.
  max_velocity: [2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61]
  max_acceleration: [15.0, 7.5, 10.0, 12.5, 15.0, 20.0, 20.0]
  max_jerk: [7500.0, 3750.0, 5000.0, 6250.0, 7500.0, 10000.0, 10000.0]
  command_topic: arm_controller/joint_trajectory
  joint_state_topic: joint_states
  joint_state_rate: 50.0

gripper:
  joints: [panda_finger_joint1, panda_finger_joint2]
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
  arm_topic: panda_arm_controller/joint_trajectory
  arm_action: panda_arm_controller/follow_joint_trajectory
  gripper: franka
  gripper_name: franka_gripper/gripper_action
  joint_state_topics: [franka/joint_states, franka_gripper/joint_states]
  joint_state_rate: 1000
  servo_lag: 0.01
  backlash: 0.01

safety:
  keep_out: []  # Such as [{name: monitor, x: [0.2, 0.8], y: [0.55, 0.7], z: [0.0, 0.5]}]
