"""The language model that reads a task and writes its goal."""

import math
from dataclasses import dataclass
from pathlib import Path

from ta_core.grammar import parse
from ta_learning.weights import open_weights, shipped
from transformers import PreTrainedModel

from ta_language_planner.codec import Codec
from ta_language_planner.decoding import decode
from ta_language_planner.language_model import (
    leave_vocabulary_on_disk,
    load_pretrained,
    merge_adapter,
)
from ta_language_planner.reading import TOO_LONG, Reading

NAME = "planner"
SHIPPED = shipped("ta_language_planner")


@dataclass(frozen=True)
class Calibration:
    """Platt scaling of the odds that the model gives its own goal."""

    slope: float = 1.0
    offset: float = 0.0

    @staticmethod
    def log_odds(log_probability: float) -> float:
        return log_probability - math.log(max(-math.expm1(log_probability), 1e-7))

    def __call__(self, log_probability: float) -> float:
        return (1 + math.tanh((self.slope * self.log_odds(log_probability) + self.offset) / 2)) / 2


@dataclass(frozen=True)
class Reader:
    model: PreTrainedModel
    codec: Codec
    calibration: Calibration = Calibration()

    @classmethod
    def load(cls, adapter: Path | None = None, only_to_read: bool = False) -> "Reader":
        """`adapter` is a folder that `./ta train planner` wrote; None means the shipped one.

        `only_to_read` saves memory, and leaves a model that is fit for nothing but `read`.
        """
        with open_weights(adapter or SHIPPED, NAME, "planner") as (tensors, config):
            calibration = Calibration(**config["calibration"])
            model, tokenizer = load_pretrained(config["lm"])
            merge_adapter(model, tensors)
        if only_to_read:
            leave_vocabulary_on_disk(model)
        reader = cls(model, Codec(tokenizer), calibration)
        reader.read("put the red cube on the blue cube")  # The first pass is slow.
        return reader

    def read(self, task: str, literally: bool = False) -> Reading:
        decoded = decode(self.model, self.codec, task, literally)
        if not decoded.words:
            return TOO_LONG
        return Reading(
            str(parse(" ".join(decoded.words))), self.calibration(decoded.log_probability)
        )
