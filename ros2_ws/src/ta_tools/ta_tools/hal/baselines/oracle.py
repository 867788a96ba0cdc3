"""The yardstick of the low level: a search two pushes deep in the simulator itself."""

import numpy as np
from ta_core.signals import Array
from ta_sim.clevr.episodes import Episodes
from ta_sim.clevr.objects import Integers
from ta_sim.clevr.physics import PUSHES, Worlds, places_in
from ta_sim.clevr.statements import anchor_stayed, margins

_ACTIONS = np.arange(PUSHES)


def search(episodes: Episodes) -> Integers:
    return np.array([_best(episodes.worlds, *entry) for entry in enumerate(episodes.goals)])


def _best(worlds: Worlds, world: int, goal: int) -> int:
    """The first push of a shortest solution, or else of the pair that comes closest to one."""
    states, first = _expand(worlds, world, worlds.states[world], goal)
    if first.max() >= 0:
        return int(first.argmax())
    closest = np.full(PUSHES, -np.inf)
    for action in np.argsort(-first):
        closest[action] = _expand(worlds, world, states[action], goal)[1].max()
        if closest[action] >= 0:
            break
    return int(closest.argmax())


def _expand(worlds: Worlds, world: int, state: Array, goal: int) -> tuple[Array, Array]:
    """The state after each push, and a margin that is zero or more if it earns the reward."""
    states = worlds.try_pushes(np.full(PUSHES, world), np.tile(state, (PUSHES, 1)), _ACTIONS)
    after = places_in(states)
    margin = margins(after)[:, goal]
    stayed = anchor_stayed(places_in(state[None]), after)[:, goal]
    return states, np.where(stayed, margin, np.minimum(margin, -1e-6))
