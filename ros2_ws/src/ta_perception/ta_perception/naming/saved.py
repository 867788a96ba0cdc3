"""The names that a user has given to things, one JSON file each.

A file holds a picture and no vector, so that it outlives a change of the model.
"""

import base64
from functools import lru_cache
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from ta_core.documents import (
    DocumentError,
    Section,
    read_document,
    user_folder,
    validate,
    write_safely,
)
from ta_core.errors import ErrorCode, TaskError
from ta_core.routines import MAX_NAME_LENGTH, spoken

from ta_perception.naming.glimpse import Glimpse

_MAX_FILE_NAME = 240
"""Bytes."""


class _Document(Section):
    version: Literal[1]
    name: str
    picture: str
    """A square PNG in base64, whose alpha is set on the thing."""


def key(phrase: str) -> str:
    """Its words without an article, so that "The Widget!" and "widget" are one name."""
    words = spoken(phrase).split()
    return " ".join(words[1:] if words[1:] and words[0] in ("the", "a", "an") else words)


def save_name(name: str, glimpse: Glimpse) -> None:
    """Takes the name from whatever had it. Raises TaskError."""
    if not (path := _path(name)):
        message = f"A name needs 1 to {MAX_NAME_LENGTH} letters or digits."
        raise TaskError(ErrorCode.BAD_INPUT, message)
    pixels = np.dstack([glimpse.color[..., ::-1], glimpse.mask * np.uint8(255)])
    picture = base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
    document = _Document(version=1, name=key(name), picture=picture)
    try:
        write_safely(path, document.model_dump_json(indent=2).encode())
    except OSError as error:
        message = f"Cannot save the name in {path.parent}: {error.strerror}."
        raise TaskError(ErrorCode.BAD_INPUT, message) from None


def saved_views(name: str) -> tuple[Glimpse, ...]:
    """The thing of this name, if any, turned four ways. Raises TaskError if its file is faulty."""
    if not (path := _path(name)) or not path.exists():
        return ()
    try:
        return _views(validate(_Document, read_document(path)).picture)
    except ValueError as error:
        message = f"{path}: {error}. Delete that file, or give the name again."
        raise TaskError(ErrorCode.BAD_INPUT, message) from None


def saved_names() -> list[str]:
    return sorted(path.stem.replace("-", " ") for path in _folder().glob("*.json"))


def _folder() -> Path:
    return user_folder() / "names"


def _path(name: str) -> Path | None:
    stem = key(name).replace(" ", "-")
    fits = 0 < len(stem) <= MAX_NAME_LENGTH and len(stem.encode()) <= _MAX_FILE_NAME
    return _folder() / f"{stem}.json" if fits else None


@lru_cache(64)
def _views(picture: str) -> tuple[Glimpse, ...]:
    """Cached, so that the model sees each only once."""
    raw = np.frombuffer(base64.b64decode(picture), np.uint8)
    pixels = cv2.imdecode(raw, cv2.IMREAD_UNCHANGED) if raw.size else None
    if pixels is None or pixels.shape != (len(pixels), len(pixels), 4) or not pixels[..., 3].any():
        raise DocumentError("picture: not a square PNG with a mask")
    glimpse = Glimpse(pixels[..., 2::-1].astype(np.uint8), pixels[..., 3] > 0)
    return tuple(map(glimpse.turned, range(4)))
