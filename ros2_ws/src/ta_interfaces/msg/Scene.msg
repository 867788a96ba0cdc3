# Everything on the table at one moment.

std_msgs/Header header  # When the image was taken, and the robot's base frame.
SceneObject[] objects
bool arm_clear          # Whether the arm hid no part of the work area.
string fault            # Why the newest image was of no use, if it was not. The rest is then an older one's.
