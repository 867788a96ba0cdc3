"""The policies that `policy:=` selects. Each picks a skill and its parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction
from ta_core.plugins import is_plugin, make_plugin
from ta_core.profile import Profile
from ta_core.scene import Scene

from ta_low_level.chooser import NAME, Choice, choose
from ta_low_level.own_policy import Follower


@dataclass(frozen=True)
class Policy:
    name: str
    """As results name it."""
    choose: Callable[[Instruction, Scene, Profile], Choice]
    needs_images: bool = False


POLICIES = ("geometric", "hir")
GEOMETRIC = Policy(NAME, choose)


def load_policy(name: str, weights: Path | None = None, profile: Profile | None = None) -> Policy:
    """`weights` is a folder from `./ta train hir`. None stands for the shipped ones.

    A user's own policy is made from `profile` and `weights`.
    """
    if profile and is_plugin(name):
        own = make_plugin(name, profile, weights, "act")
        return Policy(type(own).__name__, Follower(own).choose, needs_images=True)
    if name == "hir":
        from ta_low_level.hir.policy import LearnedChooser  # Only this one needs torch.

        return Policy("learned skills", LearnedChooser.load(weights).choose)
    if name != "geometric":
        raise TaskError(ErrorCode.BAD_INPUT, f"There is no policy {name!r}. Use geometric or hir.")
    return GEOMETRIC
