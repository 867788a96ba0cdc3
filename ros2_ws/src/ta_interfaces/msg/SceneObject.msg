# A rigid, upright thing, in the frame of its Scene.

int32 id                       # The same for as long as the object is tracked.
string label                   # Free text: "cube", "bowl".
string color                   # Free text: "red".
geometry_msgs/Pose pose        # The centre of its bounding box.
geometry_msgs/Vector3 extents  # The sides of that box, in metres.
bool visible                   # False while it is hidden and its pose is only remembered.
float32[] points               # x, y, z of points on its surface, in the frame of `pose`. None for a plain shape.
