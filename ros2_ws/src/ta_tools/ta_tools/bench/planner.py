"""The embodied language model, on scenes that it did not train on.

PaLM-E's two domains are scored without physics and without vetoes. Vetoes and the time of a
decision come from whole tasks, done by the simulated arm from the camera.
"""

import argparse
import sys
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

from ta_tools.batch import run_task
from ta_tools.bench.tasks import KnownGoal, make_trial, verdict, whole_number
from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.parts import Parts, folder

if TYPE_CHECKING:
    from ta_tools.palme.bundle import Bundle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number, default=0)
    parser.add_argument(
        "--episodes", type=whole_number, default=100, help="of each of the paper's tasks"
    )
    parser.add_argument("--singles", type=whole_number, default=48, help="single moves by the arm")
    parser.add_argument("--long", type=whole_number, default=12, help="tasks of 4 or more moves")
    add_launch_arguments(parser, ("robot", "encoder", "palme_weights"))


def measure(args: argparse.Namespace) -> dict[str, float]:
    if not (args.episodes or args.singles or args.long):
        raise SystemExit("there is nothing to measure: ask for at least one episode or task")
    # Torch takes seconds to import, which a refusal should not have to wait for.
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
    verdicts = []
    for suite, trials in (("single", args.singles), ("long", args.long)):
        for number in range(trials):
            trial, passer_by = make_trial(profile, suite, args.seed, number)
            reader, spec = KnownGoal(trial.goal), trial.scene_spec
            episode = run_task(profile, reader, trial.sentence, spec, number, passer_by, parts)
            verdicts.append(verdict(profile, trial, episode))
            if verdicts[-1] != "pass" or episode.result.vetoes:
                print(
                    f"{verdicts[-1]}, {episode.result.vetoes} vetoed: {trial.goal}", file=sys.stderr
                )
    return {
        "veto_rate": pilot.vetoes / max(pilot.steps, 1),
        "decision_ms": 1000 * median(seconds),
        "decisions": pilot.steps,
        "task_success": fmean(v == "pass" for v in verdicts),
        "false_successes": verdicts.count("false success"),
    }
