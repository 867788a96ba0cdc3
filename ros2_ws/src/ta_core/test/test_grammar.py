import random

import pytest
from ta_core.errors import ErrorCode
from ta_core.grammar import END, FREE_WORD, GrammarError, next_words, parse, split_words
from ta_core.statements import Length


def random_goal(rng):
    words = []
    while True:
        options = sorted(next_words(words))
        closers = [word for word in options if word in (")", END, '"', ",")]
        word = rng.choice(closers if closers and rng.random() < 0.7 else options)
        if word == END:
            return words
        words.append("mug" if word == FREE_WORD else word)


@pytest.mark.parametrize("seed", range(5))
def test_whatever_the_decoder_may_write_parses_and_prints_back(seed):
    rng = random.Random(seed)
    for _ in range(100):
        goal = parse(" ".join(random_goal(rng)))
        assert parse(str(goal)) == goal


def test_every_word_of_a_goal_is_offered_to_the_decoder():
    text = "on(2 leftmost(2) red cube + #3, all not(blue)); at(it, back left)"
    text += " then shift(red, front, 2.5 cm)"
    words = split_words(text)
    for k, word in enumerate([*words, END]):
        assert word in next_words(words[:k])
    assert str(parse(text)) == text


@pytest.mark.parametrize(
    ("text", "metres"), [("10 cm", 0.1), ("0.05 m", 0.05), ("120 mm", 0.12), ("2 inch", 0.0508)]
)
def test_lengths_keep_their_unit(text, metres):
    length = parse(f"shift(red, left, {text})").first.args[2]
    assert isinstance(length, Length)
    assert (length.metres, str(length)) == (pytest.approx(metres), text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", "tower"), ("on(red)", ","), ("at(red, up)", "middle"), ("undo; table(red)", END)],
)
def test_an_error_lists_what_could_stand_there(text, expected):
    with pytest.raises(GrammarError) as caught:
        parse(text)
    assert caught.value.code == ErrorCode.BAD_INPUT
    assert expected in caught.value.message.split()


def test_nesting_is_bounded():
    with pytest.raises(GrammarError):
        parse("table(" + "not(" * 2000 + "red" + ")" * 2001)


def test_the_longest_number_prints_back():
    words = split_words("shift(red, left, 9")
    for ending in (".", "cm"):
        while "9" in next_words(words):
            words.append("9")
        words.append(ending)
    goal = parse(" ".join([*words, ")"]))
    assert parse(str(goal)) == goal
