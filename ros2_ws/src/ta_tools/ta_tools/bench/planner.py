"""The embodied language model, on scenes that it did not train on.

PaLM-E's two domains are scored without physics and without vetoes. Vetoes and the time of a
decision come from whole tasks, done by the simulated arm from the camera.
"""

import argparse
import time
from statistics import fmean, median
from typing import TYPE_CHECKING

from ta_bringup.arguments import with_defaults
from ta_bringup.data import robot_path
from ta_core.instruction import Instruction
from ta_core.profile import Profile, load_profile
from ta_core.scene import Scene
from ta_language_planner.agenda import Agenda
from ta_language_planner.execution import Execution
from ta_language_planner.palme.piloting import Pilot, PilotedExecution

from ta_tools.bench.tasks import run_trial
from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.options import add_whole_numbers
from ta_tools.parts import Parts, folder

if TYPE_CHECKING:
    from ta_tools.palme.bundle import Bundle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_whole_numbers(
        parser,
        {
            "--seed": (0, "of the scenes"),
            "--episodes": (100, "of each of the paper's tasks"),
            "--singles": (48, "single moves by the arm"),
            "--long": (12, "tasks of 4 or more moves"),
        },
    )
    add_launch_arguments(parser, ("robot", "encoder", "palme_weights"))


def measure(args: argparse.Namespace) -> dict[str, float]:
    # Torch takes seconds to import, which --help should not have to wait for.
    from ta_learning.devices import best_device

    from ta_tools.palme.bundle import Bundle
    from ta_tools.palme.scoring import questions, score

    encoder = with_defaults(launch_arguments(args))["encoder"]
    profile = load_profile(robot_path(args.robot))
    bundle = Bundle(profile, folder(args.palme_weights), encoder)
    figures = _whole_tasks(profile, bundle, args) if args.singles or args.long else {}
    if args.episodes:
        bundle.tokenizer.encoder.to(best_device())
        seen = bundle.model, bundle.tokenizer
        figures = score(*seen, args.episodes, args.seed) | figures
        figures |= questions(*seen, 2 * args.episodes, args.seed)
    return figures


def _whole_tasks(profile: Profile, bundle: "Bundle", args: argparse.Namespace) -> dict[str, float]:
    seconds: list[float] = []

    class Timed(PilotedExecution):
        """From a scene to the instruction: the encoder, the model, and geometry's check."""

        def next_instruction(self, scene: Scene) -> Instruction | None:
            began = time.perf_counter()
            try:
                return super().next_instruction(scene)
            finally:
                seconds.append(time.perf_counter() - began)

    class TimedPilot(Pilot):
        def __call__(self, agenda: Agenda, scene: Scene) -> Execution:
            return Timed(agenda, scene, self)

    pilot = TimedPilot(bundle.model, bundle.pilot.look)
    parts = Parts(planner=pilot, on_frame=bundle.show)
    verdicts = [
        run_trial(profile, None, suite, args.seed, number, parts).verdict
        for suite, trials in (("single", args.singles), ("long", args.long))
        for number in range(trials)
    ]
    return {
        "veto_rate": pilot.vetoes / max(pilot.steps, 1),
        "decision_ms": 1000 * median(seconds),
        "decisions": pilot.steps,
        "tasks": len(verdicts),
        "task_success": fmean(v == "pass" for v in verdicts),
        "false_successes": verdicts.count("false success"),
    }
