"""Fast DDS's settings, for the processes that its defaults do not suit.

Each XML file beside this one is a profile, and says what it is for.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata, resources
from typing import Literal

Name = Literal["large_images", "server", "client"]

_JAZZY = int(metadata.version("rclpy").partition(".")[0]) < 8
PROFILE_VARIABLE = f"{'FASTRTPS' if _JAZZY else 'FASTDDS'}_DEFAULT_PROFILES_FILE"
"""Kilted renamed it, and warns about the old name."""


def profile_path(name: Name) -> str:
    return str(resources.files("ta_ros") / f"{name}.xml")


@contextmanager
def dds_profile(name: Name | None) -> Iterator[None]:
    """Around the making of a process's first node, when Fast DDS reads it. A user's own wins."""
    if name is None or PROFILE_VARIABLE in os.environ:
        yield
        return
    os.environ[PROFILE_VARIABLE] = profile_path(name)
    try:
        yield
    finally:
        del os.environ[PROFILE_VARIABLE]  # A child process would take it for the user's.
