"""The priors: from segment to segment, and from frame to frame within one."""

import torch
from torch import Tensor, nn

from ta_world_model.hrssm.config import Config
from ta_world_model.hrssm.layers import Gaussian, Recurrence, layer, mlp


class AbstractTransition(nn.Module):
    """p(z | earlier segments, abstract action). It never reads s, which is what lets it jump."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        size, inputs = config.belief_size, config.abstract_size + config.abstract_action_size
        self.mixer = layer(inputs, size)
        self.recurrence = Recurrence(size)
        self.head = mlp(size, size, 2 * config.abstract_size)

    def prior(self, belief: Tensor) -> Gaussian:
        return Gaussian.of(self.head(belief))

    def step(self, belief: Tensor, abstract: Tensor, action: Tensor) -> Tensor:
        return self.recurrence(self.mixer(torch.cat([abstract, action], -1)), belief)

    def scan(
        self, belief: Tensor, abstracts: Tensor, actions: Tensor, boundaries: Tensor
    ) -> tuple[Tensor, Tensor]:
        """At each time, the belief that a boundary would bring, and the one that is held."""
        drives = self.recurrence.drive(self.mixer(torch.cat([abstracts, actions], -1))).float()
        offered, held = [], []
        with torch.autocast(belief.device.type, enabled=False):  # too small to gain from it
            for drive, boundary in zip(drives.unbind(1), boundaries.unbind(1), strict=True):
                offered.append(self.recurrence.advance(drive, belief))
                held.append(belief := torch.where(boundary, offered[-1], belief))
        return torch.stack(offered, 1), torch.stack(held, 1)


class StateTransition(nn.Module):
    """p(s | this segment so far, z, action), and p(m). A boundary restarts the belief from z."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        size, inputs = config.belief_size, config.state_size + config.abstract_size
        self.mixer = layer(inputs + config.action_size, size)
        self.recurrence = Recurrence(size)
        self.head = mlp(size, size, 2 * config.state_size + 1)
        self.start = mlp(config.abstract_size, size, size) if config.hierarchical else None

    def prior(self, belief: Tensor, before: Tensor | float = 0.0) -> tuple[Gaussian, Tensor]:
        """p(s), as a change from the s `before`, and the logit that the segment ends instead."""
        parameters = self.head(belief).float()
        change, deviation = Gaussian.of(parameters[..., 1:])
        return Gaussian(before + change, deviation), parameters[..., :1]

    def restart(self, abstract: Tensor) -> Tensor:
        if self.start is None:
            return abstract.new_zeros(*abstract.shape[:-1], self.recurrence.drive.in_features)
        return self.start(abstract).float().tanh()

    def step(self, belief: Tensor, state: Tensor, abstract: Tensor, action: Tensor) -> Tensor:
        return self.recurrence(self.mixer(torch.cat([state, abstract, action], -1)), belief)

    def scan(
        self, belief: Tensor, inputs: list[Tensor], restarts: Tensor, boundaries: Tensor
    ) -> tuple[Tensor, Tensor]:
        """At each time, the belief if the segment went on, and the one that is held.

        `inputs` are sequences of the state, the abstract state and the action that `step` takes.
        """
        drives = self.recurrence.drive(self.mixer(torch.cat(inputs, -1))).float()
        carried, held = [], []
        with torch.autocast(belief.device.type, enabled=False):
            steps = zip(drives.unbind(1), restarts.unbind(1), boundaries.unbind(1), strict=True)
            for drive, restart, boundary in steps:
                carried.append(self.recurrence.advance(drive, belief))
                held.append(belief := torch.where(boundary, restart, carried[-1]))
        return torch.stack(carried, 1), torch.stack(held, 1)
