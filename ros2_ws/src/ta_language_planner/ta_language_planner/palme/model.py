"""The embodied language model: it reads multimodal sentences, and writes text."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ta_core.errors import ErrorCode, TaskError
from ta_core.tokens import RELATIONS, SLOTS, Tokens
from ta_learning.devices import send
from ta_learning.weights import load_weights
from torch import Tensor, nn

from ta_language_planner.codec import Codec
from ta_language_planner.decoding import Step, draft_and_verify
from ta_language_planner.language_model import load_pretrained, merge_adapter
from ta_language_planner.palme.projector import PER_OBJECT, ObjectProjector, Projector
from ta_language_planner.palme.sentence import LETTERS, Cast, Prompt, Sources, Writing

NAME = "palme"
BLANKS = 14
"""How many tokens are drafted at once."""


class PalmE(nn.Module):
    def __init__(self, lm: str, reads: Mapping[str, Any]) -> None:
        """`reads` gives the `identity` of the encoder, the `width` and the `count` of its vectors,
        and whether they are `per_object`."""
        super().__init__()
        self.lm, self.tokenizer = load_pretrained(lm)
        self.codec, self.reads, self.config = Codec(self.tokenizer), reads, dict[str, Any]()
        table = self.lm.get_input_embeddings().get_parameter("weight")
        self.projector: ObjectProjector | Projector
        if reads["per_object"]:
            self.projector = ObjectProjector(
                reads["width"],
                table.shape[1],
                lambda words: table[[self.codec.spell(word)[0] for word in words]],
            )
        else:
            self.projector = Projector(reads["width"], table.shape[1])
        self.projector.to(table.device)

    @classmethod
    def load(cls, folder: Path) -> "PalmE":
        """`folder` is one that `./ta train palme` wrote."""
        tensors, config = load_weights(folder, NAME)
        model = cls(config["lm"], config["reads"])
        adapter = {key: tensors.pop(key) for key in list(tensors) if ".lora_" in key}
        merge_adapter(model, adapter)
        model.load_state_dict(tensors, strict=False)
        model.config = config
        return model.eval().requires_grad_(False)

    def spell(self, text: str, cast: Cast, sources: Sources, at: int, view: int = 0) -> list[int]:
        """The tokens of a sentence that starts at position `at` of a batch, its first view being
        the batch's `view`. Observations get blanks, and are entered in `sources`."""
        tokens: list[int] = []
        per_object, spell, blank = self.reads["per_object"], self.codec.spell, self.codec.blank
        for word in text.split():
            if len(word) == 1 or word[0] not in "#<":
                tokens += spell(word)
            elif word[0] == "#":
                track = int(word[1:])
                tokens += spell(LETTERS[cast.slots[track]] if per_object else cast.looks[track])
            else:
                kind, first, *rest = word[1:-1].split(":")
                here = at + len(tokens)
                if kind == "scene":
                    rows = self._rows(cast.views[int(first)])
                    sources.scene += [(here + k, view + int(first), r) for k, r in enumerate(rows)]
                    tokens += [blank] * len(rows)
                elif per_object and kind == "pair":
                    subject, other = (cast.slots[int(track)] for track in rest)
                    sources.pair.append((here, view + int(first), subject, other))
                    tokens.append(blank)
                elif per_object:
                    sources.length.append((here, float(first)))
                    tokens.append(blank)
        return tokens

    def embed(self, tokens: Tensor, sources: Sources, encoding: Sequence[Tensor]) -> Tensor:
        """(batch, positions, width): word embeddings, with observations in their places."""
        words = self.lm.get_input_embeddings()(tokens)
        vectors, properties, relations = encoding
        places, filling = [], []
        if sources.scene:
            index = send(sources.scene, tokens.device)
            scenes = self.projector.scene(vectors, properties, relations)
            places.append(index[:, 0])
            filling.append(scenes[index[:, 1], index[:, 2]])
        if sources.pair and isinstance(self.projector, ObjectProjector):
            index = send(sources.pair, tokens.device)
            places.append(index[:, 0])
            filling.append(self.projector.pair(properties, relations, index[:, 1:]))
        if sources.length and isinstance(self.projector, ObjectProjector):
            where, metres = zip(*sources.length, strict=True)
            places.append(send(where, tokens.device))
            filling.append(self.projector.length(send(metres, tokens.device)))
        if not places:
            return words
        filled = words.flatten(0, 1).index_copy(0, torch.cat(places), torch.cat(filling).to(words))
        return filled.view_as(words)

    @torch.inference_mode()
    def write(self, prompt: Prompt) -> Writing:
        """Greedy, over the whole vocabulary: nothing keeps the model to sense but its training."""
        head: nn.Module = self.lm.get_output_embeddings()

        def follow(states: Tensor, kept: list[Step]) -> Iterator[Step]:
            best = head(states).float().log_softmax(-1).max(-1)
            for token, value in zip(best.indices.tolist(), best.values.tolist(), strict=True):
                yield Step(token, value, [])
                if token == self.codec.end:
                    return

        embedded, _, [cast] = self._read([prompt])
        steps, _ = draft_and_verify(
            self.lm, self.codec, embedded[0], follow, BLANKS, prompt.longest
        )
        least = min((step.log_probability for step in steps), default=-math.inf)
        return Writing(self._words([step.token for step in steps], cast), math.exp(least))

    @torch.inference_mode()
    def write_all(self, prompts: Sequence[Prompt]) -> list[str]:
        """The same for many prompts at once, which is faster on a GPU."""
        embedded, mask, casts = self._read(prompts)
        written = self.lm.generate(  # type: ignore[operator]
            inputs_embeds=embedded,
            attention_mask=mask,
            do_sample=False,
            max_new_tokens=max(prompt.longest for prompt in prompts),
            eos_token_id=self.codec.end,
            pad_token_id=self.codec.end,
        )
        return [self._words(row, cast) for row, cast in zip(written.tolist(), casts, strict=True)]

    def _rows(self, slots: Sequence[int]) -> Sequence[int]:
        if not self.reads["per_object"]:
            return range(self.reads["count"])
        return [slot * PER_OBJECT + k for slot in slots for k in range(PER_OBJECT)]

    def _read(self, prompts: Sequence[Prompt]) -> tuple[Tensor, Tensor, list[Cast]]:
        """Embeddings padded on the left, and which of them are real."""
        casts = [Cast.of([view.scene for view in prompt.views]) for prompt in prompts]
        sizes = [
            len(self.spell(p.text, c, Sources(), 0)) for p, c in zip(prompts, casts, strict=True)
        ]
        longest, sources, rows = max(sizes), Sources(), []
        views: list[list[np.ndarray]] = []
        for k, (prompt, cast, size) in enumerate(zip(prompts, casts, sizes, strict=True)):
            tokens = self.spell(prompt.text, cast, sources, (k + 1) * longest - size, len(views))
            rows.append([self.codec.blank] * (longest - size) + tokens)
            views += map(self._in_slots, prompt.views, cast.views)
        device = self.lm.device
        encoding = [
            torch.from_numpy(np.stack(part)).to(device) for part in zip(*views, strict=True)
        ]
        mask = torch.arange(longest) >= longest - torch.tensor(sizes)[:, None]
        embedded = self.embed(torch.tensor(rows, device=device), sources, encoding)
        return embedded, mask.long().to(device), casts

    def _in_slots(self, view: Tokens, slots: Sequence[int]) -> list[np.ndarray]:
        if view.encoder != self.reads["identity"]:
            message = (
                f"The tokens come from the encoder {view.encoder}, and this model reads "
                f"{self.reads['identity']}. Give perception and the planner the same weights."
            )
            raise TaskError(ErrorCode.BAD_INPUT, message)
        if not self.reads["per_object"]:
            return [view.vectors, view.properties, view.relations]
        vectors = np.zeros((SLOTS, view.vectors.shape[1]), np.float32)
        properties = np.zeros((SLOTS, view.properties.shape[1]), np.float32)
        relations = np.zeros((SLOTS, SLOTS, len(RELATIONS)), np.float32)
        index = np.array(slots, int)
        vectors[index], properties[index] = view.vectors, view.properties
        relations[np.ix_(index, index)] = view.relations
        return [vectors, properties, relations]

    def _words(self, tokens: list[int], cast: Cast) -> str:
        text = self.tokenizer.decode(
            tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return cast.refer(str(text).strip(), self.reads["per_object"])
