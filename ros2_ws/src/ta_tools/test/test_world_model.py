"""The arm's world model in batch runs, from the camera."""

import copy
import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from ta_bringup.data import robot_path, scene_path
from ta_core.profile import load_profile
from ta_sim.scenes import load_scene
from ta_tools.batch import run_task
from ta_tools.bench import judge
from ta_tools.bench.tasks import KnownGoal, make_trial, verdict
from ta_tools.bench.trials import Trial, draw
from ta_tools.cli import main
from ta_tools.parts import load_parts
from ta_tools.world_model.boundaries import true_events
from ta_tools.world_model.mishaps import Slip
from ta_tools.world_model.recording import Recording, record
from ta_tools.world_model.traps import TRAPS, trap
from ta_world_model.arm_model import ArmModel
from ta_world_model.monitor import Monitor

PROFILE = load_profile(robot_path("panda"))
SPEC = load_scene(scene_path("default"))
STACKING = Trial(
    SPEC, "stack", "on(red cube, blue cube)", [SPEC.as_scene()[0]], lambda s: judge.on(s[0], s[1])
)


@pytest.fixture(scope="module")
def parts():
    return load_parts(PROFILE, {})


@pytest.fixture(scope="module")
def clean(parts):
    return record(PROFILE, "single", STACKING, 0, parts)


def attempt(trial, parts, hook=None):
    return run_task(
        PROFILE, KnownGoal(trial.goal), trial.sentence, trial.scene_spec, 0, hook, parts
    )


def test_a_grasp_and_a_release_are_the_only_boundaries_and_no_surprise(clean):
    recording, episode = clean
    assert episode.result.success and "world model" in episode.result.decided_by
    found = [belief for belief in episode.beliefs if belief.boundaries]
    assert [b.stamp for b in found] == pytest.approx(list(true_events(recording)), abs=0.3)
    (red,) = (o.id for o in episode.views[0][0] if o.color == "red")
    assert [b.boundaries for b in found] == [(red,), (red,)]
    changes = [b.stamp for a, b in pairwise(episode.beliefs) if a.states[red] != b.states[red]]
    assert changes and all(any(0 <= t - b.stamp < 0.3 for b in found) for t in changes)
    assert not any(belief.surprising for belief in episode.beliefs)


def test_objects_come_and_go_and_only_going_is_a_surprise(parts, clean):
    scene, joints = clean[1].views[0]
    monitor, last = Monitor(PROFILE, parts.world_model), scene.objects[-1].id
    views = [replace(scene, objects=()), scene.without(last), scene, scene.without(last)]
    beliefs = [monitor.observe(replace(v, stamp=0.2 * k), joints) for k, v in enumerate(views)]
    assert [b.surprising for b in beliefs] == [(), (), (), (last,)]
    assert [len(b.states) for b in beliefs] == [0, 5, 6, 6]
    assert not any(b.boundaries for b in beliefs)
    assert monitor.observe(replace(scene, stamp=0.61), joints) is None


def test_a_long_rest_changes_no_belief_and_a_shove_ends_it(parts, clean):
    scene, joints = clean[1].views[0]
    item = next(o for o in scene if o.movable)
    moved = replace(item, position=(item.xy[0] + 0.03, *item.position[1:]))
    shoved = replace(scene, objects=tuple(moved if o is item else o for o in scene))

    def after(rest):
        monitor, views = Monitor(PROFILE, parts.world_model), [scene] * rest + [shoved]
        beliefs = [monitor.observe(replace(v, stamp=0.2 * k), joints) for k, v in enumerate(views)]
        assert [b.stamp for b in beliefs] == [0.2 * k for k in range(rest + 1)]
        return [replace(belief, stamp=0) for belief in beliefs[-2:]]

    assert after(20) == after(3)
    assert [b.surprising for b in after(20)] == [(), (item.id,)]


def test_slow_carrying_and_a_fixed_jaws_release_are_no_surprise(parts):
    profile = load_profile(robot_path("so101"))
    trial = make_trial(profile, "single", 3, 2)[0]
    episode = run_task(profile, KnownGoal(trial.goal), "move", trial.scene_spec, 2, None, parts)
    assert episode.result.success and not any(b.surprising for b in episode.beliefs)

    def between(a, b, share):
        """The view that a slower arm would have given on its way from one to the next."""
        (scene, joints), (later, ahead) = a, b
        objects = [
            replace(
                o,
                position=tuple(
                    np.add(o.position, share * np.subtract(later[o.id].position, o.position))
                ),
            )
            for o in scene
            if o.id in later and not o.visible
        ]
        positions = {k: q + share * (ahead.positions[k] - q) for k, q in joints.positions.items()}
        return scene.with_objects(*objects), replace(joints, positions=positions)

    slow = [between(a, b, k / 4) for a, b in pairwise(episode.views) for k in range(4)]
    monitor = Monitor(profile, parts.world_model)
    beliefs = [monitor.observe(replace(s, stamp=0.2 * k), j) for k, (s, j) in enumerate(slow)]
    assert not any(belief.surprising for belief in beliefs)


@pytest.mark.parametrize(("kind", "seed"), [("sphere", 1), ("base", 1)])
def test_imagination_avoids_a_trap_that_geometry_falls_into(parts, kind, seed):
    trial = draw(TRAPS[kind], seed, PROFILE)
    assert verdict(PROFILE, trial, attempt(trial, parts)) == "pass"
    unaided = attempt(trial, replace(parts, world_model=None))
    assert verdict(PROFILE, trial, unaided) != "pass"
    assert "world model" not in unaided.result.decided_by


def test_a_slip_is_a_surprise_within_half_a_second_and_the_task_is_still_done(parts):
    episode = attempt(STACKING, parts, slip := Slip(np.random.default_rng(0)))
    first = next(belief.stamp for belief in episode.beliefs if belief.surprising)
    assert 0 < first - slip.time <= 0.5
    assert episode.result.success and STACKING.is_done(episode.final)


def test_a_nudge_too_small_for_geometry_breaks_off_the_move(parts):
    def nudge(simulator, _):
        if abs(simulator.time - 1.0) < 0.005:
            simulator.disturb("blue", [0.0, 0.009])

    aided, unaided = (
        attempt(STACKING, p, nudge) for p in (parts, replace(parts, world_model=None))
    )
    assert aided.result.success and aided.final[0].gap(aided.final[1]) < 0.002
    assert unaided.final[0].gap(unaided.final[1]) > 0.006


def test_endless_false_alarms_cost_only_time(parts, clean):
    nervous = copy.copy(parts.world_model)
    nervous.alarm = -1.0
    episode = attempt(STACKING, replace(parts, world_model=nervous))
    assert verdict(PROFILE, STACKING, episode) == "pass" and episode.seconds > clean[1].seconds


def test_chatter_is_no_event_and_changes_close_together_are_one():
    table, fingers = (0, -1), (0, -2)
    chatter = [(t, fingers) for t in (2.0, 2.1, 2.14, 2.5, 2.6, 3.0)]
    changes = ((0.0, table), *chatter, (2.2, table), (5.0, table))
    assert true_events(Recording("push", (), changes)).tolist() == [2.0, 3.0, 5.0]


def test_training_collects_its_data_resumes_and_gives_weights_that_load(tmp_path, capsys):
    command = ["train", "world-model", "--preset", "debug", "--out", str(tmp_path)]
    assert main(command) == main(command) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert first == second and ArmModel.load(tmp_path).alarm == first["alarm_nats"]
    for other in ("--seed=1", "--robot=ur5e"):
        assert main([*command, other]) == 1 and "other settings" in capsys.readouterr().err


def test_a_rare_trap_is_still_found():
    assert trap(PROFILE, 7, 19).goal.startswith("on(any ")
