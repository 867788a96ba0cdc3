"""The ways to move one object. Each plans routes, and has the robot follow them."""
