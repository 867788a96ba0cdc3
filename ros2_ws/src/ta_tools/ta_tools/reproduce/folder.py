"""The folder of one reproduction: its settings, each finished job, and what is made of them."""

import csv
import fcntl
import io
import json
import os
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from ta_bringup.data import robot_path
from ta_bringup.nodes import WITH_LAUNCHER
from ta_core.documents import read_document, write_safely
from ta_learning.curves import Curves, draw_curves

from ta_tools.cli import COMMAND
from ta_tools.reproduce.experiment import Experiment, Job
from ta_tools.reproduce.provenance import commit
from ta_tools.reproduce.tables import fill

VERSION = 1
CONFIG, FIGURES, TABLES = "config.json", "figures.csv", "tables.md"
_ELSEWHERE = "Name another folder with --out, or delete this one."


class ReproductionError(Exception):
    """The message is one line."""


@contextmanager
def claimed(folder: Path, settings: Mapping[str, Any]) -> Iterator[None]:
    """Takes a folder that is empty, or that holds the same reproduction and is not in use."""
    folder.mkdir(parents=True, exist_ok=True)
    config, wanted = folder / CONFIG, {"version": VERSION, **settings}
    if not any(folder.iterdir()):
        _write_json(config, wanted)
    if not config.exists():
        raise ReproductionError(f"{folder} holds other files. Name another folder with --out.")
    with config.open() as file:
        if file.read() != _as_json(wanted):
            raise ReproductionError(
                f"{folder} holds other settings or another commit. {_ELSEWHERE}"
            )
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ReproductionError(f"Another ./ta reproduce is at work in {folder}.") from None
        yield


def write_profiles(folder: Path, experiment: Experiment) -> None:
    for name, camera in experiment.cameras.items():
        profile = read_document(robot_path("panda"))
        profile["camera"] |= camera
        (folder / name).write_text(yaml.safe_dump(profile))


def is_done(folder: Path, job: Job) -> bool:
    return _record(folder, job).exists()


def run(folder: Path, job: Job) -> None:
    """Keeps the figures that the command prints last. A training run resumes by itself."""
    log = _record(folder, job).with_suffix(".log")
    log.parent.mkdir(exist_ok=True)
    code, began = commit(), time.monotonic()
    with log.open("w") as errors:
        done = subprocess.run(
            [*WITH_LAUNCHER, *COMMAND, *job.words],
            cwd=folder,
            env=os.environ | job.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )
    if done.returncode:
        said = log.read_text(errors="replace").strip().splitlines()
        killed = done.returncode < 0 or not said
        cause = f"it ended with status {done.returncode}" if killed else said[-1].rstrip(".")
        raise ReproductionError(f"The step {job.step} failed: {cause}. Its log is {log}.")
    record = {"version": VERSION, "commit": code, "seconds": round(time.monotonic() - began, 1)}
    _write_json(
        _record(folder, job), record | {"figures": json.loads(done.stdout.splitlines()[-1])}
    )


def write_results(folder: Path, experiment: Experiment, jobs: Sequence[Job], preface: str) -> None:
    """The tables come last, so a folder that has them is finished."""
    sheet, figures = io.StringIO(), defaultdict(list)
    rows = csv.writer(sheet, lineterminator="\n")
    rows.writerow(("step", "seed", "figure", "value", "commit", "command"))
    for job in jobs:
        record = read_document(_record(folder, job))
        for key, value in record["figures"].items():
            rows.writerow((job.step, job.seed, key, value, record["commit"], job))
            figures[f"{job.step}.{key}"].append(value)
    write_safely(folder / FIGURES, sheet.getvalue().encode())
    for name, source in experiment.pictures.items():
        _draw(folder / name, source)
    tables = "\n".join(fill(table, figures) for table in experiment.tables)
    write_safely(folder / TABLES, (preface + tables).encode())


def _draw(picture: Path, source: str | Mapping[str, str]) -> None:
    """Pictures come from training, so a run that scores the shipped weights has none."""
    folder = picture.parent
    if isinstance(source, str):
        if (folder / source).exists():
            shutil.copyfile(folder / source, picture)
        return
    runs = {title: Curves(folder / run).points for title, run in source.items()}
    panels = {title: {k: [curve] for k, curve in run.items()} for title, run in runs.items() if run}
    if panels:
        draw_curves(picture, panels, "minutes of one core")


def _record(folder: Path, job: Job) -> Path:
    return folder / "steps" / f"{job.name}.json"


def _as_json(document: Mapping[str, Any]) -> str:
    return json.dumps(document, indent=2) + "\n"


def _write_json(path: Path, document: Mapping[str, Any]) -> None:
    write_safely(path, _as_json(document).encode())
