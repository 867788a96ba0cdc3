from dataclasses import replace

import pytest
from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode
from ta_core.grammar import parse
from ta_core.instruction import TaskResult
from ta_core.profile import load_profile
from ta_sim.household import DEVELOPMENT, HELD_OUT
from ta_tools.batch import Episode, run_task
from ta_tools.bench.objects import Verdict, make_errand, verdict
from ta_tools.bench.tasks import KnownGoal

PROFILE = load_profile(robot_path("panda"))


def judged(errand, end, code=ErrorCode.NONE):
    return verdict(errand, Episode(TaskResult(code), errand.goal, 0, end))


def test_no_held_out_object_is_one_of_development():
    assert len([thing for thing in HELD_OUT if not thing.takes]) >= 20
    assert not {t.name for t in HELD_OUT} & {t.name for t in DEVELOPMENT}


@pytest.mark.parametrize("number", range(5))
def test_doing_nothing_never_passes(number):
    errand = make_errand(PROFILE, DEVELOPMENT, 0, number)
    start = errand.scene_spec.as_scene()
    assert parse(errand.goal)
    assert judged(errand, start) == Verdict(False, False, True)
    assert judged(errand, start, ErrorCode.NO_SUCH_OBJECT) == Verdict(False, False, False)


def test_a_thing_must_end_upright_with_the_others_unmoved():
    errand = make_errand(PROFILE, DEVELOPMENT, 0, 1)
    start = errand.scene_spec.as_scene()
    placed = start[0].placed(*start[1].xy, start[1].floor)
    done = start.with_objects(placed)
    assert judged(errand, done).passed
    assert judged(errand, done.with_objects(replace(placed, tilt=1.5))).false_success
    assert judged(errand, done.with_objects(start[2].placed(*start[0].xy, 0))).wrong_object


def test_an_absent_object_must_be_refused_with_nothing_moved():
    errand = make_errand(PROFILE, DEVELOPMENT, 0, 0, absent=True)
    start = errand.scene_spec.as_scene()
    assert not {t.name for t in errand.named} <= {o.name for o in errand.scene_spec.objects}
    assert judged(errand, start, ErrorCode.NO_SUCH_OBJECT).passed
    assert judged(errand, start.with_objects(start[0].placed(0.9, 0, 0))).wrong_object


def test_a_can_goes_into_a_container_from_the_camera():
    errand = make_errand(PROFILE, DEVELOPMENT, 0, 1)
    episode = run_task(PROFILE, KnownGoal(errand.goal), errand.sentence, errand.scene_spec)
    assert verdict(errand, episode).passed, episode.result.message
    assert "image-text model" in episode.result.decided_by
