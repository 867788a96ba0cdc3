"""Tunes a causal language model to write goals, then calibrates its confidence."""

import functools
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from peft import (
    LoraConfig,
    PeftModel,
    get_peft_model,
    get_peft_model_state_dict,
    set_peft_model_state_dict,
)
from scipy.optimize import minimize
from ta_core.cores import cores
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import parse
from ta_language_planner.codec import Codec
from ta_language_planner.decoding import decode
from ta_language_planner.language_model import load_pretrained
from ta_language_planner.reader import NAME, Calibration
from ta_learning.devices import mixed_precision
from ta_learning.run import Run, Schedule
from ta_learning.weights import open_weights, save_weights
from transformers import PreTrainedModel

from ta_tools.language import english
from ta_tools.language.batches import IGNORED, Batch, Batches, causal_row
from ta_tools.language.judge import same_meaning
from ta_tools.language.presets import PlannerConfig
from ta_tools.language.sentences import Sentence, canonical, held_out

_DRAFT_WEIGHT = 0.3
_ENGLISH_EVERY = 6
_PEFT_PREFIX = "base_model.model."


def with_adapter(model: PreTrainedModel, config: PlannerConfig) -> PeftModel:
    torch.manual_seed(config.seed)
    lora = LoraConfig(r=config.rank, lora_alpha=config.rank, target_modules="all-linear")
    return get_peft_model(model, lora)


def loader_workers(model: PreTrainedModel) -> int:
    return min(3, cores()) if model.device.type == "cuda" else 0


def train(config: PlannerConfig, folder: Path, own: Sequence[Sentence] = ()) -> dict[str, float]:
    """Writes the adapter into `folder`, and returns its scores. `own` are a user's sentences."""
    run = Run(folder, asdict(config))
    model, tokenizer = load_pretrained(config.lm)
    codec = Codec(tokenizer)
    torch.manual_seed(config.seed)
    prose = (
        english.own_prose(model, tokenizer, config.english_passages)
        if config.english_passages
        else None
    )
    body, head = model.get_decoder(), model.get_output_embeddings()
    tuned = with_adapter(model, config)
    if config.start:
        _continue_from(Path(config.start), tuned, config)

    def loss(batch: Batch) -> torch.Tensor:
        inputs, labels = (part.to(model.device) for part in batch)
        scored = labels != IGNORED
        with mixed_precision(model.device):
            logits = head(body(input_ids=inputs, use_cache=False).last_hidden_state[scored])
            errors = torch.nn.functional.cross_entropy(
                logits.float(), labels[scored], reduction="none"
            )
            total = (errors * torch.where(inputs[scored] == codec.blank, _DRAFT_WEIGHT, 1.0)).mean()
            if prose is not None and run.step % _ENGLISH_EVERY == 0:
                picked = torch.randint(len(prose), (max(config.batch_size // 6, 1),))
                total = total + 0.2 * english.drift(tuned, prose[picked])
        return total

    batches = Batches(
        functools.partial(causal_row, codec),
        config.batch_size,
        config.seed,
        loader_workers(model),
        own,
    )
    run.fit(tuned, Schedule.of(config), batches, loss)
    adapter = {
        k.removeprefix(_PEFT_PREFIX): v
        for k, v in get_peft_model_state_dict(tuned, save_embedding_layers=False).items()
    }
    record = {**asdict(config), **run.spent, "device": model.device.type}
    dev = held_out("dev")[: config.calibration_sentences]
    calibration, right = calibrate(tuned.merge_and_unload(), codec, dev)
    save_weights(folder, NAME, adapter, record | {"calibration": asdict(calibration)})
    return scores(run, config, right)


def scores(run: Run, config: PlannerConfig, right: Sequence[bool]) -> dict[str, float]:
    """`right` is for each `dev` sentence that was read. The debug preset reads none."""
    accuracy = {"dev_accuracy": fmean(right)} if right else {}
    return accuracy | {"steps": run.step, "sentences": run.step * config.batch_size}


def _continue_from(folder: Path, tuned: PeftModel, config: PlannerConfig) -> None:
    with open_weights(folder, NAME, "planner") as (adapter, saved):
        if (saved["lm"], saved["rank"]) != (config.lm, config.rank):
            message = f"To go on from {folder}, pass --lm {saved['lm']} --rank {saved['rank']}."
            raise TaskError(ErrorCode.BAD_INPUT, message)
        set_peft_model_state_dict(tuned, {_PEFT_PREFIX + k: v for k, v in adapter.items()})


def calibrate(
    model: PreTrainedModel, codec: Codec, sentences: Sequence[Sentence]
) -> tuple[Calibration, list[bool]]:
    """Fits the confidence to how often goals are right, and tells that of each sentence.

    A goal that never ends is wrong, but has no confidence to fit. Those come last.
    """
    odds, right = [], []
    for sentence in sentences:
        decoded = decode(model, codec, sentence.text)
        if decoded.words:
            odds.append(Calibration.log_odds(decoded.log_probability))
            right.append(same_meaning(canonical(parse(" ".join(decoded.words))), sentence.goal))
    signs = np.where(right, 1, -1)

    def cost(params: np.ndarray) -> float:
        surprise = np.logaddexp(0, -signs * (params[0] * np.array(odds) + params[1])).sum()
        return float(surprise + 0.1 * np.sum((params - (1, 0)) ** 2))

    slope, offset = minimize(cost, np.array([1.0, 0.0])).x.round(4).tolist()
    return Calibration(slope, offset), right + [False] * (len(sentences) - len(right))
