"""The planner's sentences, the judge of its goals, and its training."""

import itertools
import json
import random

import pytest
from ta_core.grammar import parse
from ta_core.scene import COLORS
from ta_language_planner.reader import Reader
from ta_tools import cli
from ta_tools.language.judge import acts, same_meaning
from ta_tools.language.phrasebook import voices
from ta_tools.language.sentences import Sentence, generate, held_out, training_book
from ta_tools.language.training import calibrate

BOOK = training_book(literally=False)


@pytest.mark.parametrize("literally", [False, True])
def test_every_training_phrase_expands_to_words_and_a_goal(literally):
    rng, book = random.Random(0), training_book(literally)
    for symbol, phrases in book.phrases.items():
        for phrase in phrases:
            words, meaning = book.expand(phrase, rng)
            assert not set(words) & set("{}"), (phrase.voice, phrase.line)
            if symbol in ("task", "do", "reply", "refusal"):
                parse(meaning)


def test_a_held_out_label_names_only_colours_that_its_sentence_does():
    for sentence in (s for s in held_out("dev") + held_out("test") if s.voice == "teacher"):
        named = [c for c in COLORS if c in str(sentence.goal)]
        assert all(color in sentence.text.lower() for color in named), sentence.text


def test_held_out_voices_are_not_trained_on():
    trained = {p.name for p in voices("train")}
    assert not trained & {p.name for p in voices("dev") + voices("test")}
    assert len(held_out("test")) >= 500


def test_sentences_are_varied_and_follow_their_seed():
    first, again = (list(itertools.islice(generate(random.Random(1)), 1000)) for _ in "12")
    assert first == again
    assert len({s.text for s in first}) > 970


@pytest.mark.parametrize(
    ("written", "meant", "same"),
    [
        ("swap(blue + red)", "swap(red + blue)", True),
        ("tower(blue cube + red cube, up)", "on(red cube, blue cube)", True),
        ("shift(red, left, 50 mm)", "shift(red, left, 5 cm)", True),
        ("refuse(question)", "refuse(unrelated)", True),
        ("on(blue, red)", "on(red, blue)", False),
        ("shift(red, left)", "at(red, left)", False),
        ("table(all cube)", "table(all cube not(red))", False),
        ("on(leftmost cube, red)", "on(rightmost cube, red)", False),
        ("refuse(unsupported)", "on(red, blue)", False),
        ("on(red, blue)", "refuse(unsupported)", False),
        ("undo", "again", False),
        ('near("red mug", "can")', 'near(red "mug", "can")', True),
        ('near("mug", "can")', 'near("white mug", "soup can")', False),
        ("near(cylinder, red)", 'near("can", red)', False),
        ('call(red, "gizmo")', 'call(red, "widget")', False),
    ],
)
def test_the_judge(written, meant, same):
    assert same_meaning(parse(written), parse(meant)) == same


def test_a_goal_about_what_is_never_there_does_not_act():
    refusal = parse("refuse(unrelated)")
    assert acts(parse("on(red, blue)"), refusal)
    assert not acts(parse('on("kettle", blue)'), refusal)


def test_the_debug_preset_trains_weights_that_load(tmp_path, capsys):
    assert cli.main(["train", "planner", "--preset", "debug", "--out", str(tmp_path)]) == 0
    assert json.loads(capsys.readouterr().out) == {"steps": 3, "sentences": 6}
    assert json.loads((tmp_path / "planner.json").read_text())["seed"] == 0
    assert not Reader.load(tmp_path).read("stack the red cube on the blue cube").sure


def test_a_goal_that_never_ends_counts_as_wrong(monkeypatch):
    reader = Reader.load()
    monkeypatch.setattr("ta_language_planner.decoding._LONGEST_GOAL", 12)
    goals = {
        "swap red and blue": "swap(red + blue)",
        "swap red and blue, then green and pink, then cyan and yellow, then orange and purple": (
            "swap(red + blue) then swap(green + pink) then swap(cyan + yellow) "
            "then swap(orange + purple)"
        ),
    }
    sentences = [Sentence(text, parse(goal)) for text, goal in goals.items()]
    assert calibrate(reader.model, reader.codec, sentences)[1] == [True, False]


def test_held_out_constructions_are_not_trained_on():
    marks = ("high time", "were you to", "what better", "might as well", "may as well", "in lieu")
    marks += ("what's stopping", "it falls to", "you'd think", "whereupon", "no sooner")
    held = [s.text.lower() for s in held_out("test") if s.voice == "constructions"]
    assert all(any(mark in text for mark in marks) for text in held)
    trained = " ".join(p.words.lower() for phrases in BOOK.phrases.values() for p in phrases)
    assert not [mark for mark in marks if mark in trained]


def test_training_goes_on_from_earlier_weights(tmp_path, capsys):
    command = ["train", "planner", "--preset", "debug", "--start", "shipped"]
    assert cli.main([*command, "--out", str(tmp_path / "narrow")]) == 1
    assert "--rank 16" in capsys.readouterr().err
    gently = ["--rank", "16", "--steps", "1", "--learning-rate", "1e-5"]
    assert cli.main([*command, *gently, "--out", str(tmp_path)]) == 0
    assert Reader.load(tmp_path).read("swap red and blue").goal == "swap(red + blue)"
