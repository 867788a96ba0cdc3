"""Trains a sensor encoder on dense geometric labels, before any language model reads it."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ta_core.profile import Profile
from ta_core.tokens import PROPERTIES, REGIONS, RELATIONS, SLOTS, STATE, table_frame
from ta_learning.devices import best_device, send
from ta_learning.run import Run, Schedule
from ta_learning.weights import save_weights
from ta_perception.encoders import catalogue
from ta_perception.encoders.base import Encoder, Observation, state_error
from ta_perception.encoders.lens import Lens
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ta_tools.palme.config import PalmeConfig
from ta_tools.palme.passages import Passage
from ta_tools.palme.scenes import PERCEPTION_ERROR

_HELD_OUT = 0.02
_PIXEL_NOISE = 0.012


def blurred(state: Tensor) -> Tensor:
    """As perception would report it: positions and sizes are a little off."""
    noise = PERCEPTION_ERROR * torch.randn_like(state[..., :5])
    return torch.cat([state[..., :5] + noise, state[..., 5:]], -1)


def _stacked(passages: Sequence[Passage]) -> list[Tensor]:
    """States, presence, properties and relations, padded to `SLOTS`."""
    state = np.zeros((len(passages), SLOTS, STATE), np.float32)
    present = np.zeros((len(passages), SLOTS), bool)
    properties = np.zeros((len(passages), SLOTS, len(PROPERTIES)), bool)
    relations = np.zeros((len(passages), SLOTS, SLOTS, len(RELATIONS)), bool)
    for k, passage in enumerate(passages):
        assert passage.labels
        n = len(passage.state)
        state[k, :n], present[k, :n] = passage.state, True
        properties[k, :n], relations[k, :n, :n] = (
            passage.labels.properties,
            passage.labels.relations,
        )
    return [torch.from_numpy(part) for part in (state, present, properties, relations)]


def _untrained(
    config: PalmeConfig, profile: Profile
) -> tuple[Encoder, dict[str, Any], list[Tensor]]:
    """The encoder, the shape of its backbone, and its pretrained parameters."""
    torch.manual_seed(config.seed)
    shape: dict[str, Any] = {}
    gentle, lens = list[Tensor](), Lens.of(profile)
    if config.encoder == "state":
        encoder = catalogue.build(config.encoder, shape, lens)
    else:
        from ta_perception.encoders.vit import Backbone, pretrained_backbone

        pretrained, shape = pretrained_backbone(config.backbone)
        encoder = catalogue.build(config.encoder, shape, lens)
        [backbone] = (module for module in encoder.modules() if isinstance(module, Backbone))
        backbone.start_from(pretrained)
        gentle = list(backbone.parameters())
    area = profile.workspace
    landmarks = [table_frame(area)[:2] @ (*area.landmark(r), 0, 1) for r in REGIONS]
    encoder.geometry.landmarks.copy_(torch.tensor(np.array(landmarks)))
    return encoder.to(best_device()), shape, gentle


def pretrain(config: PalmeConfig, profile: Profile, passages: list[Passage], folder: Path) -> None:
    """Writes the encoder into `folder`, with its scores on scenes that it did not train on."""
    keys = ("encoder", "backbone", "seed", "scenes", "encoder_steps", "encoder_minutes")
    settings = {key: getattr(config, key) for key in (*keys, "encoder_batch_size")}
    run, device, lens = Run(folder, settings), best_device(), Lens.of(profile)
    encoder, shape, gentle = _untrained(config, profile)
    data = [part.to(device) for part in _stacked(passages)]
    order = torch.randperm(len(passages))
    held_out, trained_on = order.tensor_split([max(round(_HELD_OUT * len(order)), 1)])
    size = max(config.encoder_batch_size // (4 if encoder.sees else 1), 1)

    def observe(state: Tensor, present: Tensor) -> Observation:
        if not encoder.sees:
            return Observation(blurred(state), present)
        image, masks = lens.draw(state, present)
        gain = 1 + 0.05 * torch.randn_like(image[:, :1, :1, :1])
        return Observation(
            state, present, image * gain + _PIXEL_NOISE * torch.randn_like(image), masks
        )

    def batches(first: int) -> Iterator[Tensor]:
        for step in itertools.count(first):
            torch.manual_seed(hash((config.seed, step, run.team.rank)) % 2**63)
            yield send(trained_on[torch.randint(len(trained_on), (size,))], device)

    def loss(rows: Tensor) -> Tensor:
        state, present, properties, relations = (part[rows] for part in data)
        sight = encoder.look(observe(state, present))
        pairs = present[:, :, None] & present[:, None]
        estimate, total = sight.state, state.new_zeros(()) + sight.loss
        if encoder.sees:
            total = total + (state_error(estimate, state) * present).sum() / present.sum()
            # Half of the scenes give geometry the truth, so that it need not wait for good eyes.
            truthful = torch.rand(len(rows), 1, 1, device=device) < 0.5
            estimate = torch.where(truthful, blurred(state), estimate.detach())
        logits = encoder.geometry(estimate, sight.objects, present)
        for guess, truth, real in zip(
            logits, (properties, relations), (present, pairs), strict=True
        ):
            errors = binary_cross_entropy_with_logits(guess, truth.float(), reduction="none")
            total = total + 0.3 * (errors.sum(-1) * real).sum() / present.sum()
        return total

    rate = 1.5e-3 if encoder.sees else 3e-3
    run.fit(
        encoder, Schedule(config.encoder_steps, rate, config.encoder_minutes), batches, loss, gentle
    )
    if not run.team.leads:
        return
    wrong = []
    with torch.no_grad():
        for rows in held_out.to(device).split(size):
            state, present, properties, relations = (part[rows] for part in data)
            observation = observe(state, present)
            found, sight = encoder(observation), encoder.look(observation)
            errors = (
                (sight.state - state)[..., :3].norm(dim=-1) * 1000,
                ((found.properties[..., -len(PROPERTIES) :] > 0.5) != properties).sum(-1),
                ((found.relations > 0.5) != relations).sum((-1, -2)),
            )
            wrong.append(torch.stack([error[present].float() for error in errors], -1))
    names = ("position_error_mm", "wrong_properties_per_object", "wrong_relations_per_object")
    scores = dict(zip(names, torch.cat(wrong).mean(0).tolist(), strict=True))
    record = settings | catalogue.setting(profile) | {"backbone_shape": shape}
    record |= {"steps_run": run.step, "minutes_run": round(run.seconds / 60, 1), "scores": scores}
    save_weights(folder, catalogue.NAME, encoder.state_dict(), record)
