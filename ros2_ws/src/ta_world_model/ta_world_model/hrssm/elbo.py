"""The training loss: the negative ELBO, with a price on each boundary."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ta_world_model.hrssm.boundaries import bernoulli_kl, limit_prior
from ta_world_model.hrssm.states import Trace


@dataclass(frozen=True)
class Objective:
    """With no price, no exploration and weights of 1, this is the paper's bound."""

    max_segments: int | None = 5  # Nmax, in one training sequence. None lifts the limit
    max_length: int | None = 10  # lmax, in frames
    boundary_price: float = 20.0  # nats that a boundary must save in order to be worth having
    exploration: float = 20.0  # nats; the first weight of q(m)'s entropy, which falls to nothing
    abstract_weight: float = 1.0
    state_weight: float = 1.0
    last_temperature: float = 0.5

    def temperature(self, progress: float) -> float:
        """Of the Gumbel-softmax, as training goes from 0 to 1."""
        return float(self.last_temperature**progress)

    def loss(self, trace: Trace, error: Tensor, progress: float = 1.0) -> Tensor:
        """Nats a frame and slot. `error` is -log p(x | latents), shaped (batch, time, slots)."""
        cost = error + self.state_weight * trace.state_kl + self.abstract_weight * trace.abstract_kl
        if trace.latents.abstract.shape[-1]:
            cost = cost + self._boundary_cost(trace, progress)
        return cost.mean()

    def _boundary_cost(self, trace: Trace, progress: float) -> Tensor:
        logit, fired = trace.boundary_logit, trace.latents.boundary[..., 0]
        prior = limit_prior(trace.prior_boundary_logit, fired, self.max_segments, self.max_length)
        # Until z means something, a boundary only costs. Entropy keeps q(m) trying them till then.
        exploration = self.exploration * max(1 - progress / 0.8, 0)
        cost = (
            bernoulli_kl(logit, prior)
            + self.boundary_price * logit.sigmoid()
            + exploration * bernoulli_kl(logit, torch.zeros_like(logit))
        )
        return torch.nn.functional.pad(cost[:, 1:], (0, 0, 1, 0))  # the first is not a choice
