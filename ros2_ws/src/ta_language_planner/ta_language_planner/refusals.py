"""Why the search finds no way, in words that tell the user what to change."""

import numpy as np
from ta_core import captioner
from ta_core.checker import Fact
from ta_core.errors import ErrorCode, TaskError
from ta_core.placement import Placer
from ta_core.scene import CONTACT, Scene, SceneObject
from ta_core.workspace import Workspace


def out_of_reach(item: SceneObject, scene: Scene, area: Workspace) -> TaskError:
    name = captioner.name(item, scene, area)
    return _impossible(f"I cannot reach {name}, so far outside the work area. Put it back by hand.")


def walled_in(item: SceneObject, scene: Scene, area: Workspace) -> TaskError:
    name = captioner.name(item, scene, area)
    return _impossible(f"My fingers do not fit round {name}. Make room beside it.")


def must_stay(item: SceneObject, scene: Scene, area: Workspace) -> TaskError:
    name = captioner.name(item, scene, area)
    return _impossible(f"I cannot do that without moving {name}, which you asked me to leave.")


def no_place(fact: Fact, scene: Scene, placer: Placer) -> TaskError | None:
    """Why the subject of `fact` has no place however much is cleared, where the cause is plain."""
    item, area = scene[fact.subject], placer.area
    name = captioner.name(item, scene, area)
    if not placer.hand.fits(item):
        why = placer.hand.misfit(item)
        if not item.slides or item.bottom > CONTACT:
            return _impossible(f"I can neither lift nor push {name}: {why}. Move it by hand.")
        if fact.name in ("on", "in"):
            return _impossible(f"I cannot lift {name}: {why}. I can only push it.")
    for anchor in (scene[i] for i in fact.anchors):
        other = captioner.name(anchor, scene, area)
        if area.inset(np.array(anchor.xy)) < 0:
            return _impossible(f"I work only inside the work area. Move {other} into it first.")
        if fact.name == "in":
            return _impossible(f"There is no room for {name} in {other}. Choose another place.")
    return None


def _impossible(message: str) -> TaskError:
    return TaskError(ErrorCode.IMPOSSIBLE, message)
