"""Scores the low level on a file of sentences that it was not trained on."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from ta_core.errors import ErrorCode, TaskError
from ta_learning.dqn import action_values
from ta_sim.clevr.objects import COLORS, COUNT
from ta_sim.clevr.physics import Worlds
from ta_sim.clevr.statements import ANCHOR, GOALS, SIDE, SUBJECT, goal_index, meanings

from ta_tools.hal.low.policy import LowLevel
from ta_tools.hal.low.readers import VOCABULARY, Phrasebook
from ta_tools.hal.pairs import DEVICE, object_features

_RELATIONS = {"left": "left", "right": "right", "front": "front", "behind": "back"}
_MEANINGS = meanings(np.arange(COUNT))
_SCENES = 16


def read_sentences(path: Path) -> dict[int, list[str]]:
    """By goal, from JSON lines with `text`, `subject`, `relation` and `anchor`."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise TaskError(ErrorCode.BAD_INPUT, f"Cannot read {path}: {error}") from error
    sentences, colors = defaultdict(list), list(COLORS)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            subject, anchor = colors.index(row["subject"]), colors.index(row["anchor"])
            goal = goal_index(subject, _RELATIONS[row["relation"]], anchor)
            sentences[goal].append(row["text"].strip())
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            message = (
                f"{path}, line {number}: expected JSON with a text, a relation "
                f"({', '.join(_RELATIONS)}), and a subject and an anchor of two different colours "
                f"({', '.join(COLORS)})."
            )
            raise TaskError(ErrorCode.BAD_INPUT, message) from error
    if not sentences:
        raise TaskError(ErrorCode.BAD_INPUT, f"{path} holds no sentences.")
    return dict(sentences)


def score(
    low: LowLevel, sentences: dict[int, list[str]], episodes: int, seed: int
) -> dict[str, float]:
    """The paper's metric needs a sentence for each of the 80 goals, and is left out otherwise."""
    book = Phrasebook({int(_MEANINGS[g]): texts for g, texts in sentences.items()}, VOCABULARY)
    goals = np.array([goal for goal, texts in sentences.items() for _ in texts])
    taken = _taken_for(low, book, np.random.default_rng(seed))
    # "A left of B" and "B right of A" are the same statement.
    converse = (SUBJECT[taken] == ANCHOR[goals]) & (ANCHOR[taken] == SUBJECT[goals])
    understood = (taken == goals) | (converse & (SIDE[taken] == SIDE[goals] ^ 1))
    figures = {"sentences": len(goals), "sentences_understood": float(understood.mean())}
    if len(sentences) == GOALS:
        figures["sentences_per_episode"] = float(low.score(episodes, seed, book=book).mean())
    return figures


@torch.no_grad()
def _taken_for(low: LowLevel, book: Phrasebook, rng: np.random.Generator) -> np.ndarray:
    """For each sentence, the goal whose own wording gives the most similar action values."""
    known = low.phrasebook(rng).read(low.reader, _MEANINGS, rng)
    readings, worlds = torch.cat([known, low.reader(book.tokens.to(DEVICE))]), Worlds(_SCENES, rng)
    seen = {"objects": object_features(worlds.xy, worlds.kinds), "readings": readings[None]}
    values = action_values(low.network, seen).sigmoid().transpose(0, 1).flatten(1)
    return torch.cdist(values[GOALS:], values[:GOALS]).argmin(-1).cpu().numpy()
