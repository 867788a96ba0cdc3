# One move of one object.

string text                     # In words: "put the red cube on the blue cube".
string statement                # With track ids: "on(#3, #1)". The first id is what moves.
geometry_msgs/Pose[<=1] target  # Where its centre should end. Empty leaves that to the low level.
string skill                    # "pick_and_place" or "push". Empty leaves that to the low level.
