"""The parts that launch arguments select, loaded for a batch run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ta_bringup.arguments import with_defaults
from ta_core.plugins import is_plugin, make_plugin
from ta_core.profile import Profile
from ta_core.signals import Frame
from ta_language_planner.execution import Execution
from ta_language_planner.executive import Planner
from ta_language_planner.planners import load_planner
from ta_low_level.policies import GEOMETRIC, Policy, load_policy
from ta_perception.detector import Detector
from ta_perception.naming.namer import Namer

if TYPE_CHECKING:
    from ta_world_model.arm_model import ArmModel

PART_ARGUMENTS = (
    "preset",
    "planner",
    "policy",
    "encoder",
    "detector",
    "world_model",
    "planner_weights",
    "palme_weights",
    "dqn_weights",
    "policy_weights",
    "world_model_weights",
    "own_weights",
)


@dataclass(frozen=True)
class Parts:
    """Left as they are, the fields are the geometric teachers."""

    planner: Planner = Execution
    policy: Policy = GEOMETRIC
    on_frame: Callable[[Frame], None] = lambda _: None
    """Is shown each camera frame before the planner is shown its scene."""
    world_model: "ArmModel | None" = None
    detector: Detector | None = None
    namer: Namer = field(default_factory=Namer)


def load_parts(profile: Profile, given: Mapping[str, str]) -> Parts:
    """`given` holds launch arguments. Raises TaskError for weights that cannot be read."""
    arguments = with_defaults(given)
    own = folder(arguments["own_weights"])

    def weights(part: str, argument: str) -> Path | None:
        return own if is_plugin(arguments[part]) else folder(arguments[argument])

    policy = load_policy(arguments["policy"], weights("policy", "policy_weights"), profile)
    detector = None
    if is_plugin(arguments["detector"]):
        detector = make_plugin(arguments["detector"], profile, own, "detect")
    # Imported only when chosen, since each needs torch.
    world_model = None
    if arguments["world_model"] == "true":
        from ta_world_model.arm_model import ArmModel

        world_model = ArmModel.load(folder(arguments["world_model_weights"]))
    if arguments["planner"] == "palme":
        from ta_tools.palme.bundle import Bundle

        bundle = Bundle(profile, folder(arguments["palme_weights"]), arguments["encoder"])
        return Parts(bundle.pilot, policy, bundle.show, world_model, detector)
    planner = load_planner(arguments["planner"], profile, weights("planner", "dqn_weights"))
    return Parts(planner, policy, world_model=world_model, detector=detector)


def folder(argument: str) -> Path | None:
    """None stands for the shipped weights."""
    return Path(argument).expanduser() if argument else None
