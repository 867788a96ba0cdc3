"""The image-text model. A picture and a text that fit have vectors with a high dot product."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from ta_core.cores import cores
from ta_learning.hub import SIGLIP
from ta_learning.pretrained import pretrained, pretrained_model
from ta_learning.weights import load_weights, shipped
from transformers import PreTrainedTokenizerFast, SiglipModel

from ta_perception.naming.glimpse import Glimpse
from ta_perception.naming.vocabulary import Vocabulary

VOCABULARY = "vocabulary"
Vectors = NDArray[np.float32]
"""(n, 768), each of length one."""

_BATCH = 8
_MOST_CORES = 4
_TOKENS = 64
"""The model was trained on texts padded to this length, and reads no other well."""


class Siglip:
    def __init__(self) -> None:
        """Downloads 0.8 GB the first time. Raises TaskError."""
        self._model = pretrained_model(SiglipModel, SIGLIP)
        # The model's own tokenizer class would need sentencepiece and protobuf.
        self._tokenizer = pretrained(PreTrainedTokenizerFast, SIGLIP)
        tensors, config = load_weights(shipped("ta_perception"), VOCABULARY)
        vectors, typical = (tensors[name].float().numpy() for name in ("vectors", "typical"))
        self.vocabulary = Vocabulary(config["nouns"], vectors, typical)

    def read(self, phrases: Sequence[str]) -> Vectors:
        texts = [f"a photo of a {phrase}" for phrase in phrases]
        tokens = self._tokenizer(
            texts, padding="max_length", max_length=_TOKENS, truncation=True, return_tensors="pt"
        )
        return self._encode(self._model.text_model, tokens.input_ids)

    def see(self, glimpse: Glimpse) -> Vectors:
        """Its surroundings tell a thing's size and show its lost parts, but add its neighbours."""
        pictures = np.stack(glimpse.pictures(self._model.config.vision_config.image_size))
        pixels = torch.from_numpy(pictures).permute(0, 3, 1, 2) / 127.5 - 1
        return self._encode(self._model.vision_model, pixels.to(self._model.dtype))

    def see_all(self, glimpses: Sequence[Glimpse]) -> list[Vectors]:
        """Several at once, since a node gives torch a single thread and the user is waiting."""
        threads = min(cores(), _MOST_CORES) // torch.get_num_threads()
        with ThreadPoolExecutor(max(threads, 1)) as workers:
            return list(workers.map(self.see, glimpses))

    @torch.inference_mode()
    def _encode(self, tower: Callable[..., Any], inputs: torch.Tensor) -> Vectors:
        batches = inputs.to(self._model.device).split(_BATCH)
        vectors = torch.cat([tower(batch).pooler_output for batch in batches])
        return torch.nn.functional.normalize(vectors.float()).cpu().numpy()
