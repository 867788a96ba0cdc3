"""Scores the models of the paper's experiments on sequences that training never drew."""

import json
from pathlib import Path

import numpy as np
import torch
from ta_core.documents import write_safely
from ta_core.errors import ErrorCode, TaskError
from ta_world_model.hrssm import HRSSM

from ta_tools.vta import events, imagination, training, worlds
from ta_tools.vta.navigation import Budget, navigate
from ta_tools.vta.presets import COMPARISONS

VERSION = 1  # of scores.json
RECORDED = training.SHIPPED.with_name("scores.json")
TOLERANCE = 1  # frames
_SEQUENCES, _FRAMES = 100, 40
_EPISODES = 100
_EQUAL = Budget()
_FAR_SIGHTED = Budget(transitions=64)  # as many frames as eight jumps can span
# Streams of random numbers. Training draws from none of them.
_TEST, _TUNING, _JOURNEYS, _ROUTES = range(101, 105)
_RACE_SEED, _CONTEXT = 2000, 5


def measure(
    seed: int, folder: Path = training.SHIPPED, episodes: int = _EPISODES
) -> dict[str, float]:
    """The three models in `folder`. The RSSM's weights do not ship: its figures are recorded."""
    figures: dict[str, float] = {}
    for world in worlds.DRAWS:
        scores = boundary_scores(training.load(world, folder), world, seed) | baselines(world, seed)
        figures |= {f"{world}_{key}": value for key, value in scores.items()}
    model, flat = training.load("maze", folder), training.build(COMPARISONS["rssm"]).eval()
    journeys = journey_scores(model, seed, episodes)
    figures |= {f"maze_{key}": value for key, value in journeys.items()}
    rssm = read_scores(RECORDED)["rssm"]
    figures["maze_success_rssm"] = rssm["success"]
    figures["maze_success_rssm_far_sighted"] = rssm["success_far_sighted"]
    figures["maze_success_wandering"] = journey_scores(None, seed, episodes)["success"]
    return figures | imagination.compare(model, flat, np.random.default_rng([seed, _ROUTES]))


def score(model: HRSSM, world: str, seed: int, episodes: int = _EPISODES) -> dict[str, float]:
    """All that applies to one trained model."""
    scores = {"error": reconstruction_error(model, world)}
    if model.config.hierarchical:
        scores |= boundary_scores(model, world, seed)
    if world == "maze":
        scores |= journey_scores(model, seed, episodes)
    if not model.config.hierarchical:
        far = journey_scores(model, seed, episodes, _FAR_SIGHTED)
        scores |= {f"{key}_far_sighted": value for key, value in far.items()}
    return scores


@torch.inference_mode()
def boundary_scores(model: HRSSM, world: str, seed: int) -> dict[str, float]:
    batch = _draw(world, seed, _TEST)
    fired = training.observe(model, batch).latents.boundary[..., 0].numpy() > 0.5
    found, true = _times(fired), _times(batch.events)
    scores = events.score(found, true, TOLERANCE)._asdict()
    scores["f1_same_frame"] = events.score(found, true, 0).f1
    scores["firing_rate"] = float(fired[:, 1:].mean())
    if fired.shape[-1] > 1:
        pooled = np.broadcast_to(batch.events.any(-1, keepdims=True), fired.shape)
        scores["f1_shared_boundaries"] = events.score(_times(pooled), true, TOLERANCE).f1
    return scores


def baselines(world: str, seed: int) -> dict[str, float]:
    tuning, test = (_recordings(_draw(world, seed, stream)) for stream in (_TUNING, _TEST))
    return {f"f1_{key}": f1 for key, f1 in events.baselines(tuning, test, TOLERANCE).items()}


def journey_scores(
    model: HRSSM | None, seed: int, episodes: int = _EPISODES, budget: Budget = _EQUAL
) -> dict[str, float]:
    journeys = navigate(model, np.random.default_rng([seed, _JOURNEYS]), episodes, budget)
    return {"success": float(journeys.arrived.mean()), "efficiency": journeys.efficiency()}


@torch.inference_mode()
def reconstruction_error(model: HRSSM, world: str) -> float:
    """Mean squared, over the 20 frames between two contexts, which is what the authors decode."""
    batch = worlds.DRAWS[world](np.random.default_rng(_RACE_SEED), 64, 20 + 2 * _CONTEXT).on("cpu")
    misses = model.decoder(training.observe(model, batch).latents) - batch.observations
    return float(misses[:, _CONTEXT:-_CONTEXT].square().mean())


def read_scores(file: Path) -> dict[str, dict[str, float]]:
    try:
        document = json.loads(file.read_text())
        if document["version"] != VERSION:
            raise ValueError(f"its version is {document['version']!r}, not {VERSION}")
        return dict(document["runs"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise TaskError(ErrorCode.BAD_INPUT, f"Cannot read {file}: {error}.") from error


def record_scores(file: Path, name: str, scores: dict[str, float]) -> None:
    runs = read_scores(file) if file.exists() else {}
    runs[name] = {key: round(value, 5) for key, value in scores.items()}
    write_safely(file, (json.dumps({"version": VERSION, "runs": runs}, indent=2) + "\n").encode())


def _draw(world: str, seed: int, stream: int) -> worlds.Batch:
    return worlds.DRAWS[world](np.random.default_rng([seed, stream]), _SEQUENCES, _FRAMES).on("cpu")


def _times(marks: np.ndarray) -> list[np.ndarray]:
    """For each sequence and slot. The first frame always begins a segment, so it does not count."""
    return [1 + np.flatnonzero(slot[1:]) for sequence in marks for slot in sequence.T]


def _recordings(batch: worlds.Batch) -> list[events.Recording]:
    seen = batch.observations
    if seen.dim() == 5:
        # The mean colour ignores motion, so a detector does far better on it than on the pixels.
        seen = seen.mean((-2, -1))[:, :, None]
    signals = seen.transpose(1, 2).flatten(0, 1).numpy()
    return [
        events.Recording(np.arange(len(signal)), signal, times)
        for signal, times in zip(signals, _times(batch.events), strict=True)
    ]
