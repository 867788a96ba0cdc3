"""The options of `./ta train planner`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ta_core.errors import ErrorCode, TaskError
from ta_learning.devices import best_device

from ta_tools.bags import wording
from ta_tools.bags.options import Source
from ta_tools.language import encoder_decoder, training
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.train.options import add_data_arguments

_SETTINGS = {
    "lm": (str, "a causal model on the Hugging Face hub, or a folder"),
    "start": (str, "a folder of weights to go on from"),
    "seed": (int, "seeds the adapter and the sentences"),
    "rank": (int, "of the adapter"),
    "steps": (int, "how many batches to train on"),
    "minutes": (float, "end the schedule after this long"),
    "batch_size": (int, "sentences in a batch, on average"),
    "learning_rate": (float, "at its peak"),
    "english_passages": (int, "how much general prose to replay; 0 for none"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--preset", choices=training.PRESETS, help="by default gpu if there is one, or laptop"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("runs/planner"), help="resumes if it exists"
    )
    parser.add_argument("--encoder-decoder", action="store_true", help="score --lm as a baseline")
    for name, (kind, meaning) in _SETTINGS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, help=meaning)
    add_data_arguments(parser)
    add_launch_arguments(parser, ("robot",))


def train(args: argparse.Namespace) -> dict[str, float]:
    given = {name: getattr(args, name) for name in _SETTINGS if getattr(args, name) is not None}
    preset = args.preset or ("gpu" if best_device().type == "cuda" else "laptop")
    if args.data and args.encoder_decoder:
        raise TaskError(ErrorCode.BAD_INPUT, "--data adapts the reader, not a baseline. Drop one.")
    if args.data:
        config = replace(wording.settings(preset, args.start), **given)
        return wording.adapt(config, Source.of(args), args.data, args.out)
    trainer = encoder_decoder if args.encoder_decoder else training
    return trainer.train(replace(training.PRESETS[preset], **given), args.out)
