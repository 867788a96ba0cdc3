"""The options of `./ta train palme`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ta_core.errors import ErrorCode, TaskError
from ta_core.plugins import FORM, is_plugin
from ta_perception.encoders.catalogue import ENCODERS

from ta_tools.palme import training
from ta_tools.palme.config import MIXTURES, PRESETS, RECIPES

_CHOICES = {"recipe": RECIPES, "mixture": tuple(MIXTURES)}
_SETTINGS = {
    "lm": (str, "a causal model on the Hugging Face hub, or a folder"),
    "backbone": (str, "a DINOv2 model on the hub, or a folder, for the image encoders"),
    "layers": (int, "of it that a multimodal sentence goes through"),
    "start": (str, "a folder of weights to go on from"),
    "robot": (str, "a profile's name or path, for its work area and camera"),
    "seed": (int, "seeds the weights and the corpus"),
    "rank": (int, "of the adapter"),
    "steps": (int, "how many batches to train on"),
    "minutes": (float, "end the schedule after this long"),
    "rows": (int, "of a batch, for each process"),
    "learning_rate": (float, "at its peak"),
    "geometry_steps": (int, "how many batches to pre-train the state encoder on"),
    "encoder_steps": (int, "and each image encoder"),
    "encoder_minutes": (float, "end an image encoder's schedule after this long"),
    "scenes": (int, "how many the corpus holds"),
    "tamp_examples": (int, "plans for each of TAMP's two planning tasks"),
    "english_passages": (int, "how much plain text to co-train on; 0 for none"),
    "episodes": (int, "of each benchmark, once trained"),
}
MAY_BE_ZERO = ("episodes",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--out", type=Path, default=Path("runs/palme"), help="resumes if it exists")
    parser.add_argument("--shared", type=Path, help="a folder for the corpus and the encoders")
    parser.add_argument(
        "--encoders",
        nargs="+",
        help=f"of {', '.join(ENCODERS)} or {FORM}; the model learns from the first",
    )
    for name, choices in _CHOICES.items():
        parser.add_argument(f"--{name}", choices=choices)
    for name, (kind, meaning) in _SETTINGS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, help=meaning)


def train(args: argparse.Namespace) -> dict[str, float]:
    names = (*_CHOICES, *_SETTINGS)
    given = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    if args.encoders:
        for name in (e for e in args.encoders if e not in ENCODERS and not is_plugin(e)):
            message = f"There is no encoder {name!r}. Use {', '.join(ENCODERS)} or {FORM}."
            raise TaskError(ErrorCode.BAD_INPUT, message)
        if args.encoders[1:] and (alone := {"vit", "token_learner"} & {*args.encoders}):
            message = f"{min(alone)} finds no objects, so it needs a model of its own."
            raise TaskError(ErrorCode.BAD_INPUT, message)
        given["encoders"] = tuple(dict.fromkeys(args.encoders))
    return training.train(replace(PRESETS[args.preset], **given), args.out, args.shared)
