"""Loading what a process keeps for good: libraries such as torch, and models."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

_Loaded = TypeVar("_Loaded")


@contextmanager
def for_good() -> Iterator[None]:
    """Hides what is made inside from the garbage collector.

    It would search torch's million objects again and again while they load, and later halt the
    whole process for a tenth of a second at a time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def in_background(load: Callable[..., _Loaded], *args: Any) -> Future[_Loaded]:
    """In a thread of its own, so that a node goes on answering meanwhile."""
    return ThreadPoolExecutor(1).submit(for_good()(load), *args)
