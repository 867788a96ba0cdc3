"""The options of `./ta train palme`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ta_core.errors import ErrorCode, TaskError
from ta_core.plugins import FORM, is_plugin
from ta_perception.encoders.catalogue import ENCODERS

from ta_tools.palme import training
from ta_tools.palme.presets import MIXTURES, PRESETS, RECIPES
from ta_tools.train import options

MAY_BE_ZERO = ("episodes",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_arguments(parser, "palme", PRESETS, "default")
    options.add_settings(parser, "seed", "steps", "minutes", "learning_rate")
    options.add_settings(parser, "lm", "rank", "start", "english_passages")
    options.add_settings(
        parser,
        layers=(int, "of --lm that a multimodal sentence goes through"),
        backbone=(str, "a DINOv2 model on the hub, or a folder, for the image encoders"),
        rows=(int, "of a batch, for each process"),
        geometry_steps=(int, "how many batches to pre-train the state encoder on"),
        encoder_steps=(int, "and each image encoder"),
        encoder_minutes=(float, "end an image encoder's schedule after this long"),
        scenes=(int, "how many the corpus holds"),
        tamp_examples=(int, "plans for each of TAMP's two planning tasks"),
        episodes=(int, "of each benchmark, once trained"),
    )
    options.add_robot_argument(parser)
    parser.add_argument("--recipe", choices=RECIPES, help="what learns in the language model")
    parser.add_argument("--mixture", choices=MIXTURES, help="the tasks to train on")
    parser.add_argument("--shared", type=Path, help="a folder for the corpus and the encoders")
    parser.add_argument(
        "--encoders",
        nargs="+",
        help=f"of {', '.join(ENCODERS)} or {FORM}; the model learns from the first",
    )


def train(args: argparse.Namespace) -> dict[str, float]:
    config = options.chosen(PRESETS[args.preset], args)
    encoders = tuple(dict.fromkeys(config.encoders))
    if unknown := [name for name in encoders if name not in ENCODERS and not is_plugin(name)]:
        message = f"There is no encoder {unknown[0]!r}. Use {', '.join(ENCODERS)} or {FORM}."
        raise TaskError(ErrorCode.BAD_INPUT, message)
    if encoders[1:] and (alone := {"vit", "token_learner"} & {*encoders}):
        message = f"{min(alone)} finds no objects, so it needs a model of its own."
        raise TaskError(ErrorCode.BAD_INPUT, message)
    return training.train(replace(config, encoders=encoders), args.out, args.shared)
