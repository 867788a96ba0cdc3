"""Builds, trains, saves and loads the model of one recipe."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import count
from pathlib import Path

import numpy as np
import torch
from ta_learning.devices import best_device, fastest_dtype
from ta_learning.run import Run, Schedule
from ta_learning.weights import open_weights, save_weights, shipped
from ta_world_model.hrssm import HRSSM, Config, Objective, Trace
from ta_world_model.hrssm.layers import mlp

from ta_tools.vta import worlds
from ta_tools.vta.networks import ImageEncoder, PaletteDecoder, TokenDecoder
from ta_tools.vta.presets import Recipe

SHIPPED = shipped("ta_tools.vta")


def build(recipe: Recipe) -> HRSSM:
    config = recipe.model
    if recipe.world == "tokens":
        encoder = mlp(worlds.TOKEN_SIZE, 64, config.embedding_size)
        return HRSSM(config, encoder, TokenDecoder(config, worlds.TOKEN_SIZE))
    return HRSSM(config, ImageEncoder(config), PaletteDecoder(config, recipe.colours))


def observe(model: HRSSM, batch: worlds.Batch, temperature: float = 1.0) -> Trace:
    """In the maze, the action that enters a corridor is also the abstract action."""
    orders = batch.actions if model.config.hierarchical else None
    return model.observe(batch.observations, batch.actions, orders, temperature=temperature)[0]


def fit(recipe: Recipe, folder: Path, name: str) -> HRSSM:
    """Trains in `folder/name`, or resumes there, and leaves the weights in `folder`."""
    run, device = Run(folder / name, asdict(recipe)), best_device()
    dtype = fastest_dtype(device)
    torch.manual_seed(recipe.seed)
    model = build(recipe).to(device)
    stores = {"balls": worlds.stored_ball_images, "maze": worlds.stored_maze_walks}
    draw = stores[recipe.world](recipe.seed) if recipe.world in stores else worlds.ball_tokens

    def batches(first: int) -> Iterator[worlds.Batch]:
        for step in count(first):
            rng = np.random.default_rng([recipe.seed, step, 1])
            yield draw(rng, recipe.batch_size, recipe.frames).on(device, dtype)

    def loss(batch: worlds.Batch) -> torch.Tensor:
        progress, seen = run.share, batch.observations
        # Tokens stay in fp32: their model is too small to gain from bf16.
        with torch.autocast(device.type, torch.bfloat16, enabled=seen.dtype == torch.bfloat16):
            trace = observe(model, batch, recipe.objective.temperature(progress))
            misses = (model.decoder(trace.latents) - seen).view(*trace.state_kl.shape, -1)
        error = (misses * misses).sum(-1).float() / (2 * recipe.deviation**2)
        return recipe.objective.loss(trace, error, progress)

    run.fit(model, Schedule.of(recipe), batches, loss)
    spent = {"steps_taken": run.step, "core_seconds": round(run.seconds, 1)}
    save_weights(folder, name, model.state_dict(), {"recipe": asdict(recipe), **spent})
    return load(name, folder)


def load(name: str, folder: Path = SHIPPED) -> HRSSM:
    """On the CPU, ready to use."""
    with open_weights(folder, name, "vta") as (tensors, saved):
        fields = saved["recipe"]
        parts = {"model": Config(**fields["model"]), "objective": Objective(**fields["objective"])}
        model = build(Recipe(**{**fields, **parts}))
        model.load_state_dict(tensors)
    return model.eval().requires_grad_(False)
