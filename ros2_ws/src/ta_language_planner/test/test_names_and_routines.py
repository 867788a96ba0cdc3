"""Free text, given names, routines and the wait for a yes, with perception's answers scripted."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Outcome
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_language_planner.executive import Executive
from ta_language_planner.reading import Reading

PROFILE = load_profile(robot_path("panda"))
GRID = np.array(list(product(np.linspace(-0.02, 0.02, 7), repeat=3)), np.float32)
BOX = GRID[np.abs(GRID).max(1) > 0.019]
SCENE = Scene(
    (
        SceneObject(0, "cube", "red", (0.4, -0.2, 0.02)),
        SceneObject(1, "object", "white", (0.5, 0.0, 0.02), points=BOX),
        SceneObject(2, "object", "red", (0.6, 0.2, 0.02), points=BOX),
    )
)


class Goals:
    def read(self, task, literally=False):
        self.literally = literally
        return Reading(task)


class SlowNamer:
    def __init__(self, **fits):
        self.fits, self.asked, self.delay = fits, [], 3

    def find(self, phrases):
        self.asked.append(phrases)
        if len(self.asked) % self.delay:
            return None
        return {phrase: self.fits.get(phrase.replace(" ", "_"), ()) for phrase in phrases}

    def remember(self, object_id, name):
        self.fits[name] = (object_id,)
        return True


def finish(executive, task, scene=SCENE, dry_run=True):
    executive.submit(0.0, task, dry_run)
    for second in range(100):
        assert executive.step(second, replace(scene, stamp=second)) is None
    return executive.result


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def test_subgoals_use_the_users_words():
    reader, namer = Goals(), SlowNamer(white_mug=(1,), red_can=(2,))
    namer.delay = 30  # Longer than the wait for a view.
    result = finish(Executive(PROFILE, reader, namer=namer), 'near("white mug", red "can")')
    assert result.subgoals == ("put the white mug next to the red can",)
    assert reader.literally and "image-text model" in result.decided_by


@pytest.mark.parametrize(
    ("task", "code"),
    [
        ('near("kettle", red cube)', ErrorCode.NO_SUCH_OBJECT),
        ('near("can", red cube)', ErrorCode.AMBIGUOUS),
        ('near(leftmost "can", red cube)', ErrorCode.NONE),
        ('near(all thing not("can"), rightmost "can")', ErrorCode.NONE),
        ("near(red sphere, red cube)", ErrorCode.NONE),
    ],
)
def test_absent_and_ambiguous_stay_refusals(task, code):
    namer = SlowNamer(can=(1, 2), red_sphere=(2,))
    assert finish(Executive(PROFILE, Goals(), namer=namer), task).code == code


def test_plain_shapes_need_no_model():
    namer, plain = SlowNamer(), SCENE.without(1, 2)
    executive = Executive(PROFILE, Goals(), namer=namer)
    assert finish(executive, "at(red cube, middle)").success
    assert finish(executive, "at(blue cube, middle)", plain).code == ErrorCode.NO_SUCH_OBJECT
    assert not namer.asked


def test_each_task_looks_its_phrases_up_afresh():
    executive = Executive(PROFILE, Goals(), namer=(namer := SlowNamer(mug=(1,))))
    assert finish(executive, 'at("mug", left)').success
    namer.fits.clear()
    assert finish(executive, 'at("mug", left)').code == ErrorCode.NO_SUCH_OBJECT


def test_a_name_is_given_to_one_object_and_not_in_a_dry_run():
    executive = Executive(PROFILE, Goals(), namer=(namer := SlowNamer()))
    assert finish(executive, 'call(red cube, "widget")').success and not namer.fits
    assert finish(executive, 'call(red, "widget")', dry_run=False).code == ErrorCode.AMBIGUOUS
    assert finish(executive, "answer(rightmost thing)", dry_run=False).success
    assert namer.fits == {"widget": (2,)}
    assert finish(executive, 'at("widget", left)').subgoals == ("put the widget on the left side",)


def test_the_namers_fault_is_the_result():
    class Broken(SlowNamer):
        def find(self, phrases):
            raise TaskError(ErrorCode.BAD_INPUT, "no network")

    assert (
        finish(Executive(PROFILE, Goals(), namer=Broken()), 'table("mug")').message == "no network"
    )


def test_a_yes_is_void_once_the_anchor_has_moved():
    executive = Executive(PROFILE, Goals(), confirm=True)
    executive.submit(0.0, "near(red cube, #1)")
    assert executive.step(0.0, SCENE) is None and executive.progress.proposal
    executive.approve()
    shoved = SCENE.with_objects(SCENE[1].placed(0.4, 0.1, 0.0))
    assert executive.step(0.1, shoved) is None and executive.progress.proposal
    executive.approve()
    instruction = executive.step(0.2, shoved)
    assert SCENE[0].placed(*instruction.target.position[:2], 0.0).gap(shoved[1]) < 0.1
    executive.finish_instruction(1.0, Outcome())


def test_a_clock_that_jumps_back_hangs_nothing_and_revives_no_old_view():
    executive, old = Executive(PROFILE, Goals()), replace(SCENE, stamp=499.0, fault="It is dark.")
    executive.submit(500.0, "at(red cube, middle)")
    assert not any(executive.step(now, old) for now in range(20))
    assert executive.result.code == ErrorCode.STALE_SENSOR and "dark" in executive.result.message
