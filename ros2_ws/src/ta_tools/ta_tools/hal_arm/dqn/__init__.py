"""Training of `planner:=dqn`, the arm's high level."""
