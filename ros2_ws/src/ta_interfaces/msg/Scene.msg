# Everything on the table at one moment.

std_msgs/Header header  # When the image was taken, and the robot's base frame.
SceneObject[] objects
bool arm_clear          # Whether the arm hid no part of the work area.
