"""`planner:=dqn` with the shipped weights, and the training of both levels on the arm."""

import json
from dataclasses import replace

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.checker import holds
from ta_core.errors import ErrorCode
from ta_core.instruction import Outcome
from ta_core.profile import load_profile
from ta_core.scene import Scene, SceneObject
from ta_language_planner.dqn import load_planner
from ta_language_planner.executive import Executive
from ta_low_level import chooser
from ta_low_level.hir.places import places_for
from ta_low_level.policies import load_policy
from ta_tools.batch import run_task
from ta_tools.bench.tasks import KnownGoal, make_trial, run_trial, verdict
from ta_tools.cli import main
from ta_tools.hal_arm.hir import table
from ta_tools.hal_arm.hir.lessons import draw_lesson, practice_scene
from ta_tools.hal_arm.scoring import Verbatim
from ta_tools.parts import Parts

PROFILE = load_profile(robot_path("panda"))
AREA = PROFILE.workspace
TABLE = Scene(
    (
        SceneObject(0, "cube", "red", (0.38, -0.22, 0.02)),
        SceneObject(1, "cube", "blue", (0.50, -0.05, 0.02)),
        SceneObject(2, "cube", "green", (0.64, -0.22, 0.02)),
        SceneObject(3, "cube", "pink", (0.64, -0.22, 0.06)),
        SceneObject(4, "bowl", "red", (0.39, 0.20, 0.02), (0.16, 0.16, 0.04)),
        SceneObject(5, "bowl", "green", (0.61, 0.20, 0.02), (0.16, 0.16, 0.04)),
    )
)


@pytest.fixture(scope="module")
def parts():
    return Parts(load_planner(), load_policy("hir"))


def submit(parts, goal, dry_run=False, profile=PROFILE):
    executive = Executive(profile, KnownGoal(goal), parts.planner)
    executive.submit(0.0, "do it", dry_run)
    return executive, executive.step(0.0, TABLE)


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    "goal",
    [
        "left_of(red cube, blue)",
        "line(all cube, vertical)",
        "on(red cube, blue) then on(pink, red cube)",
        "on(red cube, blue); on(green cube, pink)",
        "tower(red cube + blue); keep(pink)",
    ],
)
def test_an_unknown_task_is_refused_with_the_known_ones(parts, goal, dry_run):
    executive, instruction = submit(parts, goal, dry_run)
    assert instruction is None and executive.result.code == ErrorCode.IMPOSSIBLE
    assert all(task in executive.result.message for task in ("tower", "row", "bowls"))
    assert "learned high level" not in executive.result.decided_by


def test_a_dry_run_digs_out_a_member_and_builds_from_the_foot(parts):
    result = submit(parts, "tower(blue + green cube + red cube, up)", dry_run=True)[0].result
    assert result.success and "learned high level" in result.decided_by
    assert result.subgoals[0].startswith("put the pink cube")
    assert result.subgoals[1:] == (
        "put the green cube on the blue cube",
        "put the red cube on the green cube",
    )


@pytest.mark.parametrize("viewpoint", ["viewer", "robot"])
@pytest.mark.parametrize(
    ("goal", "moves"),
    [
        ("tower(all cube)", 2),
        ("line(red cube + green cube + blue, right)", 3),
        ("sort(red cube + green cube, color, bowls)", 3),
    ],
)
def test_the_two_levels_finish_each_known_task(parts, goal, moves, viewpoint):
    profile = load_profile(robot_path("panda"), viewpoint)
    (executive, instruction), scene = submit(parts, goal, profile=profile), TABLE
    while instruction:
        assert bool(instruction.target) == instruction.statement.startswith("shift")
        scene = scene.with_objects(parts.policy.choose(instruction, scene, profile).placed)
        executive.finish_instruction(0.0, Outcome())
        instruction = executive.step(0.0, scene)
    assert executive.result.success and len(executive.result.subgoals) == moves


def test_instructions_that_change_nothing_never_add_up_to_success(parts):
    executive, instruction = submit(parts, "tower(blue + red cube, up)")
    while instruction:
        executive.finish_instruction(0.0, Outcome())
        instruction = executive.step(0.0, TABLE)
    assert executive.result.code == ErrorCode.GOAL_NOT_REACHED


def test_an_instruction_that_the_low_level_refuses_is_not_repeated(parts):
    executive, first = submit(parts, "tower(blue + red cube, up)")
    executive.finish_instruction(0.0, Outcome(ErrorCode.IMPOSSIBLE, "No room.", vetoes=2))
    assert executive.step(0.0, TABLE) != first


def test_both_levels_sort_into_bowls_from_the_camera(parts):
    trial, _ = make_trial(PROFILE, "long", 0, 3)
    episode = run_task(
        PROFILE, KnownGoal(trial.goal), trial.sentence, trial.scene_spec, parts=parts
    )
    assert verdict(PROFILE, trial, episode) == "pass"
    assert {"learned high level", "learned skills"} <= {*episode.result.decided_by}
    assert not {"search planner", "geometric skills"} & {*episode.result.decided_by}


def test_the_low_level_follows_an_instruction_from_the_camera(parts):
    score = run_trial(PROFILE, None, "single", 0, 0, Parts(Verbatim, parts.policy))
    assert (score.verdict, score.vetoes) == ("pass", 0)


def test_what_the_kinematic_table_rewards_passes_the_vetoes_and_the_checker():
    rng, rewarded = np.random.default_rng(1), 0
    for scene in (practice_scene(rng, AREA) for _ in range(30)):
        item = next(o for o in scene if o.movable and not scene.load(o))
        fact, order = draw_lesson(rng, item, scene, AREA)
        places = places_for([order], scene, AREA)
        right = table.can_lift(item, places, scene, PROFILE) & table.fulfils(
            fact, places, scene, AREA
        )
        for row in np.flatnonzero(right)[::20]:
            placed = chooser.checked(places.pose(item, row), scene, PROFILE)
            assert not chooser.objection("pick_and_place", PROFILE.hand, scene, placed)
            assert holds(replace(fact, raised=True), scene.with_objects(placed), AREA)
            rewarded += 1
    assert rewarded > 30


def test_training_writes_weights_and_curves_and_resumes(tmp_path, capsys):
    low, high = tmp_path / "hir", tmp_path / "dqn"
    hir, dqn = (["train", out.name, "--preset=debug", f"--out={out}"] for out in (low, high))
    assert main(hir) == main(dqn) == 0
    assert load_policy("hir", low) and load_planner(high)
    assert all((out / "curves.png").read_bytes().startswith(b"\x89PNG") for out in (low, high))

    weights = (low / "hir.safetensors").read_bytes()
    assert main(hir) == 0
    assert (low / "hir.safetensors").read_bytes() == weights
    assert json.loads((low / "hir.json").read_text())["training"]["steps"] == 12
    for other in ([*hir, "--robot=ur5e"], [*dqn, f"--policy-weights={low}"]):
        assert main(other) == 1 and "other settings" in capsys.readouterr().err
