"""Trains a sensor encoder on dense geometric labels, before any language model reads it.

The state encoder learns `Geometry`. An image encoder takes that over, and learns to see states.
"""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ta_core.plugins import is_plugin
from ta_core.profile import Profile
from ta_core.tokens import POSE, PROPERTIES, REGIONS, RELATIONS, SLOTS, STATE, table_frame
from ta_learning.devices import best_device, send
from ta_learning.run import Run, Schedule
from ta_learning.weights import save_weights
from ta_perception.encoders import catalogue
from ta_perception.encoders.base import Encoder, Observation, state_error
from ta_perception.encoders.lens import Lens, Picture
from torch import Tensor
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits

from ta_tools.palme.passages import Passage
from ta_tools.palme.presets import PalmeConfig
from ta_tools.palme.tasks.scenes import PERCEPTION_ERROR

_HELD_OUT = 0.02
_OBJECTS = {"state": 240, "image": 40}
"""About how many a batch holds."""
_PIXEL_NOISE = 0.012
_DEPTH_NOISE = 0.0015


def blurred(state: Tensor) -> Tensor:
    """As perception would report it: positions and sizes are a little off."""
    noise = PERCEPTION_ERROR * torch.randn_like(state[..., :5])
    return torch.cat([state[..., :5] + noise, state[..., 5:]], -1)


def _photographed(lens: Lens, state: Tensor, present: Tensor) -> Picture:
    """As a camera would give it: soft and grainy, with holes in the depth where it jumps."""
    color, points, rows = lens.draw(state, present)
    soft = avg_pool2d(color.permute(0, 3, 1, 2), 3, 1, 1, count_include_pad=False)
    color = color.lerp(soft.permute(0, 2, 3, 1), 0.6 * torch.rand_like(color[:, :1, :1, :1]))
    grain = torch.randn_like(color[0])
    color = color * (1 + 0.05 * torch.randn_like(color[:, :1, :1, :1])) + _PIXEL_NOISE * grain
    height = points[..., 2]
    jump = sum((height - height.roll(k, axis)).abs() for axis in (1, 2) for k in (-1, 1))
    hole = (jump > 0.02) & (torch.rand_like(height[0]) < torch.rand_like(height[:, :1, :1]))
    points = points + _DEPTH_NOISE * grain[..., :1] * send(lens.rays, state.device)
    # Masks come from tracks, which are a little off, so they take in some of what lies behind.
    shifted = rows.roll(torch.randint(-1, 2, (2,)).tolist(), (1, 2))
    rows = torch.where(torch.rand_like(height) < 0.25, shifted, rows)
    return Picture(color, points.masked_fill(hole[..., None], torch.nan), rows)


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
        properties[k, :n] = passage.labels.properties
        relations[k, :n, :n] = passage.labels.relations
    return [torch.from_numpy(part) for part in (state, present, properties, relations)]


def _untrained(
    kind: str, config: PalmeConfig, profile: Profile, shared: Path
) -> tuple[Encoder, dict[str, Any], list[Tensor]]:
    """The encoder, the shape of its backbone, and its pretrained parameters."""
    torch.manual_seed(config.seed)
    if kind == "state":
        encoder, area = catalogue.build(kind, {}), profile.workspace
        landmarks = [table_frame(area)[:2] @ (*area.landmark(r), 0, 1) for r in REGIONS]
        encoder.geometry.landmarks.copy_(torch.tensor(np.array(landmarks)))
        return encoder.to(best_device()), {}, []
    geometry = catalogue.Tokenizer.load(profile, shared, "state").encoder.geometry
    torch.manual_seed(config.seed)
    if is_plugin(kind):
        encoder = catalogue.build(kind, {})
        encoder.geometry = geometry
        return encoder.to(best_device()), {}, []
    from ta_perception.encoders.vit import Backbone, pretrained_backbone

    pretrained, shape = pretrained_backbone(config.backbone)
    encoder = catalogue.build(kind, shape)
    encoder.geometry = geometry
    [backbone] = (module for module in encoder.modules() if isinstance(module, Backbone))
    backbone.start_from(pretrained)
    return encoder.to(best_device()), shape, list(backbone.parameters())


def pretrain(
    kind: str, config: PalmeConfig, profile: Profile, passages: list[Passage], shared: Path
) -> None:
    """Writes the encoder into `shared`, with its scores on scenes that it did not train on."""
    if kind == "state":
        schedule = Schedule(config.geometry_steps, 4e-3)
    else:
        schedule = Schedule(config.encoder_steps, 2e-3, config.encoder_minutes)
    settings = {"encoder": kind, "seed": config.seed, "scenes": config.scenes}
    settings |= {"backbone": config.backbone, "steps": schedule.steps, "minutes": schedule.minutes}
    name, device, lens = catalogue.file_name(kind), best_device(), Lens.of(profile)
    run = Run(shared / name, settings)
    encoder, shape, gentle = _untrained(kind, config, profile, shared)
    data = [part.to(device) for part in _stacked(passages)]
    order, counts = torch.randperm(len(passages)), data[1].sum(1).cpu()
    held_out, trained_on = order.tensor_split([max(round(_HELD_OUT * len(order)), 1)])
    objects = _OBJECTS["image" if encoder.sees else "state"]

    def take(rows: Tensor) -> tuple[Observation, Tensor, Tensor, Tensor]:
        """What is observed, and the true states, properties and relations."""
        state, present, properties, relations = (p[rows, : counts[rows].max()] for p in data)
        picture = _photographed(lens, state, present) if encoder.sees else None
        observation = Observation(blurred(state), present, picture)
        return observation, state, properties, relations[:, :, : present.shape[1]]

    def batches(first: int) -> Iterator[Tensor]:
        """Scenes of like size, since the work goes with the square of the largest."""
        for step in itertools.count(first):
            torch.manual_seed(hash((config.seed, step, run.team.rank)) % 2**63)
            count = counts[trained_on[torch.randint(len(trained_on), ())]]
            alike = trained_on[(counts[trained_on] - count).abs() <= 1]
            yield alike[torch.randint(len(alike), (min(objects // int(count), len(alike)),))]

    def loss(rows: Tensor) -> Tensor:
        observation, state, properties, relations = take(rows)
        present = observation.present
        if encoder.sees:
            sight = encoder.look(observation)
            return state_error(sight.state, state)[present].mean() + sight.loss
        logits = encoder.geometry(observation.state, present)
        real = present, present[:, :, None] & present[:, None]
        errors = (
            binary_cross_entropy_with_logits(guess[r], truth[r].float(), reduction="sum")
            for guess, truth, r in zip(logits, (properties, relations), real, strict=True)
        )
        return 0.3 * sum(errors) / present.sum()

    run.fit(encoder, schedule, batches, loss, gentle)
    if not run.team.leads:
        return
    wrong = []
    with torch.no_grad():
        for rows in held_out[:200].split(8):
            observation, state, properties, relations = take(rows)
            found, estimate = encoder(observation), encoder.look(observation).state
            errors = (
                (estimate - state)[..., :3].norm(dim=-1) * 1000,
                ((found.properties[..., : -len(PROPERTIES)] - state[..., POSE:]) < -0.5).sum(-1),
                ((found.properties[..., -len(PROPERTIES) :] > 0.5) != properties).sum(-1),
                ((found.relations > 0.5) != relations).sum((-1, -2)),
            )
            wrong.append(torch.stack([e[observation.present].float() for e in errors], -1))
    names = ("position_error_mm", "wrong_looks", "wrong_properties", "wrong_relations")
    scores = dict(zip(names, torch.cat(wrong).mean(0).tolist(), strict=True))
    record = settings | catalogue.setting(profile) | {"backbone_shape": shape}
    record |= run.spent
    save_weights(shared, name, encoder.state_dict(), record | {"scores_per_object": scores})
