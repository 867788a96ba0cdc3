"""Reading the YAML and JSON files that users write, with errors that name the field."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError


class DocumentError(ValueError):
    """A file cannot be used. The message is one line, and says where and why."""


class Section(BaseModel):
    """Part of a document. Unknown keys and numbers that are not finite are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


S = TypeVar("S", bound=Section)


def read_document(path: Path) -> Any:
    """The contents of a `.json` file, or of any other as YAML."""
    try:
        raw = path.read_bytes()
        return json.loads(raw) if path.suffix == ".json" else yaml.safe_load(raw)
    except OSError as error:
        raise DocumentError(f"cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise DocumentError("not valid YAML or JSON: " + " ".join(str(error).split())) from None


def user_folder() -> Path:
    """Where a user's names, routines and calibrations are kept. It may not exist yet."""
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "ta"


def write_safely(path: Path, content: bytes) -> None:
    """Replace the file whole, or leave it as it was. Raises OSError."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        with (draft := Path(folder, path.name)).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def validate(section: type[S], data: Any) -> S:
    """`data` as a `section`, or an error that names the first wrong field."""
    if not isinstance(data, dict):
        raise DocumentError(f"expected a mapping with the keys {', '.join(section.model_fields)}")
    try:
        return section.model_validate(data)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])[1:]
        reason = {"extra_forbidden": "unknown key", "missing": "missing"}.get(
            fault["type"], fault["msg"].removeprefix("Value error, ")
        )
        raise DocumentError(f"{field}: {reason}" if field else reason) from None
