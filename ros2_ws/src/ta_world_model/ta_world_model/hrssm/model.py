"""The HRSSM: observing a sequence, and imagining its future by steps or by jumps."""

from typing import Any

import torch
from torch import Tensor, nn

from ta_world_model.hrssm.boundaries import straight_through
from ta_world_model.hrssm.config import Config
from ta_world_model.hrssm.layers import delayed
from ta_world_model.hrssm.posterior import Posterior
from ta_world_model.hrssm.states import Latents, Memory, Trace
from ta_world_model.hrssm.transitions import AbstractTransition, StateTransition


class HRSSM(nn.Module):
    """`encoder` maps observations to (batch, time, slots, embedding); `decoder` reads `Latents`.

    Slots share weights and are otherwise apart. The action at a time is the one that led to that
    frame, and may have one slot for all. With `noisy`, imagination samples from the priors.
    """

    def __init__(self, config: Config, encoder: nn.Module, decoder: nn.Module) -> None:
        super().__init__()
        self.config, self.encoder, self.decoder = config, encoder, decoder
        self.posterior = Posterior(config)
        self.frames = StateTransition(config)
        self.segments = AbstractTransition(config) if config.hierarchical else None

    def observe(
        self,
        observations: Any,
        actions: Tensor | None = None,
        abstract_actions: Tensor | None = None,
        memory: Memory | None = None,
        temperature: float = 1.0,
    ) -> tuple[Trace, Memory]:
        """Filters any number of frames. Without a `memory`, the first begins a segment.

        In training mode the latents are sampled; otherwise they are the most likely ones.
        """
        config, embeddings = self.config, self.encoder(observations)
        logit, proposal, posterior, recent = self.posterior(embeddings, memory)
        last = memory.latents if memory else self._blank(logit[:, 0])
        boundary = straight_through(logit, temperature) if self.training else (logit > 0).float()
        if memory is None:
            boundary = delayed(torch.ones_like(boundary[:, 0]), boundary.roll(-1, 1))
        begins = boundary > 0.5
        offered, state = proposal.draw(self.training), posterior.draw(self.training)
        abstract = _copy_within_segments(last.abstract, offered, boundary)
        earlier = delayed(last.abstract, abstract)

        if self.segments is None:
            abstract_belief, abstract_kl = abstract, torch.zeros_like(logit[..., 0])
        else:
            orders = _for_each_slot(abstract_actions, config.abstract_action_size, state)
            ahead, abstract_belief = self.segments.scan(
                last.abstract_belief, earlier, orders, begins
            )
            abstract_kl = proposal.kl(self.segments.prior(ahead))

        moves = _for_each_slot(actions, config.action_size, state)
        restarts = self.frames.restart(offered)
        inputs = [delayed(last.state, state), earlier, moves]
        carried, belief = self.frames.scan(last.belief, inputs, restarts, begins)
        # Pricing both branches gives m the exact gain of a boundary at this frame as its gradient.
        expected, prior_logit = self.frames.prior(carried, inputs[0])
        going_on, anew = posterior.kl(expected), posterior.kl(self.frames.prior(restarts)[0])

        latents = Latents(boundary, abstract, abstract_belief, state, belief)
        fired = boundary[..., 0]
        trace = Trace(
            latents,
            boundary_logit=logit[..., 0],
            prior_boundary_logit=prior_logit[..., 0],
            abstract_kl=fired * abstract_kl,
            state_kl=fired * anew + (1 - fired) * going_on,
            surprise=going_on,
        )
        return trace, Memory(latents.at(-1), recent, proposal.mean[:, -1].detach())

    def jump(
        self, latents: Latents, abstract_action: Tensor | None = None, noisy: bool = False
    ) -> Latents:
        """Imagines the first frame of the next segment, without the frames in between."""
        abstract, abstract_belief = self.leap(
            latents.abstract, latents.abstract_belief, abstract_action, noisy
        )
        belief = self.frames.restart(abstract)
        state = self.frames.prior(belief)[0].draw(noisy)
        return Latents(torch.ones_like(latents.boundary), abstract, abstract_belief, state, belief)

    def leap(
        self, abstract: Tensor, belief: Tensor, action: Tensor | None = None, noisy: bool = False
    ) -> tuple[Tensor, Tensor]:
        """The upper half of `jump`, for plans that need no frames: the next z, and its belief."""
        if self.segments is None:
            raise ValueError("A flat RSSM has no segments to jump over. Use `step`.")
        order = _for_each_slot(action, self.config.abstract_action_size, abstract)
        belief = self.segments.step(belief, abstract, order)
        return self.segments.prior(belief).draw(noisy), belief

    def step(
        self,
        latents: Latents,
        action: Tensor | None = None,
        abstract_action: Tensor | None = None,
        noisy: bool = False,
    ) -> Latents:
        """Imagines the next frame. Where p(m) ends the segment, that is a jump."""
        move = _for_each_slot(action, self.config.action_size, latents.state)
        belief = self.frames.step(latents.belief, latents.state, latents.abstract, move)
        prior, logit = self.frames.prior(belief, latents.state)
        carried = latents._replace(
            boundary=torch.zeros_like(logit), state=prior.draw(noisy), belief=belief
        )
        if self.segments is None:
            return carried
        ends = (straight_through(logit, 1.0) if noisy else logit.sigmoid()) > 0.5
        if not ends.any():
            return carried
        jumped = self.jump(latents, abstract_action, noisy)
        return Latents(*(torch.where(ends, *pair) for pair in zip(jumped, carried, strict=True)))

    def _blank(self, like: Tensor) -> Latents:
        config = self.config
        upper = config.belief_size if config.hierarchical else 0
        sizes = (1, config.abstract_size, upper, config.state_size, config.belief_size)
        return Latents(*(like.new_zeros(*like.shape[:-1], size) for size in sizes))


def _copy_within_segments(abstract: Tensor, offered: Tensor, boundary: Tensor) -> Tensor:
    held = []
    for new, fired in zip(offered.unbind(1), boundary.unbind(1), strict=True):
        held.append(abstract := torch.lerp(abstract, new, fired))
    return torch.stack(held, 1)


def _for_each_slot(action: Tensor | None, size: int, like: Tensor) -> Tensor:
    given = 0 if action is None else action.shape[-1]
    if given != size:
        raise ValueError(f"This model takes an action of size {size} here, not of size {given}.")
    return (like.new_zeros(0) if action is None else action).expand(*like.shape[:-1], size)
