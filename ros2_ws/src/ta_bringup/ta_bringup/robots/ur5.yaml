# A Universal Robots UR5 with a Robotiq 2F-85. Metres, radians and seconds, unless noted.
version: 1
name: ur5
base_frame: base_link  # The pendant's frame is `base`, which is turned by 180 degrees.
urdf_package: ta_bringup
urdf: robots/urdf/ur5.urdf

table:
  height: 0.0  # Of its top, in the base frame.
  heading: 0.0  # From the base frame's x axis to the work area, in degrees.

workspace:
  x: [0.30, 0.70]
  y: [-0.30, 0.30]

# Measured from the URDF's collision geometry. Heights count up from the tool frame.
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
  wrist_radius: 0.14

arm:
  joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
  home: [-0.35, -1.85, 1.3, -1.0208, -1.5708, -0.35]
  tool_frame: robotiq_85_grasp_link
  # The speeds are the maker's limits. It publishes none on acceleration or jerk.
  max_velocity: [3.14, 3.14, 3.14, 3.14, 3.14, 3.14]
  max_acceleration: [10.0, 10.0, 10.0, 10.0, 10.0, 10.0]
  max_jerk: [5000.0, 5000.0, 5000.0, 5000.0, 5000.0, 5000.0]
  command_topic: arm_controller/joint_trajectory
  joint_state_topic: joint_states
  joint_state_rate: 50.0

gripper:
  urdf_package: ta_bringup
  urdf: robots/urdf/robotiq_2f_85.urdf
  mount: {link: tool0}
  joints: [robotiq_85_left_knuckle_joint]
  pads:
    - {link: robotiq_85_left_finger_tip_link, position: [-0.0253, 0.0, 0.04]}
    - {link: robotiq_85_right_finger_tip_link, position: [0.0253, 0.0, 0.04]}
  command_topic: gripper_controller/joint_trajectory
  speed: 0.05
  force: 40.0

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
  simulated: {color_encoding: bgr8, depth_encoding: 32FC1, reliable: false}

# On hardware: ur_robot_driver and ros2_robotiq_gripper.
driver:
  arm_topic: scaled_joint_trajectory_controller/joint_trajectory
  arm_action: scaled_joint_trajectory_controller/follow_joint_trajectory
  gripper: parallel_gripper_command
  gripper_name: robotiq_gripper_controller/gripper_cmd
  joint_state_rate: 125
  speed_scaling_topic: speed_scaling_state_broadcaster/speed_scaling
  running_topic: io_and_status_controller/robot_program_running
  servo_lag: 0.03
  backlash: 0.002

safety:
  keep_out: []  # Such as [{name: monitor, x: [0.2, 0.8], y: [0.55, 0.7], z: [0.0, 0.5]}]
