"""`./ta train palme`: draw the corpus, pre-train the encoder, train the model, and score it."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import torch
from peft.helpers import disable_input_dtype_casting
from ta_bringup.data import robot_path
from ta_core.documents import write_safely
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import Profile, load_profile
from ta_core.tokens import LOOKS
from ta_language_planner.codec import Codec
from ta_language_planner.language_model import load_pretrained
from ta_language_planner.palme.model import NAME, PalmE
from ta_language_planner.palme.projector import Views
from ta_language_planner.palme.spelling import collate, visible
from ta_learning.devices import best_device, send
from ta_learning.run import Run, Schedule
from ta_learning.team import Team
from ta_learning.weights import load_weights, save_weights
from ta_perception.encoders.catalogue import Tokenizer, file_name
from torch import Tensor, nn

from ta_tools.language import english
from ta_tools.palme import tuning
from ta_tools.palme.corpus import corpus
from ta_tools.palme.packing import UNSCORED, Batch, Packer
from ta_tools.palme.passages import Passage
from ta_tools.palme.presets import MIXTURES, PalmeConfig
from ta_tools.palme.pretraining import blurred, pretrain
from ta_tools.palme.scoring import score

_SHAPE = ("lm", "layers", "recipe", "rank", "patches")
_TEXT_EVERY = 4
_TEXT_PASSAGES = 2


def encode(tokenizer: Tokenizer, passages: list[Passage]) -> Views:
    return Views(*tokenizer.encode([blurred(torch.from_numpy(p.state)).numpy() for p in passages]))


def cross_entropy(model: PalmE, batch: Batch, views: Views) -> Tensor:
    """Of what follows each prefix."""
    text = collate(batch.rows, model.lm.device)
    length = text.token.shape[1]
    labels = send([[UNSCORED] * (length - len(row)) + row for row in batch.labels], model.lm.device)
    scored = labels != UNSCORED
    logits = model.pointer(model.states(text, views), text, views, visible(text), scored)
    return nn.functional.cross_entropy(logits, labels[scored])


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
        write_safely(path, json.dumps(prose.tolist()).encode())
    team.wait()
    return list(json.loads(path.read_text()))


def trained_encoders(
    config: PalmeConfig, profile: Profile, passages: dict[str, list[Passage]], shared: Path
) -> list[Tokenizer]:
    """One that `shared` holds already is used as it is."""
    team, labelled = Team.join(), [p for ps in passages.values() for p in ps if p.labels]
    for kind in dict.fromkeys(("state", *config.encoders)):
        finished = (shared / f"{file_name(kind)}.json").exists()
        team.wait()
        if not finished:
            pretrain(kind, config, profile, labelled, shared)
        team.wait()
    tokenizers = [Tokenizer.load(profile, shared, kind) for kind in config.encoders]
    for tokenizer in tokenizers:
        tokenizer.encoder.to(best_device())
    return tokenizers


def untrained_model(
    config: PalmeConfig, passages: dict[str, list[Passage]], tokenizer: Tokenizer
) -> PalmE:
    """It can write every word of the corpus's answers."""
    answers = (answer for ps in passages.values() for p in ps for _, answer in p.exchanges)
    words = {word for answer in answers for word in answer.split() if word[0] != "#"}
    codec = Codec(load_pretrained(config.lm)[1])
    tokens = {token for word in (*words, *LOOKS) for token in codec.spell(word)}
    patches = None
    if not tokenizer.encoder.per_object:
        count, width = encode(tokenizer, passages["goals"][:1]).vectors.shape[1:]
        patches = {"encoder": tokenizer.identity, "count": count, "width": width}
    settings = asdict(config) | {"patches": patches, "vocabulary": [codec.end, *sorted(tokens)]}
    if config.start:
        saved = load_weights(Path(config.start), NAME)[1]
        differ = [key for key in _SHAPE if saved.get(key) != settings[key]]
        if differ or not tokens <= {*saved["vocabulary"]}:
            message = (
                f"Cannot go on from {config.start}: it differs in {(*differ, 'its words')[0]}."
            )
            raise TaskError(ErrorCode.BAD_INPUT, message)
        settings |= {"vocabulary": saved["vocabulary"], "start_config": saved}
    torch.manual_seed(config.seed)
    return PalmE(settings)


def train(config: PalmeConfig, folder: Path, shared: Path | None = None) -> dict[str, float]:
    """Writes the encoders and the model into `folder`, and returns their scores.

    `shared` keeps the corpus and the encoders, for other runs to use too.
    """
    shared, run = shared or folder / "shared", Run(folder, asdict(config))
    profile, passages = draw_corpus(config, shared)
    tokenizers = trained_encoders(config, profile, passages, shared)
    model = untrained_model(config, passages, tokenizers[0])
    prose = None
    if config.english_passages and config.mixture == "all" and config.recipe != "frozen":
        prose = tuning.PlainText(model, own_prose(config, shared))
    torch.manual_seed(config.seed)
    pretrained = tuning.prepare(model, config.recipe, config.rank)
    if config.start:
        tuning.restore(model, load_weights(Path(config.start), NAME)[0])
    seed = f"{config.seed} {run.team.rank}{' again' * bool(config.start)}"
    mixture = {task: share for task, share in MIXTURES[config.mixture].items() if task in passages}
    packer = Packer(model, passages, mixture, config.rows, seed)

    def loss(batch: Batch) -> Tensor:
        torch.manual_seed(hash((config.seed, run.step, run.team.rank)) % 2**63)
        value = cross_entropy(model, batch, encode(tokenizers[0], batch.passages))
        if prose and run.step % _TEXT_EVERY == 0:
            value = value + prose.drift(_TEXT_PASSAGES)
        return value

    schedule = Schedule.of(config)
    with disable_input_dtype_casting(model):
        run.fit(model, schedule, packer, loss, pretrained, tuning.matrices(model, pretrained))
    if not run.team.leads:
        return {}
    record = {**model.config, "device": model.lm.device.type, "processes": run.team.size}
    save_weights(folder, NAME, tuning.learned(model), record | run.spent)
    for path in (p for kind in config.encoders for p in shared.glob(f"{file_name(kind)}.*")):
        shutil.copy(path, folder)
    if not config.episodes:
        return {"steps": run.step}
    model = PalmE.load(folder)
    scores = {"steps": run.step, "perplexity": english.perplexity(model.lm, model.tokenizer)}
    for kind, tokenizer in zip(config.encoders, tokenizers, strict=True):
        prefix = "" if tokenizer is tokenizers[0] else f"{kind}_"
        own = score(model, tokenizer, config.episodes)
        pretrained_scores = load_weights(folder, file_name(kind))[1]["scores_per_object"]
        own["position_error_mm"] = pretrained_scores["position_error_mm"]
        scores |= {prefix + key: value for key, value in own.items()}
    (folder / "scores.json").write_text(json.dumps(scores, indent=2) + "\n")
    return scores
