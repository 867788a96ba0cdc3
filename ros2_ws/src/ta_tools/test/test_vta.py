"""Boundary scoring, `./ta train vta`, and the shipped models of the paper's experiments."""

import json

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from ta_tools import cli
from ta_tools.vta import events, imagination, scoring, training
from ta_tools.vta.presets import COMPARISONS, SHIPPED

SEED = 77


def test_matching_is_as_large_as_an_optimal_assignment():
    rng = np.random.default_rng(0)
    for _ in range(200):
        found, true = rng.uniform(0, 10, rng.integers(9)), rng.uniform(0, 10, rng.integers(9))
        near = abs(found[:, None] - true) <= 0.8
        best = near[linear_sum_assignment(near, maximize=True)].sum()
        assert len(events.match(found, true, 0.8)) == best


def test_a_burst_of_boundaries_earns_one_event():
    score = events.score([np.array([4, 5, 6]), np.array([])], [np.array([5]), np.array([9])], 1)
    assert score == pytest.approx((0.4, 1 / 3, 0.5))


def test_baselines_are_tuned_on_one_set_and_scored_on_another():
    def stairs(period):
        times = np.arange(40)
        return [events.Recording(times, (times // period)[:, None] * 1.0, times[period::period])]

    same, other = (events.baselines(stairs(5), stairs(period), 0) for period in (5, 7))
    assert same == pytest.approx({"always": 14 / 46, "clock": 1, "change_point": 1})
    assert other["clock"] == pytest.approx(2 / 12) and other["change_point"] == 1


@pytest.mark.parametrize("world", SHIPPED)
def test_shipped_models_find_the_events(world):
    assert scoring.boundary_scores(training.load(world), world, SEED)["f1"] >= 0.95


def test_the_shipped_model_navigates_and_wandering_does_not():
    assert scoring.journey_scores(training.load("maze"), SEED, 30)["success"] >= 0.95
    assert scoring.journey_scores(None, SEED, 30)["success"] < 0.4


def test_eight_jumps_land_in_the_right_corridor():
    flat = training.build(COMPARISONS["rssm"]).eval()
    figures = imagination.compare(training.load("maze"), flat, np.random.default_rng(SEED))
    assert figures["maze_jumps_right"] >= 0.95 and figures["imagination_frames_a_jump"] > 6


def test_every_run_has_recorded_scores():
    assert set(scoring.read_scores(scoring.RECORDED)) == {*SHIPPED, *COMPARISONS}


def test_debug_training_writes_weights_scores_and_pictures_and_resumes(tmp_path, capsys):
    command = ["train", "vta", "--preset", "debug", "--out", str(tmp_path), "--episodes", "1"]
    assert cli.main(command) == 0
    first = json.loads(capsys.readouterr().out)
    assert first["balls_steps"] == 3 and "rssm_success_far_sighted" in first
    assert {file.name for file in tmp_path.glob("*.png")} == {f"vta-{name}.png" for name in SHIPPED}
    assert cli.main([*command, "--only", "tokens"]) == 0
    assert json.loads(capsys.readouterr().out).items() <= first.items()
    assert set(scoring.read_scores(tmp_path / "scores.json")) == {*SHIPPED, "rssm"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--only", "rssm"], "It has balls, tokens, maze"),
        (["--minutes", "0"], "--minutes"),
        (["--seed", "-1"], "--seed"),
        (["--episodes", "0"], "--episodes"),
        (["--out", str(training.SHIPPED)], "never overwritten"),
    ],
)
def test_bad_options_are_refused_with_their_cause(options, cause, capsys):
    assert cli.main(["train", "vta", *options]) == 1
    assert cause in capsys.readouterr().err
