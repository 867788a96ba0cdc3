"""The encoders by name, and trained ones from disk."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import Frame
from ta_core.tokens import SLOTS, STATE, Tokens, state_vectors
from ta_learning.devices import send
from ta_learning.weights import load_weights

from ta_perception.encoders.base import Encoder, Encoding, Observation
from ta_perception.encoders.lens import Lens
from ta_perception.encoders.state import StateEncoder

NAME = "encoder"
_IMAGE_ENCODERS = {
    "vit": "VitEncoder",
    "token_learner": "TokenLearnerEncoder",
    "masked": "MaskedVitEncoder",
    "osrt": "OsrtEncoder",
}
ENCODERS = ("state", *_IMAGE_ENCODERS)


def build(kind: str, backbone: Mapping[str, Any], lens: Lens) -> Encoder:
    """Untrained. Only an image encoder imports transformers, which takes seconds."""
    if kind == "state":
        return StateEncoder()
    return getattr(import_module(f"{__package__}.{kind}"), _IMAGE_ENCODERS[kind])(backbone, lens)


def setting(profile: Profile) -> dict[str, Any]:
    """What an encoder's weights take for granted about the table and the camera."""
    return {
        "half_size": profile.workspace.half_size.round(4).tolist(),
        "lens": asdict(Lens.of(profile)),
    }


@dataclass(frozen=True)
class Tokenizer:
    """A trained encoder, before one robot's camera."""

    encoder: Encoder
    identity: str
    profile: Profile
    lens: Lens

    @classmethod
    def load(cls, profile: Profile, folder: Path) -> "Tokenizer":
        """`folder` is one that `./ta train palme` wrote."""
        tensors, config = load_weights(folder, NAME)
        encoder = build(config["encoder"], config["backbone_shape"], lens := Lens.of(profile))
        ours = setting(profile)
        for key, what in (("half_size", "work area"), ("lens", "camera or viewpoint")):
            if config[key] != ours[key] and (encoder.sees or key == "half_size"):
                message = (
                    f"The encoder in {folder} was trained for another {what}. "
                    "Run `./ta train palme` with this robot."
                )
                raise TaskError(ErrorCode.BAD_INPUT, message)
        encoder.load_state_dict(tensors)
        digest = hashlib.sha256((folder / f"{NAME}.safetensors").read_bytes()).hexdigest()
        identity = f"{config['encoder']}-{digest[:8]}"
        return cls(encoder.eval().requires_grad_(False), identity, profile, lens)

    @property
    def device(self) -> torch.device:
        return self.encoder.geometry.landmarks.device

    @torch.no_grad()
    def encode(
        self, state: torch.Tensor, present: torch.Tensor, images: torch.Tensor | None = None
    ) -> Encoding:
        """Images that are left out are drawn from the states."""
        state, present = send(state, self.device), send(present, self.device)
        if not self.encoder.sees:
            return self.encoder(Observation(state, present))
        drawn, masks = self.lens.draw(state, present)
        images = drawn if images is None else images.to(self.device)
        return self.encoder(Observation(state, present, images, masks))

    def tokens(self, scenes: list[Scene], frames: list[Frame] | None = None) -> list[Tokens]:
        """Raises TaskError for a scene with too many objects."""
        counts = [len(scene.objects) for scene in scenes]
        if max(counts) > SLOTS:
            message = f"I see {max(counts)} objects, and can take in {SLOTS}. Remove some."
            raise TaskError(ErrorCode.IMPOSSIBLE, message)
        state = np.zeros((len(scenes), SLOTS, STATE), np.float32)
        for rows, scene, count in zip(state, scenes, counts, strict=True):
            rows[:count] = state_vectors(scene, self.profile.workspace)
        present = torch.arange(SLOTS) < torch.tensor(counts)[:, None]
        looked = frames and self.encoder.sees
        images = torch.stack([self.lens.crop(f) for f in frames or ()]) if looked else None
        encoding = self.encode(torch.from_numpy(state), present, images)
        vectors, properties, relations = (part.cpu().numpy() for part in encoding)
        found = counts if self.encoder.per_object else [0] * len(scenes)
        return [
            Tokens(
                scene,
                self.identity,
                vectors[k, :n] if self.encoder.per_object else vectors[k],
                properties[k, :n],
                relations[k, :n, :n],
            )
            for k, (scene, n) in enumerate(zip(scenes, found, strict=True))
        ]
