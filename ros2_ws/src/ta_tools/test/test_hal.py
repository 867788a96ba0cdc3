"""HAL in the paper's world: the shipped weights, the training command and the benchmark."""

import argparse
import json

import numpy as np
import pytest
import torch
from ta_core.errors import TaskError
from ta_learning.replay import HindsightReplay
from ta_sim.clevr.episodes import Episodes
from ta_sim.clevr.physics import Worlds
from ta_sim.clevr.statements import holding
from ta_sim.clevr.tasks import met
from ta_tools.bench import hal as bench
from ta_tools.hal import comparisons, mirror
from ta_tools.hal.baselines import oracle
from ta_tools.hal.low import other_wordings
from ta_tools.hal.low.policy import LowLevel
from ta_tools.hal.low.readers import VOCABULARY
from ta_tools.hal.presets import PRESETS
from ta_tools.hal.training import SHIPPED, load_high, load_low
from ta_tools.train import hal as training


def options(module, *words):
    parser = argparse.ArgumentParser()
    module.add_arguments(parser)
    return parser.parse_args(map(str, words))


@pytest.mark.parametrize(("name", "least"), [("low", 36), ("mixed", 28)])
def test_the_shipped_low_levels_follow_instructions(name, least):
    assert load_low(SHIPPED, name).score(12, seed=7).mean() > least


def test_the_shipped_high_level_solves_all_six_tasks():
    solved = load_high(SHIPPED).score(6, seed=7)
    assert len(solved) == 6
    assert min(solved.values()) > 0.8


def test_the_low_level_reads_which_way_round_a_sentence_goes(tmp_path):
    red_left_of_cyan = {"subject": "red", "relation": "left", "anchor": "cyan"}
    file = tmp_path / "sentences.jsonl"
    for text, understood in [
        ("Put the red ball to the left of the cyan ball", 1),
        ("There is a cyan sphere; is there a big red ball left of it?", 1),
        ("Put the cyan ball to the left of the red ball", 0),
    ]:
        file.write_text(json.dumps({"text": text, **red_left_of_cyan}))
        figures = other_wordings.score(load_low(SHIPPED), other_wordings.read_sentences(file), 1, 0)
        assert figures == {"sentences": 1, "sentences_understood": understood}


def test_a_mirrored_step_is_a_real_step():
    worlds, images = (Worlds(40, np.random.default_rng(0)) for _ in range(2))
    mirrors, pushes = np.arange(40) // 10, np.random.default_rng(1).permutation(40)
    images.arrange(images.everyone, worlds.kinds, mirror.mirror_places(worlds.xy, mirrors))
    worlds.push(pushes)
    images.push(mirror.mirror_pushes(pushes, mirrors))
    expected = mirror.mirror_places(worlds.xy, mirrors)
    assert np.quantile(np.abs(images.xy - expected), 0.95) < 1e-3
    goals = np.take_along_axis(holding(worlds.xy), mirror.GOAL_IMAGES[mirrors], -1)
    assert (goals == holding(expected)).all()
    assert (mirror.mirror_conditions(met(worlds.xy), mirrors) == met(expected)).all()


def test_the_systematic_split_never_trains_on_red_as_the_anchor():
    level = LowLevel(PRESETS["debug"].compared_low)
    episodes, replay = level.episodes(4, level.rng, level.trained), HindsightReplay(8, 4)
    replay.add(episodes.step(np.arange(4)))
    book, heard = level.phrasebook(level.rng), []
    level.reader.register_forward_pre_hook(lambda _, inputs: heard.append(inputs[0]))
    for _ in range(10):
        assert level.batch(replay, book).reward.shape == (8, 64)
    words = np.array(["", "", *VOCABULARY.words])[torch.cat(heard)]
    texts = [" ".join(row) for row in words]
    assert any(text.startswith("put the red") for text in texts)
    assert not any(text.startswith(("there is a red", "find the red")) for text in texts)


def test_the_oracle_takes_a_winning_push_where_there_is_one():
    episodes = Episodes(Worlds(40, np.random.default_rng(0)))
    episodes.worlds.states[:], episodes.goals[:] = episodes.worlds.states[0], 0
    start = episodes.worlds.states[:1].copy()
    won = episodes.step(np.arange(40))["achieved"]
    single = Episodes(Worlds(1, np.random.default_rng(0)))
    for goal in np.flatnonzero(won.any(0))[:5]:
        single.worlds.states[:], single.goals[:] = start, goal
        assert single.step(oracle.search(single))["reward"] == [True]


def test_training_resumes_and_its_weights_can_be_benchmarked(tmp_path):
    training.train(options(training, "--preset", "debug", "--out", tmp_path))
    weights = (tmp_path / "low.safetensors").read_bytes()
    again = options(training, "--preset", "debug", "--out", tmp_path, "--stages", "low")
    training.train(again)
    assert (tmp_path / "low.safetensors").read_bytes() == weights
    assert (tmp_path / "low/curves.png").exists()
    again.seed = 1
    with pytest.raises(TaskError, match="other settings"):
        training.train(again)
    figures = bench.measure(
        options(bench, "--weights", tmp_path, "--episodes", 1, "--arm-trials", 0)
    )
    assert figures["instructions_per_episode"] < 15 < figures["oracle_per_episode"]
    assert figures["train_minutes"] == json.loads((tmp_path / "low.json").read_text())["minutes"]


def test_every_compared_method_trains_and_is_scored(tmp_path):
    methods, debug = [m for m in comparisons.METHODS if m != "oracle"], PRESETS["debug"]
    scores = comparisons.compare(methods, [0], debug, tmp_path)
    assert list(scores)[: len(methods)] == list(comparisons.read(tmp_path)) == methods
    assert {"state_held_out", "learned-labels_labels_right"} <= {*scores}
    assert all(0 <= score < 20 for score in scores.values())
    assert (tmp_path / "comparisons.png").exists()
    assert comparisons.compare(methods, [0], debug, tmp_path) == scores
    with pytest.raises(TaskError, match="other settings"):
        comparisons.compare(["state"], [0], PRESETS["laptop"], tmp_path)


def test_bad_options_are_refused_before_any_work(tmp_path):
    with pytest.raises(TaskError, match="Cannot read the weights"):
        training.train(options(training, "--out", tmp_path, "--stages", "high"))
    file = tmp_path / "sentences.jsonl"
    file.write_text('\n{"text": "?", "subject": "red", "relation": "left", "anchor": "red"}')
    with pytest.raises(TaskError, match="line 2"):
        bench.measure(options(bench, "--sentences", file))
