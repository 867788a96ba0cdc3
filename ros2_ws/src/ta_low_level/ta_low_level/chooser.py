"""The geometric policy: which skill carries out an instruction, or why none can.

Its checks are also the vetoes on a learned policy.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from ta_core.bulk import footing
from ta_core.checker import Fact
from ta_core.clearance import Hand, body_clearance
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction
from ta_core.placement import resolve_instruction
from ta_core.profile import Profile
from ta_core.scene import CONTACT, Scene, SceneObject

from ta_low_level.control.robot import Action, Robot
from ta_low_level.skills.grasps import grasps, placings, seated
from ta_low_level.skills.pick_and_place import pick_and_place
from ta_low_level.skills.push import push, why_not_push

Skill = Callable[[Robot, Scene, SceneObject], Action[None]]

SKILLS: dict[str, Skill] = {"pick_and_place": pick_and_place, "push": push}
"""In order of preference."""
NAME = "geometric skills"


@dataclass(frozen=True)
class Choice:
    skill: Skill
    placed: SceneObject
    """The object as it should end."""
    vetoes: int = 0
    unproven: tuple[Fact, ...] = ()
    """What the move is only believed to bring about. A fresh view must confirm it."""
    decided_by: str = ""
    """Who chose, if the policy left the choice to another."""


class VetoedError(TaskError):
    """A learned policy has found no move that geometry allows."""

    def __init__(self, message: str, vetoes: int) -> None:
        super().__init__(ErrorCode.IMPOSSIBLE, message)
        self.vetoes = vetoes


def choose(instruction: Instruction, scene: Scene, profile: Profile) -> Choice:
    """Raises TaskError to refuse."""
    allowed = allowed_skills(instruction)
    wanted = resolve_instruction(instruction, scene, profile.workspace, profile.hand)
    placed = checked(wanted, scene, profile)
    objections = []
    for name in allowed:
        if not (why := objection(name, profile.hand, scene, placed)):
            return Choice(SKILLS[name], placed, decided_by=NAME)
        objections.append(why)
    raise _impossible(placed, f"{', and '.join(objections)}. Make room, or choose another move")


def allowed_skills(instruction: Instruction) -> list[str]:
    """Raises TaskError for an unknown skill, or a target that is no pose."""
    if instruction.skill not in ("", *SKILLS):
        message = f"There is no skill {instruction.skill!r}. Use {' or '.join(SKILLS)}, or none."
        raise TaskError(ErrorCode.BAD_INPUT, message)
    if (target := instruction.target) and not np.isfinite([*target.position, target.yaw]).all():
        raise TaskError(ErrorCode.BAD_INPUT, "The target pose must consist of finite numbers.")
    return [instruction.skill] if instruction.skill else list(SKILLS)


def require_free(item: SceneObject, scene: Scene, profile: Profile) -> None:
    """Whatever the skill and the place, the object must be free to go."""
    if not item.movable:
        raise _impossible(item, "stays where it is. Move something else")
    if load := scene.load(item):
        raise _impossible(item, f"carries the {load[-1].kind}. Move that first")
    if not profile.workspace.within_reach(item.xy):
        raise _impossible(item, "is far outside the work area. Put it back by hand")


def checked(wanted: SceneObject, scene: Scene, profile: Profile) -> SceneObject:
    """`wanted` seated on its surface. Raises TaskError unless it can go, and can stay there."""
    item, rest = scene[wanted.id], scene.without(wanted.id)
    require_free(item, scene, profile)
    if profile.workspace.inset(np.array(wanted.xy)) < -CONTACT:
        raise _impossible(item, "would end outside the work area. Choose a place inside")
    placed, support = seated(wanted, scene), rest.support(wanted)
    if not placed or (support and not _stays_on(placed, support)):
        raise _impossible(
            item, "would not stand there. Choose the table, a container or a flat top"
        )
    if body_clearance(placed, np.array(placed.xy), rest) < -CONTACT / 2:
        raise _impossible(item, "would run into another object there. Choose a free place")
    return placed


def objection(skill: str, hand: Hand, scene: Scene, placed: SceneObject) -> str:
    """Why a skill cannot make a move, as in "cannot be pushed, as ..."; empty if it can."""
    if skill == "push":
        return (why := why_not_push(scene, placed)) and f"cannot be pushed, as {why}"
    return (why := _why_not_lift(hand, scene, placed)) and f"cannot be lifted, as {why}"


def _stays_on(item: SceneObject, base: SceneObject) -> bool:
    if item.form or base.form:
        return base.has_flat_top and bool(footing(item, np.array(item.xy), base) > -CONTACT)
    return base.has_flat_top and item.gap(base) <= base.width / 2


def _why_not_lift(hand: Hand, scene: Scene, placed: SceneObject) -> str:
    if not hand.fits(placed):
        return hand.misfit(placed)
    if not (ways := grasps(hand, scene[placed.id], scene)):
        return "the hand has no room around it"
    if not any(placings(hand, way.hold, placed, scene) for way in ways):
        return "the hand has no room where it should go"
    return ""


def _impossible(item: SceneObject, fault: str) -> TaskError:
    return TaskError(ErrorCode.IMPOSSIBLE, f"The {item.kind} {fault}.")
