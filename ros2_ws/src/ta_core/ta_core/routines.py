"""Routines: goals that a user has saved under a name, one YAML file each.

version: 1
name: set the table
statements:
  - spot("plate", 20 cm, 30 cm)
  - on(red cube, "plate")
"""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from ta_core.documents import (
    DocumentError,
    Section,
    read_document,
    user_folder,
    validate,
    write_document,
)
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import STATEMENTS, GrammarError, parse, split_words
from ta_core.statements import Goal

MAX_STATEMENTS = 100
MAX_NAME_LENGTH = 60
_MAX_BYTES = 65_536
_THEN = "then"


class _Document(Section):
    version: Literal[1]
    name: str | None = None
    """Left out, it is the file's."""
    statements: tuple[str, ...] = Field(min_length=1, max_length=MAX_STATEMENTS)


@dataclass(frozen=True)
class Routine:
    name: str
    goal: Goal
    path: Path


@dataclass(frozen=True)
class _Entry:
    """One file of the folder: its routine, or else its fault."""

    path: Path
    key: str
    """What it is called by."""
    routine: Routine | None = None
    fault: str = ""


def routines_folder() -> Path:
    return user_folder() / "routines"


def spoken(name: str) -> str:
    """Its words alone: "Set the table!" and "set-the-table" are one name."""
    folded = re.sub("['\u2019]", "", unicodedata.normalize("NFKC", name).casefold())
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in folded)
    return " ".join("".join(kept).split())


def list_routines() -> tuple[list[Routine], list[str]]:
    """The good ones, and one line for each file that is not."""
    entries = _entries()
    return [e.routine for e in entries if e.routine], [e.fault for e in entries if e.fault]


def find_routine(name: str) -> Routine | None:
    """Reads the folder afresh. Raises TaskError only if the routine of this name is faulty."""
    key = spoken(name)
    found = [entry for entry in _entries() if key and entry.key == key]
    if faults := [entry.fault for entry in found if entry.fault]:
        raise TaskError(ErrorCode.BAD_INPUT, f"Mend the routine {faults[0]}")
    if len(found) > 1:
        files = " and ".join(str(entry.path) for entry in found)
        raise TaskError(ErrorCode.BAD_INPUT, f"{files} have the same name. Change one.")
    return found[0].routine if found else None


def path_for(name: str, replace: bool = False) -> Path:
    """Where a routine of this name is to be saved. Raises DocumentError if it may not be."""
    key = spoken(name)
    if not 0 < len(key) <= MAX_NAME_LENGTH:
        raise DocumentError(f"a routine's name needs 1 to {MAX_NAME_LENGTH} letters or digits")
    own = routines_folder() / f"{key.replace(' ', '-')}.yaml"
    taken = [entry.path for entry in _entries() if entry.key == key]
    if taken and not replace:
        raise DocumentError(f"{taken[0]} has that name already. Choose another, or pass --replace")
    if not taken and own.exists():
        raise DocumentError(f"{own} holds a routine of another name. Rename that file")
    return taken[0] if taken else own


def save_routine(routine: Routine, comment: str = "") -> None:
    """Raises OSError."""
    lines = [text for stage in routine.goal.stages for text in (_THEN, *map(str, stage))][1:]
    document = {"version": 1, "name": routine.name, "statements": lines}
    write_document(routine.path, document, comment, inline_lists=False)


def _entries() -> list[_Entry]:
    paths = sorted(routines_folder().glob("[!.]*"))
    return [_entry(path) for path in paths if path.suffix.lower() in (".yaml", ".yml")]


def _entry(path: Path) -> _Entry:
    name = path.stem
    try:
        if not path.is_file() or path.stat().st_size > _MAX_BYTES:
            raise DocumentError(f"not a file of at most {_MAX_BYTES} bytes")
        data = read_document(path)
        if isinstance(data, dict) and isinstance(data.get("name"), str):
            name = data["name"] if spoken(data["name"]) else name
        goal = _goal(validate(_Document, data).statements)
    except DocumentError as error:
        return _Entry(path, spoken(name), fault=f"{path}: {error}")
    return _Entry(path, spoken(name), Routine(name, goal, path))


def _goal(statements: tuple[str, ...]) -> Goal:
    stages: list[list[str]] = [[]]
    for index, text in enumerate(line.strip().lower() for line in statements):
        if text == _THEN and stages[-1] and index < len(statements) - 1:
            stages.append([])
        elif fault := _fault(text):
            raise DocumentError(f"statements[{index}]: {fault}")
        else:
            stages[-1].append(text)
    return parse(f" {_THEN} ".join("; ".join(stage) for stage in stages))


def _fault(text: str) -> str:
    try:
        name = parse(text).first.name
    except GrammarError as error:
        return error.message
    if name not in STATEMENTS:
        return f"{name} is not a statement about objects"
    if "#" in split_words(text):
        return "a track id means nothing in another scene. Describe the object"
    return ""
