"""Jumpy imagination against imagination frame by frame, along the same routes of the maze."""

from collections.abc import Callable
from time import thread_time

import numpy as np
import torch
from ta_world_model.hrssm import HRSSM, Latents
from torch import Tensor

from ta_tools.vta.worlds import maze, one_hot, views

_JUMPS, _FUTURES = 8, 128
_TIMINGS = 9


def codes(model: HRSSM, latents: Latents, actions: Tensor) -> Tensor:
    """z after each jump, or the flat RSSM's s after each frame: (batch, transitions, 1, size)."""
    imagined, abstract, belief = [], latents.abstract, latents.abstract_belief
    for action in actions.unbind(1):
        if model.config.hierarchical:
            abstract, belief = model.leap(abstract, belief, action)
            imagined.append(abstract)
        else:
            latents = model.step(latents, action)
            imagined.append(latents.state)
    return torch.stack(imagined, 1)


def by_jumps(model: HRSSM, latents: Latents, actions: Tensor) -> list[Latents]:
    return [latents := model.jump(latents, action) for action in actions.unbind(1)]


def by_steps(model: HRSSM, latents: Latents, actions: Tensor) -> list[Latents]:
    return [latents := model.step(latents, action, action) for action in actions.unbind(1)]


def first_sight(model: HRSSM, images: Tensor) -> Latents:
    """The latents of walkers that have each seen one view of the maze, given as bytes."""
    action = one_hot(np.zeros((len(images), 1), int))
    order = action if model.config.hierarchical else None
    return model.observe(images[:, None] / 255, action, order)[1].latents


@torch.inference_mode()
def compare(model: HRSSM, flat: HRSSM, rng: np.random.Generator) -> dict[str, float]:
    """`flat` is only timed, so it need not be trained."""
    world = maze()
    longest = world.depth.max() + 1
    poses, actions = world.walk(rng, _FUTURES, (1 + _JUMPS) * longest + 1)
    # The context spans a junction, since one view does not tell the model how far along it is.
    seen = views(rng, poses[:, : longest + 1].ravel()).unflatten(0, (_FUTURES, -1)) / 255
    past = one_hot(actions[:, : longest + 1])
    start = model.observe(seen, past, past)[1].latents
    flat_start = flat.observe(seen, past)[1].latents
    poses, actions = poses[:, longest:], actions[:, longest:]
    entries = np.stack([1 + np.flatnonzero(world.depth[row[1:]] == 0)[:_JUMPS] for row in poses])
    horizon = round(entries[:, -1].mean())
    turns = one_hot(np.take_along_axis(actions, entries, 1))
    moves = one_hot(actions[:, 1 : horizon + 1])
    passages = first_sight(model, views(rng, world.entrances)).abstract[:, 0]

    def accuracy(imagined: list[Latents], truth: np.ndarray) -> float:
        nearest = torch.cdist(imagined[-1].abstract[:, 0], passages).argmin(1).numpy()
        return float(np.mean(nearest == world.passage[truth]))

    return {
        "imagination_speedup": _ratio(
            lambda: codes(flat, flat_start, moves), lambda: codes(model, start, turns)
        ),
        "imagination_speedup_same_model": _ratio(
            lambda: by_steps(model, start, moves), lambda: by_jumps(model, start, turns)
        ),
        "imagination_frames_a_jump": horizon / _JUMPS,
        "maze_jumps_right": accuracy(
            by_jumps(model, start, turns), poses[np.arange(_FUTURES), entries[:, -1]]
        ),
        "maze_steps_right": accuracy(by_steps(model, start, moves), poses[:, horizon]),
    }


def _ratio(slow: Callable[[], object], fast: Callable[[], object]) -> float:
    """Of CPU times. They take turns, so that whatever else the machine does slows both alike."""

    def seconds(work: Callable[[], object]) -> float:
        began = thread_time()
        work()
        return thread_time() - began

    return float(np.median([seconds(slow) / seconds(fast) for _ in range(_TIMINGS)]))
