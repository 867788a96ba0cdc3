"""A baseline for the choice of model: an encoder-decoder, tuned on the same sentences."""

import random
from dataclasses import asdict
from pathlib import Path

import torch
from peft import PeftModel
from ta_core.errors import TaskError
from ta_core.grammar import parse, split_words
from ta_language_planner.codec import plain
from ta_language_planner.language_model import load_pretrained
from ta_learning.devices import mixed_precision
from ta_learning.run import Run, Schedule
from transformers import AutoModelForSeq2SeqLM, PreTrainedTokenizerBase

from ta_tools.language.batches import Batch, Batches, Row
from ta_tools.language.judge import same_meaning
from ta_tools.language.presets import PlannerConfig
from ta_tools.language.sentences import Sentence, canonical, held_out
from ta_tools.language.training import loader_workers, scores, with_adapter


def train(config: PlannerConfig, folder: Path) -> dict[str, float]:
    """Returns its scores. The nodes cannot load this kind of model, so no weights are written."""
    run = Run(folder, asdict(config))
    model, tokenizer = load_pretrained(config.lm, AutoModelForSeq2SeqLM)
    tuned = with_adapter(model, config)

    def row(sentence: Sentence, _: random.Random) -> Row:
        goal = " ".join(split_words(str(sentence.goal)))
        return tokenizer.encode(plain(sentence.text)), tokenizer.encode(goal)

    def loss(batch: Batch) -> torch.Tensor:
        inputs, labels = (part.to(model.device) for part in batch)
        with mixed_precision(model.device):
            return tuned(input_ids=inputs, attention_mask=inputs != 0, labels=labels).loss

    batches = Batches(row, config.batch_size, config.seed, loader_workers(model))
    run.fit(tuned, Schedule.of(config), batches, loss)
    dev = held_out("dev")[: config.calibration_sentences]
    return scores(run, config, _are_right(tuned, tokenizer, dev) if dev else [])


def _are_right(
    model: PeftModel, tokenizer: PreTrainedTokenizerBase, sentences: list[Sentence]
) -> list[bool]:
    prompts = tokenizer([plain(s.text) for s in sentences], padding=True, return_tensors="pt")
    written = model.generate(**prompts.to(model.device), max_new_tokens=120)
    goals = tokenizer.batch_decode(written, skip_special_tokens=True)
    return list(map(_is_right, goals, sentences))


def _is_right(goal: str, sentence: Sentence) -> bool:
    try:
        return same_meaning(canonical(parse(goal)), sentence.goal)
    except TaskError:
        return False
