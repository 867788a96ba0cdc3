"""How many processors there are to work with."""

import os


def cores() -> int:
    """Those that this process may use, which `taskset` or a container can limit."""
    return len(os.sched_getaffinity(0))
