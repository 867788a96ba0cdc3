"""Following a route, step by step: what is sent, and whether the robot and the table agree."""
