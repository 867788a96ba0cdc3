"""The shipped language model."""

import json
import shutil

import pytest
import torch
from ta_core.errors import TaskError
from ta_core.grammar import split_words
from ta_language_planner.codec import Branch
from ta_language_planner.decoding import decode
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
