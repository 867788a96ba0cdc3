"""A simulated person's recordings, on which `./ta train PART --data` can be tried and scored."""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.random import Generator
from rclpy.serialization import serialize_message
from std_msgs.msg import String
from ta_bringup.data import robot_path
from ta_core.profile import Profile, load_profile
from ta_core.scene import SceneObject
from ta_sim.scenes import random_scene
from ta_sim.simulator import Simulator

from ta_tools.bags.messages import SHOWN_TASK
from ta_tools.bags.staged.demonstrations import Studio, demonstrate, practice_table
from ta_tools.bags.writing import BagWriter
from ta_tools.bench.trials import Draft
from ta_tools.options import add_whole_numbers

_MOVES = 4
_WORDINGS = (
    ("dock {item} at {anchor}", "left"),
    ("have {item} shadow {anchor}", "back"),
    ("crown {anchor} with {item}", "on"),
)
"""Made up, so that no shipped model knows them."""
_HABIT = (0.12, 0.004)
"""The mean and the deviation, in metres, of how far from its anchor the person sets a thing."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("runs/demonstrations"), help="a new folder"
    )
    add_whole_numbers(
        parser,
        {
            "--seed": (9, "of the scenes and the moves"),
            "--steered": (4, f"bags in OUT/steered, of {_MOVES} moves of the arm"),
            "--worded": (24, "bags in OUT/worded, of a sentence and its one move by hand"),
        },
    )


def measure(args: argparse.Namespace) -> dict[str, float]:
    if args.out.exists():
        raise SystemExit(f"{args.out} exists, and is never overwritten. Name a new folder.")
    profile, seconds = load_profile(robot_path("panda")), 0.0
    args.out.parent.mkdir(parents=True, exist_ok=True)
    # The folder appears whole or not at all, so an interrupted run can simply be repeated.
    with tempfile.TemporaryDirectory(dir=args.out.parent) as draft:
        (bags := Path(draft, "bags")).mkdir()
        for number in range(args.steered):
            rng = np.random.default_rng([args.seed, number])
            spec, bag = practice_table(rng, profile), bags / f"steered/{number:03}"
            seconds += demonstrate(profile, spec, rng, bag, _MOVES)[1][-1].stamp
        rng = np.random.default_rng(args.seed)
        for number in range(args.worded):
            wording = _WORDINGS[number % len(_WORDINGS)]
            _show(profile, rng, *wording, bags / f"worded/{number:03}")
        bags.rename(args.out)
    return {"steered": args.steered, "steered_minutes": seconds / 60, "worded": args.worded}


def _show(profile: Profile, rng: Generator, wording: str, where: str, bag: Path) -> None:
    draft, placed, anchor = _draw_move(profile, rng, where)
    sentence = wording.format(item=f"the {draft.name(placed)}", anchor=f"the {draft.name(anchor)}")
    with closing(Simulator(profile, draft.spec)) as simulator, BagWriter(bag) as writer:
        writer.add_topic(f"/{SHOWN_TASK}", "std_msgs/msg/String")
        writer.write(f"/{SHOWN_TASK}", serialize_message(String(data=sentence)), 0)
        studio = Studio(simulator, rng, writer)
        studio.person.wait(0.5)
        studio.show("by_hand", placed)
        studio.person.wait(0.4)


def _draw_move(
    profile: Profile, rng: Generator, where: str
) -> tuple[Draft, SceneObject, SceneObject]:
    """A table, an object as it ends, and its anchor, which is then its nearest neighbour."""
    while True:
        spec = random_scene(rng, profile.workspace, 4, shapes=("cube", "cylinder"), spacing=0.07)
        draft = Draft(rng, profile, spec)
        item, anchor = draft.sample(draft.scene, 2)
        if where == "on":
            return draft, item.placed(*anchor.xy, anchor.top), anchor
        x, y = anchor.xy + profile.workspace.axis(where) * rng.normal(*_HABIT)
        placed, others = item.placed(x, y, 0.0), draft.scene.without(item.id, anchor.id)
        apart = placed.gap(item) >= 0.1 and all(placed.gap(o) >= 0.14 for o in others)
        if apart and draft.has_room(placed.xy, item):
            return draft, placed, anchor
