cmake_minimum_required(VERSION 3.20)
project(ta_interfaces)

find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  action/ExecuteTask.action
  action/FollowInstruction.action
  msg/AbstractState.msg
  msg/Boundary.msg
  msg/Instruction.msg
  msg/Match.msg
  msg/Scene.msg
  msg/SceneObject.msg
  msg/Subgoal.msg
  msg/Surprise.msg
  msg/TaskProgress.msg
  msg/Tokens.msg
  srv/Ask.srv
  srv/DisturbSim.srv
  srv/Find.srv
  srv/Imagine.srv
  srv/InjectFault.srv
  srv/NameObject.srv
  srv/ResetSim.srv
  DEPENDENCIES geometry_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
