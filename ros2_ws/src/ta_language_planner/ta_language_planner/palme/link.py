"""The model's side of the planner's node: its weights, and the topic `tokens`.

Nothing is loaded and nothing is subscribed to until a question or a task needs the model.
"""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from ta_core.errors import ErrorCode, TaskError
from ta_core.loading import in_background
from ta_core.scene import Scene
from ta_core.tokens import Tokens
from ta_interfaces import msg
from ta_ros.conversions import tokens_from_msg
from ta_ros.qos import NEWEST
from ta_ros.stack_node import StackNode

from ta_language_planner.palme.piloting import Pilot
from ta_language_planner.palme.sentence import Writer


class PalmeLink:
    def __init__(self, node: StackNode, weights: str, on_scene: Callable[[Scene], None]) -> None:
        """`on_scene` is handed the scene that comes with each message of tokens."""
        self.newest: Tokens | None = None
        self.fault = ""
        """Why perception sends no tokens, if it says so."""
        self._node, self._weights, self._on_scene = node, weights, on_scene
        self._model: Future[Writer] | None = None

    def model(self) -> Future[Writer]:
        """The first call begins to load it. It fails with a TaskError."""
        if self._model is None:
            self._model = in_background(_load_model, self._weights)
            self._node.create_subscription(msg.Tokens, "tokens", self._on_tokens, NEWEST)
        return self._model

    def pilot(self) -> Pilot:
        """Once the model is loaded. Its executive must be handed the scenes of `newest`."""
        return Pilot(self.model().result(), self.look)

    def look(self, scene: Scene) -> Tokens:
        """The tokens that came with `scene`, or newer ones of the same tracks."""
        assert self.newest
        if self.fault:
            raise TaskError(ErrorCode.IMPOSSIBLE, self.fault)
        if {o.id for o in scene} != {o.id for o in self.newest.scene}:
            raise TaskError(ErrorCode.OBJECT_LOST, "The table changed as I looked. Ask again.")
        return self.newest

    def _on_tokens(self, message: msg.Tokens) -> None:
        self.newest, self.fault = tokens_from_msg(message), message.fault
        self._on_scene(self.newest.scene)


def _load_model(weights: str) -> Writer:
    from ta_language_planner.palme.model import PalmE

    return PalmE.load(Path(weights) if weights else None, whole=False)
