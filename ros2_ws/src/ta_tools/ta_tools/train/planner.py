"""The options of `./ta train planner`."""

import argparse

from ta_core.errors import ErrorCode, TaskError
from ta_learning.devices import best_device

from ta_tools.bags import wording
from ta_tools.bags.options import Source
from ta_tools.language import encoder_decoder, training
from ta_tools.language.presets import PRESETS
from ta_tools.train import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_arguments(parser, "planner", PRESETS, None)
    options.add_settings(parser, "seed", "steps", "minutes", "learning_rate", "batch_size")
    options.add_settings(parser, "lm", "rank", "start", "english_passages")
    parser.add_argument("--encoder-decoder", action="store_true", help="score --lm as a baseline")
    options.add_robot_argument(parser)
    options.add_data_arguments(parser)


def train(args: argparse.Namespace) -> dict[str, float]:
    preset = args.preset or ("gpu" if best_device().type == "cuda" else "laptop")
    if args.data and args.encoder_decoder:
        raise TaskError(ErrorCode.BAD_INPUT, "--data adapts the reader, not a baseline. Drop one.")
    if args.data:
        config = options.chosen(wording.settings(preset, args.start), args)
        return wording.adapt(config, Source.of(args), args.data, args.out)
    trainer = encoder_decoder if args.encoder_decoder else training
    return trainer.train(options.chosen(PRESETS[preset], args), args.out)
