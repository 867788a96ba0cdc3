"""Tries plans in order of preference."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from ta_core.errors import TaskError

Option = TypeVar("Option")
Plan = TypeVar("Plan")

_ATTEMPTS = 6
"""Each costs some milliseconds, during which the arm waits."""


def first_feasible(
    options: Iterable[Option], plan: Callable[[Option], Plan], no_options: TaskError
) -> Plan:
    """If all fail, the error is that of the best option, which says the most about why."""
    failures = []
    for option in islice(options, _ATTEMPTS):
        try:
            return plan(option)
        except TaskError as failure:
            failures.append(failure)
    raise failures[0] if failures else no_options
