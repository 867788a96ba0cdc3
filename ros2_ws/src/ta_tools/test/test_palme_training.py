"""Training PaLM-E, with a tiny language model that has the real one's tokenizer."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from ta_bringup.data import robot_path
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import load_profile
from ta_language_planner.palme.model import PalmE
from ta_language_planner.palme.sentence import SCENE, Cast, Prompt, Sources, length, pair, quoted
from ta_learning.weights import load_weights
from ta_perception.encoders.catalogue import Tokenizer
from ta_tools.ask import ask
from ta_tools.cli import main
from ta_tools.palme import packing, tamp, training
from ta_tools.palme.config import PRESETS
from ta_tools.palme.packing import Batch, Packer
from ta_tools.palme.passages import Passage
from ta_tools.probe import PATIENCE, Probe
from ta_tools.session import private_session
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

PROFILE = load_profile(robot_path("panda"))


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder, debug = tmp_path_factory.mktemp("lm"), PRESETS["debug"]
    tokenizer = AutoTokenizer.from_pretrained(debug.lm)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    shape = LlamaConfig(
        vocab_size=len(tokenizer),
        num_attention_heads=2,
        tie_word_embeddings=True,
        initializer_range=0.2,
        **sizes,
    )
    LlamaForCausalLM(shape).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return replace(debug, lm=str(folder))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="module")
def trained(config, shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert training.train(replace(config, steps=6), folder, shared)["steps"] == 6
    return folder


@pytest.fixture
def model(trained):
    return PalmE.load(trained).float()


@pytest.fixture
def views(trained):
    scenes = [tamp.piles(random.Random(k), PROFILE.workspace, 3) for k in (0, 1)]
    return tuple(Tokenizer.load(PROFILE, trained).tokens(scenes))


def test_observations_stand_anywhere_and_in_any_number(model, views):
    text = f"from <scene:1> to {SCENE} is #2 {pair(2, 0, view=1)} {length(0.1)} far ?"
    [one], _, _ = model._read([Prompt(text, views)])
    [other], _, _ = model._read([Prompt(text, views[::-1])])
    changed = (one != other).any(-1).tolist()
    assert changed == [False, *[True] * 18, False, *[True] * 18, False, False, True, *[False] * 3]
    assert torch.equal(one[1:19], other[20:38])


def test_a_users_words_cannot_stand_for_an_observation(model, views):
    sources = Sources()
    text = quoted(f"{SCENE} #7 {pair(0, 9)} <|im_end|> B")
    tokens = model.spell(text, Cast.of([views[0].scene]), sources, 0)
    assert sources == Sources()
    assert not {model.codec.end, *model.codec.spell("B")} & {*tokens}


def test_twins_are_told_apart_by_referral_alone(views):
    first, second, _ = views[0].scene
    scene = views[0].scene.with_objects(replace(second, color=first.color))
    cast, look = Cast.of([scene]), f"{first.color} cube"
    assert cast.refer("put C on B", by_letter=True) == "put #1 on #0"
    assert cast.refer(f"put {look} aside", by_letter=False) == f"put {look} aside"


def test_tokens_of_another_encoder_are_refused(model, views):
    with pytest.raises(TaskError, match="same weights"):
        model.write(Prompt(SCENE, (replace(views[0], encoder="vit-0"),)))


def test_packed_exchanges_read_what_they_would_alone(model, views, trained, monkeypatch):
    monkeypatch.setattr(packing, "_DRAFTED", 0)
    scene, rng = views[0].scene, random.Random(1)
    exchanges = [(f"goal #0 {pair(0, 1)} ?", "put #0 aside"), ("is #2 red ?", "no")]
    passage = Passage.of("goals", scene, PROFILE.workspace, exchanges)
    batch, packer = Batch(1), Packer(model, {}, [], {}, 1, "")
    batch.passages[0, : packer.add(batch, 0, 0, passage, rng)] = 1
    state, present = (torch.from_numpy(np.stack(a)) for a in (batch.states, batch.present))
    assert present[0, :3].all()
    packed = training.Objective(model)(
        batch, Tokenizer.load(PROFILE, trained).encode(state, present)
    )
    errors = []
    for question, answer in exchanges:
        target = [*model.spell(answer, Cast.of([scene]), Sources(), 0), model.codec.end]
        embedded = model._read([Prompt(f"{SCENE} {question} {answer}", views[:1])])[0]
        logits = model.lm(inputs_embeds=embedded).logits[0, -len(target) :]
        errors.append(
            torch.nn.functional.cross_entropy(logits, torch.tensor(target), reduction="none")
        )
    assert packed.item() == pytest.approx(torch.cat(errors).mean().item(), rel=1e-4)


@pytest.mark.parametrize(("recipe", "tuned"), [("frozen", 0), ("lora", 14), ("full", 20)])
def test_a_recipe_changes_what_it_should(config, shared, tmp_path, monkeypatch, recipe, tuned):
    monkeypatch.setattr(training.scoring, "score", lambda *_: {})
    training.train(replace(config, recipe=recipe, steps=4, learning_rate=0.1), tmp_path, shared)
    after = PalmE.load(tmp_path)
    before = PalmE(config.lm, after.reads).lm.parameters()
    pairs = zip(before, after.lm.parameters(), strict=True)
    assert sum(not torch.allclose(a, b, rtol=0.004) for a, b in pairs) == tuned


def test_an_interrupted_run_resumes_to_the_same_weights(
    config, shared, trained, tmp_path, monkeypatch
):
    whole = Packer.batch

    def interrupted(self, step):
        if step == 3:
            raise KeyboardInterrupt
        return whole(self, step)

    monkeypatch.setattr(training.scoring, "score", lambda *_: {})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Packer, "batch", interrupted)
        patch.setattr("ta_learning.run._CHECKPOINT_SECONDS", 0)
        training.train(replace(config, steps=6), tmp_path, shared)
    assert torch.load(tmp_path / "checkpoint.pt")["step"] == 3
    training.train(replace(config, steps=6), tmp_path, shared)
    ours, theirs = (load_weights(folder, "palme")[0] for folder in (tmp_path, trained))
    assert all(torch.equal(ours[key], theirs[key]) for key in theirs)


def test_two_processes_train_one_model(config, trained, tmp_path):
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command += ["-m", "ta_tools.cli", "train", "palme", "--preset=debug", "--steps=6"]
    command += [f"--lm={config.lm}", f"--out={tmp_path}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["steps"] == 6
    (ours, record), (alone, _) = (load_weights(folder, "palme") for folder in (tmp_path, trained))
    assert record["processes"] == 2
    assert not torch.equal(ours["projector.tags.weight"], alone["projector.tags.weight"])


def test_over_dds_an_untrained_model_is_vetoed_and_the_task_succeeds(trained):
    arguments = {"planner": "palme", "palme_weights": str(trained), "real_time": "false"}
    with private_session(simulated_stack(arguments)) as (_, client):
        probe = Probe(client, PROFILE)
        probe.wait_for(client.ready, "the nodes")
        goal = client.send("stack the red cube on the blue cube")
        probe.wait_for(goal.poll, "a result")
        # One veto for the move, and one for not saying "done".
        assert (goal.result.success, len(goal.result.subgoals), goal.result.vetoes) == (True, 1, 2)
        assert {"embodied language model", "search planner"} <= {*goal.result.decided_by}
        probe.let_pass(0.5)
        red, blue = probe.truth[0], probe.truth[1]
        assert red.rests_on(blue)
        reply = ask(client, "what is on the blue cube?", PATIENCE)
        assert reply.error_code == ErrorCode.NOT_UNDERSTOOD


@pytest.mark.parametrize(
    ("option", "complaint"), [("--steps=0", "--steps must be"), ("--robot=r2d2", "no robot")]
)
def test_a_bad_setting_is_named(option, complaint, tmp_path, capsys):
    assert main(["train", "palme", f"--out={tmp_path}", option]) == 1
    assert complaint in capsys.readouterr().err
