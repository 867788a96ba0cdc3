# An SO-101 follower. Metres, radians and seconds, unless noted.
version: 1
name: so101
base_frame: base_link
urdf_package: ta_bringup
urdf: robots/urdf/so101.urdf

table:
  height: -0.0024  # The base's underside is this far below its frame.

workspace:
  x: [0.125, 0.265]
  y: [-0.14, 0.14]
  scale: 0.625  # Cubes of 25 mm.

# Measured from the URDF's collision geometry. Heights count up from the tool frame.
hand:
  max_opening: 0.06
  slack: 0.012
  finger_width: 0.014
  finger_thickness: 0.017
  finger_reach: 0.0085
  palm_height: 0.028
  palm_length: 0.09
  palm_width: 0.028
  wrist_height: 0.054
  wrist_radius: 0.055

arm:
  joints: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll]
  home: [0.0, -1.2, -0.2, 1.2, 0.0]
  tool_frame: gripper_frame_link  # On the fixed jaw's face.
  tool_offset: {rpy: [0.0, 0.0, 90.0]}  # degrees
  # Just under what feetech_ros2_driver sets in the servos.
  max_velocity: [3.0, 3.0, 3.0, 3.0, 3.0]
  max_acceleration: [7.0, 7.0, 7.0, 7.0, 7.0]
  max_jerk: [3500.0, 3500.0, 3500.0, 3500.0, 3500.0]
  command_topic: arm_controller/joint_trajectory
  joint_state_topic: joint_states
  joint_state_rate: 50.0
  description_topic: follower/robot_description

gripper:
  joints: [gripper]
  pads:
    - {link: gripper_link, position: [-0.0079, 0.0, -0.098]}
    - {link: moving_jaw_so101_v1_link, position: [-0.0123, -0.072, 0.019]}
  command_topic: gripper_controller/joint_trajectory
  speed: 0.08
  force: 8.0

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
  position: [0.50, 0.0, 0.51]
  rpy: [-147.5, 0.0, 90.0]  # degrees
  simulated: {color_encoding: yuv422_yuy2, row_padding: 32}

# On hardware: so101-ros-physical-ai, whose one controller has the jaw too.
driver:
  arm_topic: follower/trajectory_controller/joint_trajectory
  gripper: arm_joint
  joint_state_topics: [follower/joint_states]
  joint_state_rate: 100
  servo_lag: 0.05
  backlash: 0.02
  squeeze: 0.015

safety:
  keep_out: []  # Such as [{name: laptop, x: [0.0, 0.3], y: [0.25, 0.5], z: [0.0, 0.25]}]
