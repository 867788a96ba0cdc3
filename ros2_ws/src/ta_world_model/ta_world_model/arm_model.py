"""The arm's HRSSM, with what it needs to be surprised and to imagine moves."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

import torch
from ta_learning.weights import open_weights, save_weights, shipped
from torch import Tensor, nn

from ta_world_model import relations, senses
from ta_world_model.hrssm import HRSSM, Config, Latents, Memory, Trace
from ta_world_model.hrssm.layers import mlp

NAME = "world_model"
SHIPPED = shipped("ta_world_model")
_HANDLED = 0.4


@dataclass(frozen=True)
class Sizes:
    abstract: int = 4
    state: int = 2
    belief: int = 48
    action: int = 48
    relations: int = 96


class Decoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.steady = mlp(sizes.abstract, sizes.belief, len(senses.STEADY))
        self.smooth = mlp(sizes.state, sizes.belief, len(senses.SMOOTH))

    def forward(self, latents: Latents) -> Tensor:
        return torch.cat([self.steady(latents.abstract), self.smooth(latents.state)], -1)


class ArmModel(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.alarm = 0.0
        """The surprise, in nats, above which an object counts as disturbed."""
        hidden, channels = sizes.belief, len(senses.STEADY + senses.SMOOTH)
        config = Config(
            embedding_size=16,
            abstract_action_size=sizes.action,
            abstract_size=sizes.abstract,
            state_size=sizes.state,
            belief_size=hidden,
            window=1,  # With two views, the start of a push is often no boundary.
            state_noise=0.03,
            abstract_noise=0.05,
        )
        self.core = HRSSM(config, mlp(channels, hidden, config.embedding_size), Decoder(sizes))
        inputs = sizes.abstract + sizes.state + senses.CIRCUMSTANCES
        self.expectation = mlp(inputs, 2 * hidden, len(senses.SHIFTS) + 2)
        self.relations = relations.Relations(sizes.relations, sizes.action)
        self.outcome = mlp(sizes.abstract + hidden, 2 * hidden, 4)

    def observe(
        self, observations: Tensor, memory: Memory | None = None, temperature: float = 1.0
    ) -> tuple[Trace, Memory]:
        """(objects, time, channels). No instruction is ever given: the abstract action is zero."""
        nothing = observations.new_zeros(self.sizes.action)
        return self.core.observe(observations[:, :, None], None, nothing, memory, temperature)

    def expect(self, states: Tensor, circumstances: Tensor) -> tuple[Tensor, Tensor]:
        """From z and s of the last view: log p of each class of shift, and the logit of closing."""
        logits = self.expectation(torch.cat([states, circumstances], -1)).float()
        return logits[..., 1:].log_softmax(-1), logits[..., 0]

    def surprise(
        self, states: Tensor, circumstances: Tensor, shift: Tensor, closing: Tensor
    ) -> Tensor:
        """Nats: -log p of a shift at least this large, and of the fingers' closing if they did."""
        shifts, closes = self.expect(states, circumstances)
        tails = shifts.flip(-1).logcumsumexp(-1).flip(-1).gather(-1, shift[..., None])[..., 0]
        return torch.maximum(-tails, -nn.functional.logsigmoid(closes) * closing)

    @torch.inference_mode()
    def handling(self, abstract: Mapping[int, Sequence[float]]) -> dict[int, str]:
        """The skill under way, for each object whose z decodes to being gripped or pushed."""
        rows = torch.tensor(list(abstract.values())).reshape(-1, self.sizes.abstract)
        decoded = cast(Decoder, self.core.decoder).steady(rows).tolist()
        return {
            i: "pick_and_place" if grip > push else "push"
            for i, (grip, push, _) in zip(abstract, decoded, strict=True)
            if grip + push > _HANDLED
        }

    def resting_state(self, bottom: Tensor) -> Tensor:
        """z of objects (batch, objects) that stand at these heights."""
        seen = torch.from_numpy(senses.at_rest(bottom.cpu().numpy())).to(bottom)
        return self.core.posterior(self.core.encoder(seen[:, None]), None).proposal.mean[:, 0]

    def jump(self, moves: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """One abstract step over each packed move (batch, objects, columns).

        Gives each object's next z, the logit that it ends astray, and how far in metres if so.
        """
        with torch.no_grad():
            abstract = self.resting_state(
                moves[..., relations.SOURCE][..., 2] - moves[..., relations.HEIGHT] / 2
            )
        belief = abstract.new_zeros(*abstract.shape[:-1], self.sizes.belief)
        abstract, belief = self.core.leap(abstract, belief, self.relations(moves).float())
        decoded = self.outcome(torch.cat([abstract, belief], -1)).float()
        stray = relations.turn(0.1 * decoded[..., 1:], moves[..., relations.YAW])
        return abstract, 4 * decoded[..., 0], stray

    def save(self, folder: Path, training: dict[str, Any]) -> None:
        config = {"sizes": asdict(self.sizes), "alarm": self.alarm, "training": training}
        save_weights(folder, NAME, self.state_dict(), config)

    @staticmethod
    def load(folder: Path | None = None) -> "ArmModel":
        """None is the shipped weights. Raises TaskError if they cannot be read."""
        with open_weights(folder or SHIPPED, NAME, "world-model") as (tensors, config):
            model = ArmModel(Sizes(**config["sizes"]))
            model.alarm = float(config["alarm"])
            model.load_state_dict(tensors)
        return model.eval().requires_grad_(False)


def states(latents: Latents) -> Tensor:
    """z and s side by side, without the axis of slots."""
    return torch.cat([latents.abstract, latents.state], -1)[..., 0, :]
