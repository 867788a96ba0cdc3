"""The training passages, drawn once into a folder that runs can share."""

import hashlib
import pickle
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ta_core.cores import cores
from ta_core.documents import write_safely
from ta_core.workspace import Workspace
from tqdm import tqdm

from ta_tools.palme.labels import label
from ta_tools.palme.passages import Passage
from ta_tools.palme.tasks import language_table, tamp
from ta_tools.palme.tasks.goals import goal_exchange
from ta_tools.palme.tasks.questions import Asker
from ta_tools.palme.tasks.scenes import cluttered
from ta_tools.workers import spread

_CHUNK = 80


def _everyday(rng: random.Random, area: Workspace) -> Iterator[Passage]:
    labels = label(scene := cluttered(rng, area), area)
    asker = Asker(scene, labels, area, rng)
    goals = [goal_exchange(scene, labels, area, rng) for _ in range(5)]
    yield Passage.of("goals", scene, area, goals, labels)
    yield Passage.of("questions", scene, area, [asker.question() for _ in range(7)])
    yield Passage.of("captions", scene, area, [asker.question("q_caption")])


SOURCES: dict[str, Callable[[random.Random, Workspace], Iterator[Passage]]] = {
    "everyday": _everyday,
    "language_table": language_table.passages,
    "tamp_questions": tamp.question_passages,
    "tamp_plans": tamp.plan_passages,
}


def _draw(source: str, area: Workspace, seed: int, indices: range) -> list[Passage]:
    """Scoring seeds its scenes with "test" in place of "train"."""
    rngs = (random.Random(f"train {source} {seed} {index}") for index in indices)
    return [passage for rng in rngs for passage in SOURCES[source](rng, area)]


def corpus(
    folder: Path, counts: dict[str, int], area: Workspace, seed: int
) -> dict[str, list[Passage]]:
    """Passages by task, from `counts` draws of each source."""
    found = defaultdict(list)
    for source, count in counts.items():
        key = hashlib.sha256(repr((count, area, seed)).encode()).hexdigest()[:8]
        path = folder / f"{source}-{key}.pickle"
        if not path.exists():
            _write(path, partial(_draw, source, area, seed), count)
        for passage in pickle.loads(path.read_bytes()):
            found[passage.task].append(passage)
    return dict(found)


def _write(path: Path, draw: Callable[[range], list[Passage]], count: int) -> None:
    chunks = [range(count)[start : start + _CHUNK] for start in range(0, count, _CHUNK)]
    drawn = spread(draw, chunks, min(cores(), len(chunks) // 4))
    chunk_by_chunk = tqdm(drawn, path.stem, len(chunks), mininterval=5)
    passages = [passage for chunk in chunk_by_chunk for passage in chunk]
    write_safely(path, pickle.dumps(passages))
