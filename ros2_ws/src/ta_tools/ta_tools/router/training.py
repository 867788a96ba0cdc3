"""Trains the router. That takes seconds, so it keeps no checkpoint."""

import random
from collections import Counter
from pathlib import Path

import torch
from ta_language_planner.asking.router import NAME, Router
from ta_learning.sentences import words_of
from ta_learning.weights import save_weights
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ta_tools.router.questions import Example, Questions

_BATCH = 64
_RARE = 0.0005
"""Words in a smaller share of the questions, such as typos, are read as unknown."""


def train(out: Path, steps: int, seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    questions, rng = Questions(seed, garbled=True), random.Random(seed)
    examples = [questions.draw() for _ in range(steps * _BATCH // 2)]
    counts = Counter(word for example in examples for word in words_of(example.text))
    router = Router(word for word, count in counts.items() if count > max(_RARE * len(examples), 1))
    optimizer = torch.optim.AdamW(router.parameters(), 1e-2, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, steps)
    for _ in range(steps):
        batch = rng.sample(examples, min(_BATCH, len(examples)))
        texts, topics, premises = zip(*batch, strict=True)
        logits, tags = router(texts)
        marks = torch.tensor([row + [False] * (tags.shape[1] - len(row)) for row in premises])
        loss = cross_entropy(logits, torch.tensor(topics))
        loss += 3 * binary_cross_entropy_with_logits(tags, marks.float())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    config = {"seed": seed, "steps": steps, "words": " ".join(router.vocabulary.words)}
    save_weights(out, NAME, router.state_dict(), config)
    questions = Questions(seed + 1, garbled=False)
    return {
        "right": _share_right(router, [questions.draw() for _ in range(1000)]),
        "unseen_right": _share_right(router, [questions.known("q_unseen") for _ in range(1000)]),
    }


def _share_right(router: Router, examples: list[Example]) -> float:
    texts, topics, _ = zip(*examples, strict=True)
    return round(float((router(texts)[0].argmax(-1) == torch.tensor(topics)).float().mean()), 3)
