"""Scores the live boundaries against the contacts that began and ended in the simulator."""

from collections.abc import Sequence
from statistics import median

import numpy as np
from ta_core.fingers import Fingers
from ta_core.foresight import Belief
from ta_core.profile import Profile
from ta_world_model.senses import STEADY, Senses

from ta_tools.vta import events
from ta_tools.world_model.recording import Recording

TOLERANCE = 0.3
_CHATTER = 0.2
"""A contact that is back within this many seconds never ended. A sliding object chatters."""
_OPENINGS = np.arange(0.002, 0.08, 0.002)


def true_events(recording: Recording) -> np.ndarray:
    """When contacts changed. A change within `TOLERANCE` of an event's first is part of it."""
    times: list[float] = []
    for pair in {pair for _, pair in recording.changes}:
        own: list[float] = []
        for time in (t for t, p in recording.changes if p == pair):
            if own and len(own) % 2 == 0 and time - own[-1] <= _CHATTER:
                own.pop()
            else:
                own.append(time)
        times += filter(None, own)
    firsts: list[float] = []
    for time in sorted(times):
        if not firsts or time - firsts[-1] > TOLERANCE + 1e-9:
            firsts.append(time)
    return np.array(firsts)


def score_boundaries(
    profile: Profile, runs: Sequence[tuple[Recording, Sequence[Belief]]]
) -> dict[str, float]:
    """Each baseline is given the setting that suits these very runs best."""
    figures = {}
    pushes = [run for run in runs if "push" in run[0].kind]
    for name, group in (("arm", runs), ("push", pushes)):
        if not group:
            continue
        found = [np.array([b.stamp for b in beliefs if b.boundaries]) for _, beliefs in group]
        signals = [_signals(profile, recording) for recording, _ in group]
        truth = [each.events for each in signals]
        rivals = events.baselines(signals, signals, TOLERANCE)
        widths = [_openings(profile, recording) for recording, _ in group]
        rivals["gripper"] = events.tuned_f1(_crossings, _OPENINGS, widths, widths, TOLERANCE)
        figures[f"{name}_events"] = float(sum(map(len, truth)))
        figures[f"{name}_f1"] = events.score(found, truth, TOLERANCE).f1
        figures |= {f"{name}_f1_{rival}": f1 for rival, f1 in rivals.items()}
        if name == "arm":
            pairs = [
                p for run in zip(found, truth, strict=True) for p in events.match(*run, TOLERANCE)
            ]
            if pairs:
                figures["boundary_lag_s"] = median(at - true for at, true in pairs)
    return figures


def _times(recording: Recording) -> np.ndarray:
    return np.array([scene.stamp for scene, _ in recording.views])


def _signals(profile: Profile, recording: Recording) -> events.Recording:
    """The change-point detector watches the very channels that the abstract state explains."""
    senses = Senses(profile)
    signal = [
        np.sum([row.observation[: len(STEADY)] for row in senses.read(*view).values()], axis=0)
        for view in recording.views
    ]
    return events.Recording(_times(recording), np.array(signal), true_events(recording))


def _openings(profile: Profile, recording: Recording) -> events.Recording:
    fingers = Fingers(profile)
    openings = [fingers.opening(joints.positions) for _, joints in recording.views]
    return events.Recording(_times(recording), np.array(openings), true_events(recording))


def _crossings(recording: events.Recording, opening: float) -> np.ndarray:
    return np.asarray(recording.times[1:][np.diff(recording.signal < opening)])
