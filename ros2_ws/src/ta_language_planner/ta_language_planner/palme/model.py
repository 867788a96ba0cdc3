"""The embodied language model: it reads multimodal sentences, and writes words and referrals.

Such a sentence leaves the language model after its first few layers. That makes training on a CPU
possible, and leaves the whole model as it was, but for those layers, for plain text.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ta_core.errors import ErrorCode, TaskError
from ta_core.tokens import RELATIONS, SLOTS, Tokens
from ta_learning.devices import mixed_precision
from ta_learning.weights import open_weights, shipped
from torch import Tensor, nn
from transformers import DynamicCache

from ta_language_planner.codec import Codec
from ta_language_planner.language_model import load_pretrained, merge_adapter
from ta_language_planner.palme.pointer import Pointer
from ta_language_planner.palme.projector import FACTS, ObjectProjector, PatchProjector, Views
from ta_language_planner.palme.sentence import Cast, Prompt, Writing
from ta_language_planner.palme.spelling import NOBODY, Position, Spelling, collate, visible

NAME = "palme"
_RECALL = 7.0
"""Every third head favours the mentions of the latest referral by this much, in logits."""


class PalmE(nn.Module):
    def __init__(self, config: Mapping[str, Any], whole: bool = True) -> None:
        """`config` names the `lm`, how many of its `layers` are used, the tokens of the
        `vocabulary` that is written, and the `patches` that are read: their `encoder`, `count` and
        `width`, or None for the objects of any encoder that finds objects. Only the `whole`
        language model can write plain text too."""
        super().__init__()
        self.config, self.vocabulary = config, list(config["vocabulary"])
        self._layers = config["layers"]
        depth = {} if whole else {"num_hidden_layers": self._layers}
        self.lm, self.tokenizer = load_pretrained(config["lm"], **depth)
        self.lm.set_attn_implementation("eager")  # Twice as fast on a CPU, at these lengths.
        self.codec = Codec(self.tokenizer)
        table = self.lm.get_input_embeddings().get_parameter("weight")
        self.projector = (
            PatchProjector(config["patches"]["width"], table.shape[1])
            if config["patches"]
            else ObjectProjector(
                table.shape[1], lambda words: table[[self.codec.spell(w)[0] for w in words]]
            )
        )
        self.pointer = Pointer(table.shape[1], self.vocabulary)
        self.projector.to(table.device)
        self.pointer.to(table.device)

    @classmethod
    def load(cls, folder: Path | None = None, whole: bool = True) -> "PalmE":
        """`folder` is one that `./ta train palme` wrote; None is the shipped weights."""
        folder = folder or shipped("ta_language_planner")
        with open_weights(folder, NAME, "palme") as (tensors, config):
            model = cls(config, whole)
            adapter = {key: tensors.pop(key) for key in list(tensors) if ".lora_" in key}
            merge_adapter(model, adapter)
            missing, unknown = model.load_state_dict(tensors, strict=False)
            # Of the language model, only what learned is saved. All else must be there.
            if unknown or not all(name.startswith("lm.") for name in missing):
                raise KeyError(missing + unknown)
        return model.eval().requires_grad_(False)

    def spelling(self, cast: Cast, first_view: int = 0) -> Spelling:
        patches = self.config["patches"]
        return Spelling(self.codec, cast, patches["count"] if patches else 0, first_view)

    def first_layers(
        self, vectors: Tensor, places: Tensor, bias: Tensor, cache: DynamicCache | None = None
    ) -> Tensor:
        """(rows, positions, width). `bias` is added to the logits of attention."""
        body: Any = self.lm.get_decoder()
        rotation, bias = body.rotary_emb(vectors, places), bias.to(vectors.dtype)
        with mixed_precision(vectors.device):
            for layer in body.layers[: self._layers]:
                vectors = layer(
                    vectors, attention_mask=bias, position_embeddings=rotation, cache=cache
                )
        return vectors

    def states(
        self, text: Position[Tensor], views: Views, cache: DynamicCache | None = None
    ) -> Tensor:
        """(rows, positions, width), for the positions that `cache` does not hold yet."""
        done = cache.get_seq_length() if cache else 0
        new = Position(*(field[:, done:] for field in text))
        vectors = self.projector(self.lm.get_input_embeddings()(new.token), new, views)
        recalled = (new.latest[..., None] == text.named[:, None]) & (text.named != NOBODY)[:, None]
        heads = torch.arange(self.lm.config.num_attention_heads, device=vectors.device) % 3 == 0
        bias = (_RECALL * heads[:, None, None]).to(vectors) * recalled[:, None]
        bias = bias.masked_fill(~visible(text)[:, None, done:], -torch.inf)
        return self.first_layers(vectors, new.place, bias, cache)

    def write(self, prompt: Prompt) -> Writing:
        return self.write_all([prompt])[0]

    @torch.inference_mode()
    def write_all(self, prompts: Sequence[Prompt]) -> list[Writing]:
        """Greedy: nothing keeps the model to sense but its training."""
        spellings, views = self._read(prompts)
        cache, states, chances = DynamicCache(), list[Tensor](), list[Tensor]()
        ended, end = (
            torch.zeros(len(prompts), dtype=torch.bool),
            self.vocabulary.index(self.codec.end),
        )
        while not ended.all() and len(chances) < max(prompt.longest for prompt in prompts):
            text = collate([spelling.positions for spelling in spellings], self.lm.device)
            states.append(self.states(text, views, cache))
            last = torch.zeros_like(text.token, dtype=torch.bool)
            last[:, -1] = True
            logits = self.pointer(torch.cat(states, 1), text, views, visible(text), last)
            chances.append(logits.softmax(-1).cpu())
            ended |= (chosen := chances[-1].argmax(-1)) == end
            for spelling, choice in zip(spellings, chosen.tolist(), strict=True):
                if choice < len(self.vocabulary):
                    spelling.add_token(self.vocabulary[choice])
                else:
                    spelling.add_referral(choice - len(self.vocabulary))
        written = zip(torch.stack(chances, 1), spellings, strict=True)
        return [self._writing(row, end, spelling.cast) for row, spelling in written]

    def _writing(self, chances: Tensor, end: int, cast: Cast) -> Writing:
        """From the probabilities (positions, choices) of each choice that was made."""
        choices, words, tracks = chances.argmax(-1).tolist(), len(self.vocabulary), list(cast.slots)
        if end not in choices:
            return Writing("", 0.0)
        choices, text, least = choices[: choices.index(end) + 1], "", 1.0
        for k, choice in enumerate(choices):
            # A list has no right order, so an object that is named later is no rival.
            alike = [choice] if choice < words else list({c for c in choices[k:] if c >= words})
            least = min(least, float(chances[k, alike].sum()))
            if choice >= words:
                text += f" #{tracks[choice - words]}"
            elif choice != end:
                token = [self.vocabulary[choice]]
                text += str(self.tokenizer.decode(token, clean_up_tokenization_spaces=False))
        return Writing(cast.refer(text.strip()) if self.config["patches"] else text.strip(), least)

    def _read(self, prompts: Sequence[Prompt]) -> tuple[list[Spelling], Views]:
        spellings: list[Spelling] = []
        views: list[list[np.ndarray]] = []
        for prompt in prompts:
            cast = Cast.of([view.scene for view in prompt.views])
            spellings.append(self.spelling(cast, len(views)))
            spellings[-1].add(prompt.text)
            views += map(self._in_slots, prompt.views, cast.views)
        parts = (torch.from_numpy(np.stack(part)) for part in zip(*views, strict=True))
        return spellings, Views(*(part.to(self.lm.device) for part in parts))

    def _in_slots(self, view: Tokens, slots: Sequence[int]) -> list[np.ndarray]:
        patches = self.config["patches"]
        if view.encoder != patches["encoder"] if patches else len(view.properties) != len(slots):
            message = (
                f"The tokens come from the encoder {view.encoder}, which this model cannot read. "
                "Give perception and the planner the same weights."
            )
            raise TaskError(ErrorCode.BAD_INPUT, message)
        properties = np.zeros((SLOTS, FACTS), np.float32)
        relations = np.zeros((SLOTS, SLOTS, len(RELATIONS)), np.float32)
        if patches:
            return [view.vectors, properties, relations]
        index = np.array(slots, int)
        properties[index], relations[np.ix_(index, index)] = view.properties, view.relations
        return [np.zeros((0, 0), np.float32), properties, relations]
