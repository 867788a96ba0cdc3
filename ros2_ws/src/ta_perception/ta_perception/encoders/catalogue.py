"""The encoders by name, and trained ones from disk."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from ta_core.errors import ErrorCode, TaskError
from ta_core.plugins import is_plugin, plugin_class
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import Frame
from ta_core.tokens import SLOTS, Floats, Tokens, state_vectors
from ta_learning.devices import send
from ta_learning.weights import open_weights, shipped

from ta_perception.encoders.base import Encoder, Encoding, Observation
from ta_perception.encoders.lens import Lens, Picture
from ta_perception.encoders.state import StateEncoder

_IMAGE_ENCODERS = {
    "vit": "VitEncoder",
    "token_learner": "TokenLearnerEncoder",
    "masked": "MaskedVitEncoder",
    "osrt": "OsrtEncoder",
}
ENCODERS = ("state", *_IMAGE_ENCODERS)


def file_name(kind: str) -> str:
    return f"encoder-{kind.replace(':', '-').replace('.', '-')}"


def build(kind: str, backbone: Mapping[str, Any]) -> Encoder:
    """Untrained. Only an image encoder imports transformers, which takes seconds."""
    if kind == "state":
        return StateEncoder()
    if is_plugin(kind):
        return cast(Encoder, plugin_class(kind, "look")(backbone))
    return getattr(import_module(f"{__package__}.{kind}"), _IMAGE_ENCODERS[kind])(backbone)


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
    def load(cls, profile: Profile, folder: Path | None, kind: str) -> "Tokenizer":
        """`folder` is one that `./ta train palme` wrote; None is the shipped weights."""
        folder = folder or shipped("ta_perception")
        if not (path := folder / f"{file_name(kind)}.safetensors").exists():
            message = f"{folder} has no {kind} encoder. Run `./ta train palme --encoders {kind}`."
            raise TaskError(ErrorCode.BAD_INPUT, message)
        with open_weights(folder, file_name(kind), "palme") as (tensors, config):
            encoder, ours = build(kind, config["backbone_shape"]), setting(profile)
            for key, what in (("half_size", "work area"), ("lens", "camera or viewpoint")):
                if config[key] != ours[key] and (encoder.sees or key == "half_size"):
                    message = (
                        f"The encoder in {folder} was trained for another {what}. "
                        "Run `./ta train palme` with this robot."
                    )
                    raise TaskError(ErrorCode.BAD_INPUT, message)
            encoder.load_state_dict(tensors)
        identity = f"{kind}-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}"
        return cls(encoder.eval().requires_grad_(False), identity, profile, Lens.of(profile))

    @property
    def device(self) -> torch.device:
        return self.encoder.geometry.landmarks.device

    @torch.no_grad()
    def encode(self, states: Sequence[Floats], frames: Sequence[Frame] = ()) -> Encoding:
        """Of scenes whose states are (objects, STATE). With no frames, they are drawn."""
        counts = [len(rows) for rows in states]
        padded = [np.pad(rows, ((0, SLOTS - len(rows)), (0, 0))) for rows in states]
        state = send(np.stack(padded), self.device)
        present = send(np.arange(SLOTS) < np.array(counts)[:, None], self.device)
        picture = self.lens.draw(state, present) if self.encoder.sees else None
        if picture and frames:
            color, points = map(torch.stack, zip(*map(self.lens.crop, frames), strict=True))
            picture = Picture(color.to(self.device), points.to(self.device), picture.rows)
        return self.encoder(Observation(state, present, picture))

    def tokens(self, scenes: Sequence[Scene], frames: Sequence[Frame] = ()) -> list[Tokens]:
        """Raises TaskError for a scene with too many objects."""
        counts = [len(scene.objects) for scene in scenes]
        if max(counts) > SLOTS:
            message = f"I see {max(counts)} objects, and can take in {SLOTS}. Remove some."
            raise TaskError(ErrorCode.IMPOSSIBLE, message)
        encoding = self.encode([state_vectors(s, self.profile.workspace) for s in scenes], frames)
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
