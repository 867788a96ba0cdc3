"""An experiment is data: the commands to run, and the tables that their figures fill.

Each file in `experiments/` is one, and its stem is the NAME of `./ta reproduce NAME`.
"""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import Field
from ta_core.documents import Section, read_document, validate

_QUICK_SEEDS = 2


class Step(Section):
    run: str
    """What follows `./ta`. It runs in the experiment's folder, once for each `{seed}`."""
    seeds: tuple[int, ...] = ()
    """Empty if it draws nothing at random."""
    minutes: float
    """For one seed, on two cores."""
    quick: str = ""
    """Options that make it tiny. They come last, and so overrule those of `run`."""
    retrained: str = ""
    """Options that point it at what `training` wrote."""
    env: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """One step with one seed."""

    step: str
    seed: int | None
    words: tuple[str, ...]
    env: dict[str, str]
    minutes: float

    @property
    def name(self) -> str:
        return self.step if self.seed is None else f"{self.step}-{self.seed}"

    def __str__(self) -> str:
        return shlex.join([*(f"{k}={v}" for k, v in self.env.items()), "./ta", *self.words])


class Experiment(Section):
    summary: str
    quick_minutes: float
    env: dict[str, str] = Field(default_factory=dict)
    """For every step."""
    cameras: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Profiles for the steps to name: by file, the Panda's with these fields of its camera."""
    training: dict[str, Step] = Field(default_factory=dict)
    """Rebuilds weights that ship, and so can be left out."""
    steps: dict[str, Step]
    tables: tuple[str, ...]
    """Markdown, with the blanks that `tables.fill` describes."""
    pictures: dict[str, str | dict[str, str]] = Field(default_factory=dict)
    """By name: a file that a step draws, or the runs whose curves go side by side, by title."""

    def jobs(
        self, quick: bool = False, shipped: bool = False, seeds: Sequence[int] = ()
    ) -> list[Job]:
        """In order. `seeds` replace those of `steps`; what ships is trained with its own."""
        jobs = []
        for name, step in (self.steps if shipped else self.training | self.steps).items():
            chosen = step.seeds[:_QUICK_SEEDS] if quick else step.seeds
            if seeds and step.seeds and name in self.steps:
                chosen = tuple(dict.fromkeys(seeds))
            line = f"{step.run} {'' if shipped else step.retrained} {step.quick if quick else ''}"
            if line.startswith("bench"):
                line += " --json"
            for seed in chosen or [None]:
                words = tuple(shlex.split(line.format(seed=seed)))
                jobs.append(Job(name, seed, words, self.env | step.env, step.minutes))
        return jobs


def experiments() -> dict[str, Experiment]:
    paths = Path(str(files(__package__) / "experiments")).glob("*.yaml")
    return {
        path.stem: validate(Experiment, read_document(path))
        for path in sorted(paths, key=lambda path: path.stem)
    }
