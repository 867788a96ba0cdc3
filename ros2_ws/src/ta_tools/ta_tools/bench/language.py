"""Sentence to goal, on voices and constructions that were never trained on. No arm is simulated."""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import numpy as np
import torch
from ta_core.grammar import parse
from ta_language_planner.language_model import load_pretrained
from ta_language_planner.reader import Reader
from ta_language_planner.reading import Reading
from tqdm import tqdm

from ta_tools.language import english
from ta_tools.language.judge import acts, is_refusal, same_meaning
from ta_tools.language.sentences import Sentence, canonical, held_out
from ta_tools.options import positive_number

_TIMED = 40
_BINS = 10


@dataclass(frozen=True)
class Verdict:
    sentence: Sentence
    reading: Reading
    seconds: float
    right: bool
    acts: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--split", choices=["test", "dev", "household"], default="test", help="tune on dev only"
    )
    parser.add_argument(
        "--every", type=positive_number, default=1, metavar="N", help="read every Nth sentence only"
    )
    parser.add_argument("--planner-weights", type=Path, help="a folder that `./ta train` wrote")
    parser.add_argument("--mistakes", action="store_true", help="list them on standard error")


def measure(args: argparse.Namespace) -> dict[str, float]:
    reader = Reader.load(args.planner_weights)
    sentences = held_out(args.split)[:: args.every]
    verdicts = [judge(reader, s) for s in tqdm(sentences, disable=None)]
    if args.mistakes:
        _list_mistakes(verdicts)
    untuned, tokenizer = load_pretrained(str(reader.model.name_or_path))
    return {
        "sentences": len(verdicts),
        **_shares(verdicts),
        "calibration_error": _calibration_error(verdicts),
        "goal_ms": 1000 * median(v.seconds for v in verdicts),
        "speedup_vs_generate": _speedup(reader, sentences[:: max(len(sentences) // _TIMED, 1)]),
        "english_perplexity": english.perplexity(reader.model, tokenizer),
        "english_perplexity_untuned": english.perplexity(untuned, tokenizer),
    }


def judge(reader: Reader, sentence: Sentence) -> Verdict:
    began = time.perf_counter()
    reading = reader.read(sentence.text, sentence.literally)
    seconds = time.perf_counter() - began
    goal = canonical(parse(reading.goal))
    return Verdict(
        sentence,
        reading,
        seconds,
        same_meaning(goal, sentence.goal),
        reading.sure and acts(goal, sentence.goal),
    )


def _list_mistakes(verdicts: list[Verdict]) -> None:
    for v in verdicts:
        if not (v.right and v.reading.sure):
            mark = "unsure" if v.right else f"meant {v.sentence.goal}"
            print(f"{v.reading.confidence:.2f} {v.sentence.text}", file=sys.stderr)
            print(f"     {v.reading.goal}  ({mark})", file=sys.stderr)


def _shares(verdicts: list[Verdict]) -> dict[str, float]:
    """A share of no sentences is left out."""
    refusals = [v for v in verdicts if is_refusal(v.sentence.goal)]
    tasks = [v for v in verdicts if not is_refusal(v.sentence.goal)]
    refused = [not v.acts for v in refusals]
    outcomes = {
        "heldout_accuracy": [v.right for v in verdicts],
        "right_without_asking": [v.right and v.reading.sure for v in tasks] + refused,
        "wrong_and_confident": [v.acts and not v.right for v in verdicts],
        "refusal_recall": refused,
        "asks_rate": [not v.reading.sure for v in tasks],
    }
    voices = {
        f"accuracy_{voice}": fmean(v.right for v in verdicts if v.sentence.voice == voice)
        for voice in sorted({v.sentence.voice for v in verdicts})
    }
    shares = {key: fmean(each) for key, each in outcomes.items() if each}
    return shares | {"worst_voice_accuracy": min(voices.values())} | voices


def _calibration_error(verdicts: list[Verdict]) -> float:
    """The mean gap between confidence and accuracy, over bins of confidence."""
    confidence = np.array([v.reading.confidence for v in verdicts])
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(
        np.abs(np.bincount(bins, confidence - [v.right for v in verdicts])).sum() / len(verdicts)
    )


def _speedup(reader: Reader, sentences: list[Sentence]) -> float:
    """Total time of unconstrained greedy `generate` over ours, taking turns on each sentence."""

    def generate(text: str) -> None:
        prompt, end = (
            torch.tensor([reader.codec.prompt(text)], device=reader.model.device),
            reader.codec.end,
        )
        reader.model.generate(  # type: ignore[operator]
            prompt,
            attention_mask=torch.ones_like(prompt),
            do_sample=False,
            max_new_tokens=120,
            eos_token_id=end,
            pad_token_id=end,
        )

    def seconds(read: Callable[[str], object], text: str) -> float:
        began = time.perf_counter()
        read(text)
        return time.perf_counter() - began

    theirs, ours = np.sum(
        [(seconds(generate, s.text), seconds(reader.read, s.text)) for s in sentences], axis=0
    )
    return float(theirs / ours)
