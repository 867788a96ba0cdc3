"""The YAML and JSON files that users write and keep, with errors that name the field."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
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


@contextmanager
def within(place: object) -> Iterator[None]:
    """Puts `place`, a file or a field, before the message of any DocumentError."""
    try:
        yield
    except DocumentError as error:
        raise DocumentError(f"{place}: {error}") from None


def read_document(path: Path) -> Any:
    """The contents of a `.json` file, or of any other as YAML."""
    try:
        raw = path.read_bytes()
        if path.suffix.lower() == ".json":
            return json.loads(raw, object_pairs_hook=_each_key_once)
        return yaml.load(raw, _Loader)
    except OSError as error:
        raise DocumentError(f"cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise DocumentError("not valid YAML or JSON: " + " ".join(str(error).split())) from None


def validate(section: type[S], data: Any) -> S:
    """`data` as a `section`, or an error that names the first wrong field."""
    if not isinstance(data, dict):
        raise DocumentError(f"expected a mapping with the keys {', '.join(section.model_fields)}")
    try:
        return section.model_validate(data)
    except ValidationError as error:
        raise DocumentError(_explained(error)) from None


def write_document(
    path: Path, fields: Mapping[str, Any], comment: str = "", inline_lists: bool = True
) -> None:
    """As YAML, under `comment`. Raises OSError."""
    style = None if inline_lists else False
    text = yaml.safe_dump(
        fields, sort_keys=False, allow_unicode=True, width=1000, default_flow_style=style
    )
    heading = "".join(f"# {line}\n" for line in comment.splitlines())
    write_safely(path, (heading + text).encode())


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


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = (key for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        _each_key_once((key.value, None) for key in keys if key.value != "<<")
        return node


def _each_key_once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Both parsers would keep only the last: a second `safety` would undo the first one's boxes."""
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"{key!r:.60} is given twice. Merge the two")
        mapping[key] = value
    return mapping


def _explained(error: ValidationError) -> str:
    """Another version has other keys, and a misspelt key leaves the right one missing."""
    for fault in (faults := error.errors()):
        if (fault["loc"], fault["type"]) == (("version",), "literal_error"):
            known = fault["ctx"]["expected"]
            return f"version: is {fault['input']!r:.20}, and this release reads only {known}"
    fault = min(faults, key=lambda fault: fault["type"] != "extra_forbidden")
    field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])[1:]
    reason = {"extra_forbidden": "unknown key", "missing": "missing"}.get(
        fault["type"], fault["msg"].removeprefix("Value error, ")
    )
    return f"{field}: {reason}" if field else reason
