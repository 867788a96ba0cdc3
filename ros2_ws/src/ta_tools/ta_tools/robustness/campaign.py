"""A robot's trials of one sort, in one launch unless that breaks down."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from ta_bringup.nodes import real_stack

from ta_tools.processes import NodeDied
from ta_tools.robustness.mishaps import MISHAPS, NEED_SCALING
from ta_tools.robustness.rig import Rig, launched
from ta_tools.robustness.trials import Record, Trial

_FAULTS_A_TRIAL = 10
_TASKS, _FAULTS, _DECK = range(3)
"""Streams of chance."""


@dataclass(frozen=True)
class Campaign:
    robot: str
    seed: int
    sort: str
    """`task` or `fault`, with which the names of its trials begin."""
    size: int
    """How many tasks, or faults that take effect."""
    kinds: tuple[str, ...]
    only: tuple[str, ...]
    """Names of trials, such as `task3` and `fault12`, in place of `size`."""
    logs: Path

    def run(self) -> dict[str, Record]:
        """By the trials' names. Raises TimeoutError or NodeDied if the nodes do not start."""
        records: dict[str, Record] = {}
        log = self.logs / f"{Path(self.robot).stem}-{self.sort}s.log"
        log.unlink(missing_ok=True)
        with ExitStack() as launch:
            rig: Rig | None = None
            while name := self._next(records):
                rig = rig or launch.enter_context(launched(self.robot, log))
                records[name], intact = self._try(rig, name, partial(_say, log, name))
                self._report(name, records[name])
                if not intact:
                    rig = None
                    launch.close()
        return records

    def _next(self, records: dict[str, Record]) -> str:
        if self.only:
            names = [name for name in self.only if name.startswith(self.sort)]
        elif self.sort == "task":
            names = [f"task{k}" for k in range(self.size)]
        elif sum(len(record.injections) for record in records.values()) < self.size:
            # Twice what it should take, since a fault that has no effect does not count.
            names = [f"fault{k}" for k in range(2 * math.ceil(self.size / _FAULTS_A_TRIAL))]
        else:
            return ""
        return next((name for name in names if name not in records), "")

    def _try(self, rig: Rig, name: str, say: Callable[[str], None]) -> tuple[Record, bool]:
        """Also returns whether the launch is fit for another trial."""
        stream = _TASKS if self.sort == "task" else _FAULTS
        number = int(name.removeprefix(self.sort))
        trial, intact = Trial(rig, self._rng(stream, number), say), True
        try:
            if stream == _TASKS:
                trial.run_task(number)
            else:
                trial.run_faults(self._kinds(number))
        except (NodeDied, TimeoutError) as error:
            trial.note("crashes" if isinstance(error, NodeDied) else "hung_goals", str(error))
            trial.record.succeeded = intact = False
        trial.collect()
        return trial.record, intact

    def _kinds(self, number: int) -> list[str]:
        """Dealt from a deck that is shuffled again when it runs out, so that none is left out."""
        scales = real_stack({"robot": self.robot}).profile.driver.speed_scaling_topic
        fit = [kind for kind in self.kinds if scales or kind not in NEED_SCALING]
        deck = [kind for kind in fit for _ in range(MISHAPS[kind].weight)]
        rng, end = self._rng(_DECK), (number + 1) * _FAULTS_A_TRIAL
        dealt = [kind for _ in range(end) for kind in rng.permutation(deck).tolist()]
        return dealt[end - _FAULTS_A_TRIAL : end]

    def _rng(self, *keys: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *keys, *Path(self.robot).stem.encode()])

    def _report(self, name: str, record: Record) -> None:
        kinds = " ".join(injection.kind for injection in record.injections)
        ending = "done" if record.succeeded else f"FAILED: {record.ending}"
        lines = [" ".join(filter(None, (f"{self.robot} {name}:", kinds, ending)))]
        lines += [f"  {key}, {text}" for key, text in record.findings]
        if record.findings or not record.succeeded:
            options = f"--robots {self.robot} --seed {self.seed} --only {name}"
            if self.kinds != tuple(MISHAPS):
                options += f" --kinds {' '.join(self.kinds)}"
            lines.append(f"  again: ./ta bench robustness {options}")
        print("\n".join(lines), file=sys.stderr)


def _say(log: Path, name: str, text: str) -> None:
    with log.open("a") as file:
        print(f"[BENCH] [{time.time():.3f}] [{name}]: {text}", file=file)
