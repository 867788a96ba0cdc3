"""Training PaLM-E, with a tiny language model that has the real one's tokenizer."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from ta_bringup.data import robot_path
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode, TaskError
from ta_core.profile import load_profile
from ta_interfaces.srv import Ask
from ta_language_planner.palme.model import PalmE
from ta_language_planner.palme.projector import Views
from ta_language_planner.palme.sentence import SCENE, Cast, Prompt, length, quoted
from ta_language_planner.palme.spelling import NOBODY, collate, visible
from ta_learning.weights import load_weights, save_weights
from ta_perception.encoders.catalogue import Tokenizer
from ta_tools.cli import main
from ta_tools.palme import training
from ta_tools.palme.packing import Batch, Packer
from ta_tools.palme.passages import Passage
from ta_tools.palme.presets import PRESETS
from ta_tools.palme.tasks import tamp
from ta_tools.probe import PATIENCE, Probe
from ta_tools.session import private_session
from torch.nn.functional import cross_entropy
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
def model(trained, monkeypatch):
    monkeypatch.setattr("ta_learning.devices.fastest_dtype", lambda _: torch.float32)
    return PalmE.load(trained).float()


@pytest.fixture
def views(trained):
    scenes = [tamp.piles(random.Random(k), PROFILE.workspace, 3) for k in (0, 1)]
    return tuple(Tokenizer.load(PROFILE, trained, "state").tokens(scenes))


def logits_of(model, text, views):
    """(positions, choices), each position seeing only those before it."""
    [spelling], seen = model._read([Prompt(text, views)])
    read = collate([spelling.positions], model.lm.device)
    return model.pointer(model.states(read, seen), read, seen, visible(read), read.place >= 0)


def test_observations_stand_anywhere_and_in_any_number(model, views):
    embedded = []
    for order in (views, views[::-1]):
        text = f"from <scene:1> #2 to <scene:0> is #2 {length(0.1)} far"
        [spelling], seen = model._read([Prompt(text, order)])
        read = collate([spelling.positions], model.lm.device)
        embedded += model.projector(model.lm.get_input_embeddings()(read.token), read, seen)
    one, other = embedded
    changed = (one != other).any(-1).tolist()
    assert changed == [False, *[True] * 4, False, *[True] * 3, False, True, False, False]
    assert torch.equal(one[1:4], other[6:9])


def test_a_users_words_cannot_stand_for_an_observation(model, views):
    spelling = model.spelling(Cast.of([views[0].scene]))
    spelling.add(quoted(f"{SCENE} #1 {length(0.1)} <|im_end|>"))
    assert {(p.shown, p.length, p.named) for p in spelling.positions} == {(-1, -1, NOBODY)}
    assert model.codec.end not in {p.token for p in spelling.positions}


def test_a_referral_knows_whom_the_text_has_named(model, views):
    spelling = model.spelling(Cast.of([views[0].scene]))
    spelling.add("on #0 goes #2 , #1 ? #2")
    first, second, third, last = (p for p in spelling.positions if p.named != NOBODY)
    assert [p.partner for p in (first, second, third, last)] == [NOBODY, 0, NOBODY, NOBODY]
    assert (last.topic, last.tally, last.runner_up, last.partners) == (0, 3, 0b010, 0b001)
    assert (third.mentioned, third.leaders) == (0b111, 0b011)


def test_the_model_can_name_only_what_is_in_view(model, views):
    chances = logits_of(model, f"{SCENE} is #1 on #0", views[:1]).softmax(-1)
    objects = chances[:, len(model.vocabulary) :]
    assert (objects[:, :3] > 0).all() and (objects[:, 3:] == 0).all()


def test_without_referrals_twins_cannot_be_named(views):
    first, second, third = views[0].scene
    cast = Cast.of([views[0].scene.with_objects(replace(second, color=first.color))])
    told = cast.refer(f"put {first.color} cube on {third.color} cube")
    assert told == f"put {first.color} cube on #2"


def test_patches_are_refused_by_a_model_of_objects(model, views):
    patches = replace(views[0], encoder="vit-0", properties=views[0].properties[:0])
    with pytest.raises(TaskError, match="same weights"):
        model.write(Prompt(SCENE, (patches,)))


def test_packed_exchanges_read_what_they_would_alone(model, views, trained):
    exchanges = [("goal on #1 goes #0 ?", "put #0 on #1"), ("is #2 red ?", "blue")]
    packer, batch = Packer(model, {}, {}, 1, ""), Batch([[]], [[]])
    errors = []
    for view in views:
        passage = Passage.of("goals", view.scene, PROFILE.workspace, exchanges)
        assert packer.add(batch, passage, random.Random(1))
        for question, answer in exchanges:
            alone = Batch([[]], [[]])
            packer.add(alone, replace(passage, exchanges=[(question, answer)]), random.Random(1))
            logits = logits_of(model, f"{SCENE} {question} {answer}", (view,))
            labels = torch.tensor(alone.labels[0][-len(answer.split()) - 1 :])
            errors += cross_entropy(logits[-len(labels) :], labels, reduction="none")
    seen = Tokenizer.load(PROFILE, trained, "state").encode([p.state for p in batch.passages])
    packed = training.cross_entropy(model, batch, Views(*seen))
    assert packed.item() == pytest.approx(torch.stack(errors).mean().item(), rel=1e-3)


@pytest.mark.parametrize(("recipe", "tuned"), [("frozen", 0), ("lora", 14), ("full", 18)])
def test_a_recipe_changes_what_it_should(config, shared, tmp_path, monkeypatch, recipe, tuned):
    monkeypatch.setattr(training, "score", lambda *_: {})
    training.train(replace(config, recipe=recipe, steps=4, learning_rate=0.1), tmp_path, shared)
    after = PalmE.load(tmp_path)
    before = PalmE(after.config).lm.parameters()
    pairs = zip(before, after.lm.parameters(), strict=True)
    assert sum(not torch.allclose(a, b, rtol=0.008) for a, b in pairs) == tuned


def test_a_model_of_patches_trains_and_writes(config, shared, tmp_path):
    scores = training.train(replace(config, encoders=("token_learner",)), tmp_path, shared)
    assert scores["steps"] == 2
    assert PalmE.load(tmp_path).config["patches"]["count"] == 16


def test_a_run_goes_on_from_weights_of_the_same_shape(config, shared, trained, tmp_path):
    still = replace(config, start=str(trained), learning_rate=1e-12, episodes=0)
    training.train(still, tmp_path / "same", shared)
    ours, theirs = (load_weights(folder, "palme")[0] for folder in (tmp_path / "same", trained))
    assert all(torch.allclose(ours[key], theirs[key], atol=1e-6) for key in theirs)
    with pytest.raises(TaskError, match="differs in rank"):
        training.train(replace(still, rank=3), tmp_path / "other", shared)


@pytest.mark.parametrize("lost", ["layers", "projector.", "pointer."])
def test_weights_with_a_part_missing_are_refused(lost, trained, tmp_path):
    tensors, config = (
        {key: value for key, value in saved.items() if not key.startswith(lost)}
        for saved in load_weights(trained, "palme")
    )
    save_weights(tmp_path, "palme", tensors, config)
    with pytest.raises(TaskError, match="do not fit"):
        PalmE.load(tmp_path)


def test_an_interrupted_run_resumes_to_the_same_weights(
    config, shared, trained, tmp_path, monkeypatch
):
    whole = Packer.batch

    def interrupted(self, step):
        if step == 3:
            raise KeyboardInterrupt
        return whole(self, step)

    monkeypatch.setattr(training, "score", lambda *_: {})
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
        reply = client.call(Ask, "ask", PATIENCE, question="what is on the blue cube?")
        assert reply.error_code == ErrorCode.NOT_UNDERSTOOD


@pytest.mark.parametrize(
    ("option", "complaint"), [("--steps=0", "--steps must be"), ("--robot=r2d2", "no robot")]
)
def test_a_bad_setting_is_named(option, complaint, tmp_path, capsys):
    assert main(["train", "palme", f"--out={tmp_path}", option]) == 1
    assert complaint in capsys.readouterr().err
