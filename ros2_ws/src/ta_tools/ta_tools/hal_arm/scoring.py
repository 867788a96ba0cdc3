"""Both learned levels on the arm: from the camera, through MuJoCo, judged by its truth.

The scenes and the judge are those of `./ta bench tasks`, which training never sees.
"""

from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import fmean

from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction
from ta_core.profile import load_profile
from ta_core.scene import Scene
from ta_language_planner.agenda import Agenda
from ta_language_planner.dqn import load_planner
from ta_language_planner.execution import Execution
from ta_low_level.policies import load_policy

from ta_tools.bench.long_tasks import LONG_TASKS
from ta_tools.bench.tasks import run_trial
from ta_tools.parts import Parts

TRIALS = 48
"""Takes under a minute of one core."""
_SINGLES_PER_TASK = 8
_KNOWN_TASKS = ("tower", "line", "bowls")


class Verbatim(Execution):
    """Hands the goal itself to the low level as its one instruction, with no target pose."""

    def __init__(self, agenda: Agenda, scene: Scene) -> None:
        super().__init__(agenda, scene)
        [self._statement], self._sent = agenda.stages[0], False

    def next_instruction(self, scene: Scene) -> Instruction | None:
        if (instruction := super().next_instruction(scene)) is None:
            return None
        if self._sent:
            raise TaskError(ErrorCode.GOAL_NOT_REACHED, "One move was not enough.")
        self._sent = True
        return replace(instruction, statement=str(self._statement), target=None)


def measure(
    seed: int,
    trials: int = TRIALS,
    policy_weights: Path | None = None,
    dqn_weights: Path | None = None,
) -> dict[str, float]:
    """`trials` single instructions, and one long task under `planner:=dqn` for every eight."""
    profile, policy = load_profile(robot_path("panda")), load_policy("hir", policy_weights)
    alone, together = Parts(Verbatim, policy), Parts(load_planner(dqn_weights), policy)
    singles = [run_trial(profile, None, "single", seed, n, alone) for n in range(trials)]
    known = (n for n in count() if list(LONG_TASKS)[n % len(LONG_TASKS)] in _KNOWN_TASKS)
    numbers = islice(known, max(trials // _SINGLES_PER_TASK, 1))
    tasks = [run_trial(profile, None, "long", seed, n, together) for n in numbers]
    return {
        "arm_trials": len(singles),
        "arm_success": fmean(score.verdict == "pass" for score in singles),
        "arm_veto_rate": fmean(score.vetoes > 0 for score in singles),
        "arm_dqn_trials": len(tasks),
        "arm_dqn_success": fmean(score.verdict == "pass" for score in tasks),
        "arm_dqn_vetoes_per_task": fmean(score.vetoes for score in tasks),
        "arm_false_successes": sum(s.verdict == "false success" for s in (*singles, *tasks)),
    }
