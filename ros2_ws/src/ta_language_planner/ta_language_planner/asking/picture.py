"""A small pretrained vision-language model, which answers from the colour image alone."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from ta_core.errors import ErrorCode
from ta_learning.hub import SMOLVLM
from ta_learning.pretrained import pretrained, pretrained_model
from transformers import Idefics3ForConditionalGeneration, PreTrainedTokenizerFast

from ta_language_planner.palme.answers import Answer

NAME = "vision-language model (SmolVLM-256M)"
_SIDE, _IMAGE_TOKENS = 512, 64
"""One tile. The model's own processor cuts 17, and needs torchvision."""
_FRAME = "<fake_token_around_image>"
_BEFORE = f"<|im_start|>User:{_FRAME}<global-img>{'<image>' * _IMAGE_TOKENS}{_FRAME}"
_END = "<end_of_utterance>"
_AFTER = f"{_END}\nAssistant:"
_LONGEST = 60
_MOST_PREMISES = 3
_ABSENT = -1.3
"""Log odds of yes to no. At even odds the model would deny half of what is there."""


class PictureModel:
    def __init__(self) -> None:
        """Raises TaskError."""
        self._model = pretrained_model(Idefics3ForConditionalGeneration, SMOLVLM)
        self._tokenizer = pretrained(PreTrainedTokenizerFast, SMOLVLM)

    @torch.inference_mode()
    def answer(self, question: str, premises: Sequence[str], color: NDArray[np.uint8]) -> Answer:
        """About an RGB image. The model would describe an absent thing, so that is asked first."""
        model = self._model
        tile = cv2.resize(color, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        pixels = torch.from_numpy(tile).permute(2, 0, 1)[None, None] / 127.5 - 1
        seen = model.model.get_image_features(pixels.to(model.device, model.dtype))
        for thing in premises[:_MOST_PREMISES]:
            if self._odds_of_seeing(thing, seen) < _ABSENT:
                return Answer(ErrorCode.NO_SUCH_OBJECT, f"I see no {thing}.", answered_by=NAME)
        text, confidence = self._write(question, seen)
        return Answer(ErrorCode.NONE, text, confidence=confidence, answered_by=NAME)

    def _prompt(self, question: str) -> torch.Tensor:
        spell = self._tokenizer.encode
        # A user's words must not form the model's special ones.
        words = spell(question.replace("<", "< "))
        return torch.tensor([spell(_BEFORE) + words + spell(_AFTER)], device=self._model.device)

    def _odds_of_seeing(self, thing: str, seen: Any) -> float:
        prompt = self._prompt(f"Is there a {thing} in the image?")
        output = self._model(input_ids=prompt, mm_encoder_outputs={"image": seen}, logits_to_keep=1)
        yes, no = output.logits[0, -1, self._tokenizer.encode(" Yes No")].tolist()
        return float(yes - no)

    def _write(self, question: str, seen: Any) -> tuple[str, float]:
        """The words, cut at a full stop if they run on, and the least likely one's probability."""
        prompt = self._prompt(question)
        written = self._model.generate(
            input_ids=prompt,
            mm_encoder_outputs={"image": seen},
            max_new_tokens=_LONGEST,
            eos_token_id=self._tokenizer.encode(_END),
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = written.sequences[0, prompt.shape[1] :]
        text = " ".join(self._tokenizer.decode(tokens, skip_special_tokens=True).split())
        if len(tokens) == _LONGEST and "." in text:
            text = text[: text.rindex(".") + 1]
        return text, float(torch.cat(written.logits).float().softmax(-1).amax(-1).min())
