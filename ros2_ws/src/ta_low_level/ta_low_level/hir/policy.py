"""The learned policy: the network ranks the moves, and geometry vetoes what cannot be done.

Nothing here asks the checker whether a move is right. A wrong one is made, and then reported.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from ta_core.errors import TaskError
from ta_core.instruction import Instruction
from ta_core.placement import read_instruction
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array
from ta_core.workspace import Workspace
from ta_learning.sentences import Vocabulary
from ta_learning.weights import open_weights, save_weights, shipped
from torch.nn.functional import logsigmoid

from ta_low_level import chooser
from ta_low_level.chooser import SKILLS, Choice, VetoedError
from ta_low_level.hir import features
from ta_low_level.hir.network import MoveQ
from ta_low_level.hir.orders import Order, mark_of, order_for, order_to
from ta_low_level.hir.places import Places, places_for

SHIPPED = shipped("ta_low_level.hir")
_NAME = "hir"
_BELIEF = np.log(0.3)
"""The network proposes no place that it thinks less likely than this to fulfil the words."""
_MOST_VETOES = 8


class LearnedChooser:
    def __init__(self, words: Sequence[str], width: int) -> None:
        self.vocabulary, self._width = Vocabulary(words), width
        self.network = MoveQ(len(self.vocabulary), width).eval()

    @classmethod
    def load(cls, folder: Path | None = None) -> "LearnedChooser":
        """Raises TaskError if the folder holds no such weights. None is the shipped ones."""
        with open_weights(folder or SHIPPED, _NAME, "hir") as (tensors, config):
            loaded = cls(config["words"], config["width"])
            loaded.network.load_state_dict(tensors)
        return loaded

    def save(self, folder: Path, training: dict[str, object]) -> None:
        config = {"width": self._width, "words": self.vocabulary.words, "training": training}
        save_weights(folder, _NAME, self.network.state_dict(), config)

    def choose(self, instruction: Instruction, scene: Scene, profile: Profile) -> Choice:
        """Raises TaskError to refuse."""
        if not scene.is_plain:
            return chooser.choose(instruction, scene, profile)  # It learned only the plain shapes.
        skills, area = chooser.allowed_skills(instruction), profile.workspace
        item, facts = read_instruction(instruction, scene, area)
        chooser.require_free(item, scene, profile)
        marks = [mark_of(fact, scene, area) for fact in facts]
        orders = [order_for(f, scene, area) for f, m in zip(facts, marks, strict=True) if not m]
        if target := instruction.target:
            marks.append(replace(item, position=target.position, yaw=target.yaw))
        for mark in filter(None, marks):
            orders.insert(0, order_to(chooser.checked(mark, scene, profile), scene, area))
        return replace(self.follow(orders, scene, profile, skills), unproven=tuple(facts))

    def follow(
        self,
        orders: Sequence[Order],
        scene: Scene,
        profile: Profile,
        skills: Collection[str] = SKILLS,
    ) -> Choice:
        """The best move for orders that must hold together. Raises VetoedError if none is left."""
        proposals = self._proposals(orders, scene, profile.workspace)
        reasons: list[str] = []
        for skill, wanted in islice((p for p in proposals if p[0] in skills), _MOST_VETOES):
            try:
                placed = chooser.checked(wanted, scene, profile)
            except TaskError as error:
                reasons.append(error.message)
                continue
            if not (why := chooser.objection(skill, profile.hand, scene, placed)):
                return Choice(SKILLS[skill], placed, len(reasons))
            reasons.append(f"The {placed.color} {placed.label} {why}. Make room.")
        reason = reasons[0] if reasons else "It sees no such place. Use `policy:=geometric`."
        message = f"The learned policy finds no way to {orders[0].words}. {reason}"
        raise VetoedError(message, len(reasons))

    @torch.no_grad()
    def log_values(
        self, orders: Sequence[Order], places: Places, scene: Scene, area: Workspace
    ) -> Array:
        """(places, skills): the logarithm of Q, and -inf at places that it would not propose."""
        item, device = orders[0].item, next(self.network.parameters()).device

        def batch(array: object) -> torch.Tensor:
            return torch.as_tensor(array, device=device)[None]

        tokens = self.vocabulary.encode([order.words for order in orders])
        bearings = np.stack([features.bearings(order, places, area) for order in orders])
        logits = self.network.fulfilment(batch(tokens), batch(bearings))[0]
        fulfils = logsigmoid(logits).sum(0).cpu().numpy()
        values, likely = np.full((len(places), len(SKILLS)), -np.inf), fulfils > _BELIEF
        around = features.neighbours(item, places[likely], scene)
        padded = np.concatenate([around, np.zeros((len(around), 1, features.NEIGHBOUR), "f")], 1)
        worth = logsigmoid(self.network.worth(batch(features.looks(item)), batch(padded))[0])
        values[likely] = fulfils[likely, None] + worth.cpu().numpy()
        return values

    def _proposals(
        self, orders: Sequence[Order], scene: Scene, area: Workspace
    ) -> Iterator[tuple[str, SceneObject]]:
        """A skill and a pose, the best first. The network sees everything at a scale of 1."""
        zoom, item = 1 / area.scale, orders[0].item
        orders = [
            Order(o.words, _zoomed(o.item, zoom), tuple(_zoomed(r, zoom) for r in o.referents))
            for o in orders
        ]
        scene = replace(scene, objects=tuple(_zoomed(o, zoom) for o in scene))
        xs, ys = (zoom * np.array([area.x, area.y])).tolist()
        area = replace(area, x=tuple(xs), y=tuple(ys), scale=1.0)
        places = places_for(orders, scene, area)
        values = self.log_values(orders, places, scene, area).ravel()
        for move in np.argsort(-values, kind="stable")[: np.isfinite(values).sum()]:
            row, skill = divmod(int(move), len(SKILLS))
            (x, y), bottom = places.xy[row] / zoom, float(places.bottom[row]) / zoom
            yield list(SKILLS)[skill], item.placed(x, y, bottom, places.yaw)


def _zoomed(item: SceneObject, zoom: float) -> SceneObject:
    position, extents = (zoom * np.array([item.position, item.extents])).tolist()
    return replace(item, position=tuple(position), extents=tuple(extents))
