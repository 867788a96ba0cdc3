from dataclasses import replace

import pytest
from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode
from ta_core.grammar import parse
from ta_core.instruction import TaskResult
from ta_core.profile import load_profile
from ta_tools.batch import Episode, run_task
from ta_tools.bench.tasks import SUITES, KnownGoal, make_trial, verdict

PROFILE = load_profile(robot_path("panda"))
KINDS = [(suite, number) for suite, kinds in SUITES.items() for number in range(len(kinds))]


@pytest.mark.parametrize(("suite", "number"), KINDS)
def test_claiming_success_without_moving_is_caught(suite, number):
    trial, _ = make_trial(PROFILE, suite, 0, number)
    idle = Episode(TaskResult(), trial.goal, 0, trial.scene_spec.as_scene())
    assert str(parse(trial.goal)) == trial.goal
    assert verdict(PROFILE, trial, idle) == "false success"
    assert verdict(PROFILE, trial, replace(idle, result=TaskResult(ErrorCode.NO_PATH))) == "gave up"


def test_a_moved_bystander_fails_a_task_that_is_done():
    trial, _ = make_trial(PROFILE, "single", 0, list(SUITES["single"]).index("in"))
    start, item = trial.scene_spec.as_scene(), trial.movers[0]
    bowl = next(o for o in start if o.is_container and f"{o.color} bowl" in trial.goal)
    done = start.with_objects(item.placed(*bowl.xy, 0.004))
    assert verdict(PROFILE, trial, Episode(TaskResult(), "", 0, done)) == "pass"

    other = next(o for o in start.without(item.id) if o.movable)
    nudged = done.with_objects(other.placed(other.xy[0] + 0.011, other.xy[1], other.bottom))
    assert verdict(PROFILE, trial, Episode(TaskResult(), "", 0, nudged)) == "moved a bystander"


def test_a_disturbed_tower_is_finished():
    trial, passer_by = make_trial(PROFILE, "long", 0, len(SUITES["long"]))
    reader = KnownGoal(trial.goal)
    episode = run_task(PROFILE, reader, trial.sentence, trial.scene_spec, 0, passer_by)
    assert passer_by.shoved
    assert len(episode.result.subgoals) >= 4
    assert verdict(PROFILE, trial, episode) == "pass"
