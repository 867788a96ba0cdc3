"""What every task produces: passages to train on, and episodes to be scored by."""

from collections.abc import Generator
from dataclasses import dataclass

from ta_core.scene import Scene
from ta_core.tokens import Floats, state_vectors
from ta_core.workspace import Workspace

from ta_tools.palme.labels import Labels

Exchange = tuple[str, str]
"""What follows the scene in the prefix, and what the model should write."""
Episode = Generator[tuple[Scene, str], str, bool]
"""Yields a scene and what follows it, is sent what the model wrote, and returns its success."""


def cued(answer: str, cues: list[str]) -> str:
    """Puts the words that pick out an object before the clause that names it: "red #2 beneath #0".

    The name is then the next word after them, as it is in the scene. A pretrained model already
    continues a phrase that it has seen, and is slow to learn to look a name up in any other way.
    """
    clauses = answer.split(" , ", len(cues) - 1)
    return " , ".join(f"{cue} {clause}".strip() for cue, clause in zip(cues, clauses, strict=False))


@dataclass(frozen=True)
class Passage:
    """One scene, and exchanges that each begin with it."""

    task: str
    state: Floats
    looks: tuple[str, ...]
    exchanges: tuple[Exchange, ...]
    labels: Labels | None = None

    @classmethod
    def of(
        cls,
        task: str,
        scene: Scene,
        area: Workspace,
        exchanges: list[Exchange],
        labels: Labels | None = None,
    ) -> "Passage":
        looks = tuple(f"{o.color} {o.label}" for o in scene)
        return cls(task, state_vectors(scene, area), looks, tuple(exchanges), labels)
