"""The topic `tokens`. The encoder, and torch with it, are loaded once something subscribes."""

from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from ta_core.errors import TaskError
from ta_core.loading import in_background
from ta_core.scene import Scene
from ta_core.signals import Frame
from ta_interfaces import msg
from ta_ros.conversions import scene_to_msg, tokens_to_msg
from ta_ros.qos import NEWEST
from ta_ros.stack_node import StackNode

if TYPE_CHECKING:
    from ta_perception.encoders.catalogue import Tokenizer


class TokenPublisher:
    def __init__(self, node: StackNode, weights: Path | None, encoder: str) -> None:
        self._profile, self._weights, self._encoder = node.profile, weights, encoder
        self._out = node.create_publisher(msg.Tokens, "tokens", NEWEST)
        self._tokenizer: Future[Tokenizer] | None = None

    def publish(self, scene: Scene, frame: Frame) -> None:
        if not self._out.get_subscription_count():
            return
        self._tokenizer = self._tokenizer or in_background(self._load)
        if not self._tokenizer.done():
            return
        base = self._profile.frame
        try:
            [tokens] = self._tokenizer.result().tokens([scene], [frame])
            self._out.publish(tokens_to_msg(tokens, base))
        except TaskError as error:
            self._out.publish(msg.Tokens(scene=scene_to_msg(scene, base), fault=error.message))

    def _load(self) -> "Tokenizer":
        from ta_perception.encoders.catalogue import Tokenizer

        return Tokenizer.load(self._profile, self._weights, self._encoder)
