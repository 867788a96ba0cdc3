"""Users' own parts, named `package.module:Class`."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from ta_core.errors import ErrorCode, TaskError

if TYPE_CHECKING:  # Commands that only check a name do not wait for pydantic and scipy.
    from ta_core.profile import Profile

FORM = "package.module:Class"
_NAME = re.compile(r"\w+(\.\w+)*:\w+")


def is_plugin(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def plugin_class(name: str, *methods: str) -> Any:
    """Imports it. Raises TaskError unless it has one of `methods`."""
    try:
        found = resolve_name(name)
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        message = f"{name} cannot be imported: {error!r}. Install it, or put it on PYTHONPATH."
        raise TaskError(ErrorCode.BAD_INPUT, message) from error
    if not any(hasattr(found, method) for method in methods):
        raise TaskError(ErrorCode.BAD_INPUT, f"{name} needs a method {' or '.join(methods)}.")
    return found


def make_plugin(name: str, profile: "Profile", weights: Path | None, *methods: str) -> Any:
    """An instance, made as `Class(profile, weights)`. Raises TaskError."""
    kind = plugin_class(name, *methods)
    with blamed_on(kind):
        return kind(profile, weights)


@contextmanager
def blamed_on(part: object) -> Iterator[None]:
    """A fault in a user's part ends the task and names the part, and leaves the node running."""
    try:
        yield
    except TaskError:
        raise
    except Exception as error:
        traceback.print_exc()
        name = getattr(part, "__name__", type(part).__name__)
        raise TaskError(ErrorCode.NO_RESPONSE, f"{name} failed: {error!r}") from error
