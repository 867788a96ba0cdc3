"""The planners that `planner:=` selects and that need nothing but the scene."""

from functools import partial
from pathlib import Path

from ta_core.plugins import is_plugin, make_plugin
from ta_core.profile import Profile

from ta_language_planner.execution import Execution
from ta_language_planner.executive import Planner
from ta_language_planner.own_planner import OwnExecution


def load_planner(name: str, profile: Profile, weights: Path | None) -> Planner:
    """`search`, `dqn` or a user's own. None stands for the shipped weights. Raises TaskError."""
    if is_plugin(name):
        return partial(OwnExecution, planner=make_plugin(name, profile, weights, "propose"))
    if name == "dqn":
        from ta_language_planner import dqn  # It needs torch.

        return dqn.load_planner(weights)
    return Execution
