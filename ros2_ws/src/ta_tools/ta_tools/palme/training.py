"""`./ta train palme`: draw the corpus, pre-train the encoder, train the model, and score it."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from ta_bringup.data import robot_path
from ta_core.profile import Profile, load_profile
from ta_core.tokens import SLOTS, STATE
from ta_language_planner.language_model import load_pretrained
from ta_language_planner.palme.model import NAME, PalmE
from ta_learning.devices import best_device, send
from ta_learning.run import Run, Schedule
from ta_learning.team import Team
from ta_learning.weights import save_weights
from ta_perception.encoders import catalogue
from ta_perception.encoders.catalogue import Tokenizer
from torch import Tensor, nn

from ta_tools.language import english
from ta_tools.palme import scoring
from ta_tools.palme.config import MIXTURES, PalmeConfig
from ta_tools.palme.corpus import corpus
from ta_tools.palme.packing import Batch, Packer
from ta_tools.palme.passages import Passage
from ta_tools.palme.pretraining import blurred, pretrain
from ta_tools.palme.recipes import Recipe, fuse_norms


class Objective(nn.Module):
    """The cross-entropy of what follows each prefix."""

    def __init__(self, model: PalmE) -> None:
        super().__init__()
        self.lm, self._embed = model.lm, model.embed

    def forward(self, batch: Batch, encoding: tuple[Tensor, ...]) -> Tensor:
        device, dtype = self.lm.device, self.lm.dtype
        scored = np.flatnonzero(batch.weights)
        arrays = (
            batch.tokens,
            batch.positions,
            scored,
            batch.labels.flat[scored],
            batch.weights.flat[scored],
        )
        tokens, positions, places, labels, weights = (send(a, device) for a in arrays)
        allowed = batch.mask(device)
        bias = torch.zeros(allowed.shape, dtype=dtype, device=device).masked_fill(
            ~allowed, -torch.inf
        )
        states = self.lm.get_decoder()(
            inputs_embeds=self._embed(tokens, batch.sources, encoding),
            attention_mask=bias,
            position_ids=positions,
            use_cache=False,
        ).last_hidden_state
        logits = self.lm.get_output_embeddings()(states.flatten(0, 1).index_select(0, places))
        errors = nn.functional.cross_entropy(logits.float(), labels, reduction="none")
        return (errors * weights).sum() / weights.sum()


def encode(tokenizer: Tokenizer, batch: Batch) -> tuple[Tensor, ...]:
    """A batch of prose alone still gets one view, of an empty table."""
    state = torch.from_numpy(np.stack(batch.states or [np.zeros((SLOTS, STATE), np.float32)]))
    present = torch.from_numpy(np.stack(batch.present or [np.zeros(SLOTS, bool)]))
    return tokenizer.encode(blurred(state), present)


def draw_corpus(config: PalmeConfig, shared: Path) -> tuple[Profile, dict[str, list[Passage]]]:
    profile, team = load_profile(robot_path(config.robot)), Team.join()
    if not team.leads:
        team.wait()
    passages = corpus(shared, config.draws, profile.workspace, config.seed)
    if team.leads:
        team.wait()
    return profile, passages


def own_prose(config: PalmeConfig, shared: Path) -> list[list[int]]:
    """Plain text to co-train on, written by the untuned model."""
    path = shared / f"prose-{Path(config.lm).name}-{config.english_passages}-{config.seed}.json"
    team = Team.join()
    if team.leads and not path.exists():
        torch.manual_seed(config.seed)
        prose = english.own_prose(*load_pretrained(config.lm), config.english_passages)
        shared.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_text(json.dumps(prose.tolist()))
        path.with_suffix(".partial").replace(path)
    team.wait()
    return list(json.loads(path.read_text()))


def trained_encoder(
    config: PalmeConfig, profile: Profile, passages: dict[str, list[Passage]], shared: Path
) -> Path:
    """The folder that holds it. One that is there already is used as it is."""
    folder, team = shared / f"encoder-{config.encoder}", Team.join()
    finished = (folder / f"{catalogue.NAME}.json").exists()
    team.wait()
    if not finished:
        pretrain(config, profile, [p for ps in passages.values() for p in ps if p.labels], folder)
    team.wait()
    return folder


def train(config: PalmeConfig, folder: Path, shared: Path | None = None) -> dict[str, float]:
    """Writes the encoder and the model into `folder`, and returns their scores.

    `shared` keeps the corpus and the encoders, for other runs to use too.
    """
    shared, run = shared or folder / "shared", Run(folder, asdict(config))
    profile, passages = draw_corpus(config, shared)
    encoder_folder = trained_encoder(config, profile, passages, shared)
    tokenizer = Tokenizer.load(profile, encoder_folder)
    tokenizer.encoder.to(best_device())
    mixture = {
        t: w for t, w in MIXTURES[config.mixture].items() if t != "text" or config.english_passages
    }
    prose = own_prose(config, shared) if "text" in mixture else []
    reads = {
        "identity": tokenizer.identity,
        "per_object": tokenizer.encoder.per_object,
        "width": tokenizer.encoder.width,
        "count": encode(tokenizer, Batch(1))[0].shape[1],
    }
    torch.manual_seed(config.seed)
    model = PalmE(config.lm, reads)
    fuse_norms(model.lm)
    recipe, objective = Recipe(model.lm, config.recipe, config.rank), Objective(model)
    learner = nn.ModuleDict({"projector": model.projector, "recipe": recipe})
    packer = Packer(model, passages, prose, mixture, config.rows, f"{config.seed} {run.team.rank}")

    def loss(batch: Batch) -> Tensor:
        torch.manual_seed(hash((config.seed, run.step, run.team.rank)) % 2**63)
        arguments = batch, encode(tokenizer, batch)
        value = torch.func.functional_call(objective, recipe.weights(), arguments)
        # Under the frozen recipe, a batch of prose alone reaches nothing that learns.
        return value if value.requires_grad else value.requires_grad_()

    schedule = Schedule(config.steps, config.learning_rate, config.minutes)
    run.fit(learner, schedule, packer, loss, gentle=list(recipe.whole))
    if not run.team.leads:
        return {}
    record = asdict(config) | {"reads": reads, "device": model.lm.device.type}
    record |= {
        "steps_run": run.step,
        "minutes_run": round(run.seconds / 60, 1),
        "processes": run.team.size,
    }
    projector = {f"projector.{k}": v for k, v in model.projector.state_dict().items()}
    save_weights(
        folder, NAME, projector | {k: v.clone() for k, v in recipe.learned().items()}, record
    )
    for path in encoder_folder.glob(f"{catalogue.NAME}.*"):
        shutil.copy(path, folder)
    torch.cuda.empty_cache()
    scores = scoring.score(PalmE.load(folder), tokenizer, config.episodes) | {"steps": run.step}
    (folder / "scores.json").write_text(json.dumps(scores, indent=2) + "\n")
    return scores
