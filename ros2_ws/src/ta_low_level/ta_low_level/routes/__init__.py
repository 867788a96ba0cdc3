"""From a pose of the hand to a timed, collision-free motion. Nothing here knows the time."""

from ta_low_level.routes.reach import hand_pose
from ta_low_level.routes.router import Route, Router

__all__ = ["Route", "Router", "hand_pose"]
