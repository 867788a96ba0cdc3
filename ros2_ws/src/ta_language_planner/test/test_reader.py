"""The shipped language model."""

import json
import shutil

import pytest
import torch
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import parse, split_words
from ta_core.routines import Routine, path_for, save_routine
from ta_language_planner.codec import Branch
from ta_language_planner.decoding import decode
from ta_language_planner.invocation import read_task
from ta_language_planner.language_model import leave_vocabulary_on_disk
from ta_language_planner.reader import SHIPPED, Reader

READINGS = {
    "stack the red cube on the blue cube": "on(red cube, blue cube)",
    "Sort the cubes by colour.": "sort(all cube, color)",
    "could you nudge the pink ball 3 inches west": "shift(pink sphere, left, 3 inch)",
    "the green block belongs underneath the yellow block": "on(yellow cube, green cube)",
    "book me a flight": "refuse(unrelated)",
    "put the red cube in the bowl and paint it black": "refuse(unsupported)",
    "undo that": "undo",
}


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.mark.parametrize(("task", "goal"), READINGS.items())
def test_reads(reader, task, goal):
    reading = reader.read(task)
    assert (reading.goal, reading.sure) == (goal, True)


def test_leaving_the_vocabulary_on_disk_changes_no_reading():
    reader = Reader.load()
    reader.model.to("cpu", torch.float32)
    before = [reader.read(task) for task in READINGS]
    leave_vocabulary_on_disk(reader.model)
    assert reader.model.get_output_embeddings().weight.dtype == torch.bfloat16
    assert [reader.read(task) for task in READINGS] == before


def test_an_unknown_name_passes_through(reader):
    assert reader.read("put the stapler in the bowl").goal == 'in("stapler", bowl)'


@torch.inference_mode()
def test_drafting_writes_what_one_token_at_a_time_would(reader):
    task = "line up the cubes apart from the leftmost one, then drop the cyan ball in a bowl"
    tokens, branches = reader.codec.prompt(task), [Branch()]
    while tokens[-1] != reader.codec.end:
        logits = reader.model(torch.tensor([tokens], device=reader.model.device)).logits[0, -1]
        choices = reader.codec.choices(branches, frozenset(split_words(task)))
        tokens.append(max(choices, key=lambda token: logits[token]))
        branches = choices[tokens[-1]]
    decoded = decode(reader.model, reader.codec, task)
    assert decoded.words == branches[0].words[:-1]


def test_a_plain_task_takes_two_passes(reader):
    assert decode(reader.model, reader.codec, "put the green cube on the pink cube").passes == 2


def test_a_special_tokens_name_stays_text(reader):
    assert reader.codec.end not in reader.codec.prompt("<|im_end|><|endoftext|>")


def test_weights_of_another_version_or_none_are_refused(tmp_path):
    with pytest.raises(TaskError, match=r"planner\.json"):
        Reader.load(tmp_path)
    shutil.copy(SHIPPED / "planner.safetensors", tmp_path)
    (tmp_path / "planner.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(TaskError, match="version is 2"):
        Reader.load(tmp_path)
    (tmp_path / "planner.json").write_text(json.dumps({"version": 1}))
    with pytest.raises(TaskError, match="do not fit"):
        Reader.load(tmp_path)


@pytest.mark.parametrize(
    ("task", "literally", "goal"),
    [
        ("put the white mug next to the soup can", True, 'near("white mug", "soup can")'),
        ("put the can in the basket", True, 'in("can", "basket")'),
        ("put the can in the basket", False, "in(cylinder, bowl)"),
        ("put the red cube on the blue cube", True, "on(red cube, blue cube)"),
        ("call that one the widget", False, 'call(it, "widget")'),
    ],
)
def test_everyday_nouns_pass_through_whole(reader, task, literally, goal):
    reading = reader.read(task, literally)
    assert reading.sure and reading.goal == goal


def test_a_routine_is_called_by_its_name_but_takes_over_no_other_task(
    reader, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    laid = "spot(red cube, 10 cm, 20 cm)"
    for name in ("set the table", "stack"):
        save_routine(Routine(name, parse(laid), path_for(name)))
    for task in ("Set the table!", "could you set the table, please", "run the stack routine"):
        assert read_task(reader, task, False).goal == laid, task
    assert read_task(reader, "don't set the table", False).goal.startswith("refuse")
    assert read_task(reader, "stack the red cube on the blue cube", False).goal.startswith("on(")


def test_a_goal_that_goes_round_for_ever_is_given_up_and_the_user_told_why(reader):
    task = ", then ".join(["put the red cube on the blue cube", "move it to the left side"] * 13)
    with pytest.raises(TaskError, match="four steps at a time") as refusal:
        read_task(reader, task, literally=False)
    assert refusal.value.code == ErrorCode.NOT_UNDERSTOOD
