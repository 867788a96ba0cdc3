"""A small pretrained vision-language model, which answers from the colour image alone."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from ta_learning.pretrained import pretrained, pretrained_model
from transformers import Idefics3ForConditionalGeneration, PreTrainedTokenizerFast

from ta_language_planner.palme.sentence import Writing

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
_SIDE, _IMAGE_TOKENS = 512, 64
"""One tile. The model's own processor cuts 17, and needs torchvision."""
_FRAME = "<fake_token_around_image>"
_BEFORE = f"<|im_start|>User:{_FRAME}<global-img>{'<image>' * _IMAGE_TOKENS}{_FRAME}"
_END = "<end_of_utterance>"
_AFTER = f"{_END}\nAssistant:"
_LONGEST = 60


class PictureModel:
    def __init__(self) -> None:
        """Downloads 0.5 GB the first time. Raises TaskError."""
        self._model = pretrained_model(Idefics3ForConditionalGeneration, MODEL)
        self._tokenizer = pretrained(PreTrainedTokenizerFast, MODEL)

    @torch.inference_mode()
    def write(self, question: str, color: NDArray[np.uint8]) -> Writing:
        """About an RGB image. An answer that runs on is cut at its last full stop."""
        model, spell = self._model, self._tokenizer.encode
        tile = cv2.resize(color, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        pixels = torch.from_numpy(tile).permute(2, 0, 1)[None, None] / 127.5 - 1
        words = spell(question, split_special_tokens=True)
        prompt = torch.tensor([spell(_BEFORE) + words + spell(_AFTER)], device=model.device)
        written = model.generate(
            input_ids=prompt,
            pixel_values=pixels.to(model.device, model.dtype),
            max_new_tokens=_LONGEST,
            eos_token_id=spell(_END),
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = written.sequences[0, prompt.shape[1] :]
        text = " ".join(self._tokenizer.decode(tokens, skip_special_tokens=True).split())
        if len(tokens) == _LONGEST and "." in text:
            text = text[: text.rindex(".") + 1]
        chances = torch.cat(written.logits).float().softmax(-1).amax(-1)
        return Writing(text, float(chances.min()))
