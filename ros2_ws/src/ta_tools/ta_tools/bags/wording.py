"""Adapts the reader to a user's own words: each recorded sentence, with what was seen to happen."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from ta_core.binding import bind
from ta_core.checker import unmet
from ta_core.documents import write_safely
from ta_core.errors import TaskError
from ta_core.grammar import RELATIONS, REPLIES, parse
from ta_core.grounding import Grounder
from ta_core.scene import COLORS, SHAPES, Scene
from ta_core.selection import Resolver
from ta_core.statements import Goal
from ta_core.workspace import Workspace
from ta_language_planner.codec import plain
from ta_language_planner.reader import NAME, SHIPPED, Reader
from ta_language_planner.reading import MAX_TASK_LENGTH
from ta_learning.weights import load_weights

from ta_tools.bags.adapting import compared, split
from ta_tools.bags.messages import BagError
from ta_tools.bags.options import Source, bags_in, fingerprint
from ta_tools.bags.segmenting.changes import facts_of
from ta_tools.bags.segments import Survey, Task
from ta_tools.language import training
from ta_tools.language.judge import same_meaning
from ta_tools.language.presets import PRESETS, PlannerConfig
from ta_tools.language.sentences import Sentence, canonical, held_out

_VARIANTS = 40
"""Of each sentence, with other colours and shapes, so that it is the wording that is learned."""
_SOLIDS = ("cube", "cylinder")
"""Shapes that can stand in for each other in any goal."""
_RELATIONS = {side: relation for relation, side in RELATIONS.items()}


def settings(preset: str, start: str | None) -> PlannerConfig:
    """A short, gentle run from the shipped weights, or from those in `start`."""
    config, saved = PRESETS[preset], load_weights(Path(start or SHIPPED), NAME)[1]
    return replace(
        config,
        lm=saved["lm"],
        rank=saved["rank"],
        start=start or str(SHIPPED),
        steps=min(config.steps, 80),
        learning_rate=3e-4,
        english_passages=0,
    )


def adapt(
    config: PlannerConfig, source: Source, data: Sequence[Path], out: Path
) -> dict[str, float]:
    bags, listing = bags_in(data), out / "data.json"
    files = json.dumps({"version": 1, "sizes": fingerprint(bags)}, indent=2).encode()
    if (out / "checkpoint.pt").exists() and not (
        listing.exists() and listing.read_bytes() == files
    ):
        raise BagError(f"{out} holds a run on other data. Choose another folder, or delete it.")
    surveys = [source.survey(bag) for bag in bags]
    if not any(found.tasks for found in surveys):
        raise BagError(
            "The recordings hold no sentence. Record while the stack does tasks, or show one "
            'with `./ta record --task "SENTENCE"`.'
        )
    reader = Reader.load(Path(config.start or SHIPPED))
    sentences = labelled(surveys, source.profile.workspace, reader)
    seen, unseen = split(sentences, "different sentences that a change on the table bore out")
    general = held_out("dev")[:: 10 if config.calibration_sentences is None else 200]

    def scores(reader: Reader) -> dict[str, float]:
        return {
            "own_accuracy": _accuracy(reader, unseen),
            "general_accuracy": _accuracy(reader, general),
        }

    before, rng = scores(reader), random.Random(config.seed)
    del reader
    write_safely(listing, files)
    training.train(config, out, [_varied(s, rng) for s in seen for _ in range(_VARIANTS)])
    counts = {"sentences": float(len(seen)), "held_out_sentences": float(len(unseen))}
    return counts | compared(before, scores(Reader.load(out)))


def labelled(surveys: Sequence[Survey], area: Workspace, reader: Reader) -> list[Sentence]:
    """Each different sentence once, with the goal that its recordings bear out."""
    goals: dict[str, tuple[list[str], Scene]] = {}
    for found in surveys:
        for task, following in zip(found.tasks, [*found.tasks[1:], None], strict=False):
            text = plain(task.sentence)
            if not 0 < len(text) <= MAX_TASK_LENGTH or not (ends := _ends(found, task)):
                continue
            if not task.goal:
                goals[text] = list(_shown(text, *ends, area)), ends[0]
            elif (
                _came_about(task.goal, *ends, area)
                and parse(reader.read(text).goal).first.name not in REPLIES
                and not (following and reader.read(following.sentence).goal == "undo")
            ):
                goals.setdefault(text, ([task.goal], ends[0]))
    # "Dock A at B" may have left A to the left of B once, but next to it every time.
    common: dict[str, set[str]] = {}
    for text, (options, _) in goals.items():
        if forms := set(map(_form, options)):
            common[_form(text)] = common.get(_form(text), forms) & forms
    return [
        Sentence(text, canonical(parse(goal)), literally=any(o.label not in SHAPES for o in scene))
        for text, (options, scene) in goals.items()
        for goal in [option for option in options if _form(option) in common[_form(text)]][:1]
    ]


def _ends(found: Survey, task: Task) -> tuple[Scene, Scene] | None:
    changes = [m.change for m in found.moves if m.change and task.start <= m.start <= task.end]
    return (changes[0].before, changes[-1].after) if changes else None


def _came_about(goal: str, before: Scene, after: Scene, area: Workspace) -> bool:
    try:
        stages = bind(parse(goal), Resolver(before, area)).stages
        return not unmet(Grounder(before, area).conditions(stages[-1]), after, area)
    except TaskError:
        return False


def _shown(text: str, before: Scene, after: Scene, area: Workspace) -> Iterator[str]:
    """What became true of the one moved object that the sentence names, the most telling first."""
    words = set(re.findall(r"\w+", text))

    def selector(i: int) -> str:
        """By just the words that the sentence has for it; empty if those fit another object."""
        own = [word for word in (before[i].color, before[i].label) if word in words]
        fitting = [o for o in before if {*own} <= {o.color, o.label}]
        return " ".join(own) if own and len(fitting) == 1 and {*own} <= {*COLORS, *SHAPES} else ""

    moved = [o for o in after if o.id in before and o.gap(before[o.id]) > 0.015 and selector(o.id)]
    if len(moved) != 1:
        return
    [item] = moved
    for fact in facts_of(item, after.with_objects(before[item.id]), area):
        if fact.name == "at":
            yield f"at({selector(item.id)}, {fact.word})"
        elif fact.name == "off":
            yield f"table({selector(item.id)})"
        elif fact.anchors and fact.anchors[0] in before and (anchor := selector(fact.anchors[0])):
            yield f"{_RELATIONS.get(fact.word, fact.name)}({selector(item.id)}, {anchor})"


def _form(text: str) -> str:
    """The same for all that differ only in which colours and shapes they name."""
    return re.sub(rf"\b({'|'.join((*COLORS, *SHAPES))})\b", "_", text)


def _varied(sentence: Sentence, rng: random.Random) -> Sentence:
    goal, swaps = str(sentence.goal), dict[str, str]()
    for words in (tuple(COLORS), _SOLIDS):
        said, meant = ({*words} & {*re.findall(r"\w+", t)} for t in (sentence.text, goal))
        if said == meant:  # Else a synonym is at work, which would be left behind.
            swaps |= dict(zip(words, rng.sample(words, len(words)), strict=True))
    text, goal = (re.sub(r"\w+", lambda m: swaps.get(m[0], m[0]), t) for t in (sentence.text, goal))
    return replace(sentence, text=text, goal=parse(goal))


def _accuracy(reader: Reader, sentences: Sequence[Sentence]) -> float:
    def written(sentence: Sentence) -> Goal:
        return canonical(parse(reader.read(sentence.text, sentence.literally).goal))

    return fmean(same_meaning(written(sentence), sentence.goal) for sentence in sentences)
