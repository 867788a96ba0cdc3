"""The model's own answers and plans on unseen scenes. No veto helps it."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean

from ta_core.placement import Placer
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.workspace import Workspace
from ta_language_planner.palme.answers import DECLINED, LONGEST, SURE_ABOVE
from ta_language_planner.palme.model import PalmE
from ta_language_planner.palme.sentence import SCENE, Prompt, Writing
from ta_language_planner.palme.steps import spoken
from ta_perception.encoders.catalogue import Tokenizer

from ta_tools.palme.labels import label
from ta_tools.palme.passages import Episode
from ta_tools.palme.tasks import language_table, tamp
from ta_tools.palme.tasks.goals import goal_exchange
from ta_tools.palme.tasks.questions import Asker
from ta_tools.palme.tasks.scenes import as_perceived, cluttered

_VIEWS_AT_ONCE = 16
_PROMPTS_AT_ONCE = {"cuda": 500, "cpu": 32}


def _goal_step(rng: random.Random, area: Workspace) -> Episode:
    """One step toward a random goal, on a cluttered table."""
    labels = label(scene := cluttered(rng, area), area)
    text, answer = goal_exchange(scene, labels, area, rng)
    return spoken((yield scene, text)) == spoken(answer)


def _unordered(written: str) -> list[str]:
    """What is told, but for the order of a list."""
    return sorted(
        item for part in written.split(";") for item in re.split(r" and\b ?", spoken(part))
    )


def benchmarks(profile: Profile) -> dict[str, Callable[[random.Random], Episode]]:
    area, placer = profile.workspace, Placer(profile.workspace, profile.hand)
    return {
        **{f"tamp_{q}": partial(tamp.question_episode, q, area=area) for q in tamp.QUESTIONS},
        **{f"tamp_{p}": partial(tamp.plan_episode, p, area=area) for p in tamp.PLANS},
        **{
            f"tamp_{p}_8_objects": partial(tamp.plan_episode, p, area=area, count=8)
            for p in tamp.PLANS
        },
        **{
            f"language_table_{kind}": partial(language_table.episode, kind, placer=placer)
            for kind in language_table.TASKS
        },
        "goal_steps": partial(_goal_step, area=area),
    }


def _write(
    model: PalmE, tokenizer: Tokenizer, asked: Sequence[tuple[Scene, str]], longest: int
) -> list[Writing]:
    rng, size = random.Random(len(asked)), _PROMPTS_AT_ONCE[model.lm.device.type]
    scenes = [as_perceived(scene, rng) for scene, _ in asked]
    starts = range(0, len(scenes), _VIEWS_AT_ONCE)
    views = [v for k in starts for v in tokenizer.tokens(scenes[k : k + _VIEWS_AT_ONCE])]
    prompts = [
        Prompt(f"{SCENE} {text}", (view,), longest)
        for (_, text), view in zip(asked, views, strict=True)
    ]
    return [w for k in range(0, len(prompts), size) for w in model.write_all(prompts[k : k + size])]


def questions(model: PalmE, tokenizer: Tokenizer, count: int, seed: int = 0) -> dict[str, float]:
    """The shares of `ask`'s replies that are right and wrong. It declines the rest."""
    area, shares = tokenizer.profile.workspace, dict[str, float]()
    for name, symbol in (("questions", "q"), ("unseen_questions", "q_unseen")):
        rng = random.Random(f"test {name} {seed}")
        scenes = [cluttered(rng, area) for _ in range(count)]
        drawn = [(s, *Asker(s, label(s, area), area, rng).question(symbol)) for s in scenes]
        drawn.sort(key=lambda entry: len(entry[2]))  # A batch takes as long as its longest answer.
        written = _write(model, tokenizer, [entry[:2] for entry in drawn], LONGEST)
        told = [w.text if w.confidence >= SURE_ABOVE else DECLINED for w in written]
        right = [_unordered(t) == _unordered(e[2]) for t, e in zip(told, drawn, strict=True)]
        wrong = [not r and spoken(t) != DECLINED for t, r in zip(told, right, strict=True)]
        shares |= {f"{name}_right": fmean(right), f"{name}_wrong": fmean(wrong)}
    return shares


def play(model: PalmE, tokenizer: Tokenizer, episodes: list[Episode]) -> list[bool]:
    """All in step with each other, so that the model can take their prompts together."""
    waiting, results = {k: next(episode) for k, episode in enumerate(episodes)}, {}
    while waiting:
        texts = [w.text for w in _write(model, tokenizer, list(waiting.values()), Prompt.longest)]
        for k, text in zip(list(waiting), texts, strict=True):
            try:
                waiting[k] = episodes[k].send(text)
            except StopIteration as end:
                results[k] = bool(end.value)
                del waiting[k]
    return [results[k] for k in range(len(episodes))]


def score(model: PalmE, tokenizer: Tokenizer, count: int, seed: int = 0) -> dict[str, float]:
    """The share of `count` episodes of each benchmark that succeed, and what sums them up."""
    makers = benchmarks(tokenizer.profile)
    episodes = [
        make(random.Random(f"test {name} {seed} {k}"))
        for name, make in makers.items()
        for k in range(count)
    ]
    results = play(model, tokenizer, episodes)
    shares = {name: fmean(results[k * count : (k + 1) * count]) for k, name in enumerate(makers)}
    return shares | _summary(shares, model)


def _summary(shares: Mapping[str, float], model: PalmE) -> dict[str, float]:
    examples = model.config["tamp_examples"]
    return {
        "tamp_8_objects": min(shares[f"tamp_{p}_8_objects"] for p in tamp.PLANS),
        f"tamp_{examples}_examples": fmean(shares[f"tamp_{p}"] for p in tamp.PLANS),
        "vqa": min(shares[f"tamp_{q}"] for q in tamp.QUESTIONS),
        "language_table_min": min(shares[f"language_table_{k}"] for k in language_table.TASKS),
    }
