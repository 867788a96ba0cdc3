"""Fast DDS's settings: one for all our processes, and more for those that have a special role.

Each XML file beside this one is the profile of a role, and says what it is for.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata, resources
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal

Name = Literal["large_images", "server", "client"]

_JAZZY = int(metadata.version("rclpy").partition(".")[0]) < 8
PROFILE_VARIABLE = f"{'FASTRTPS' if _JAZZY else 'FASTDDS'}_DEFAULT_PROFILES_FILE"
"""Kilted renamed it, and warns about the old name."""
_PERIOD = "heartbeatPeriod" if _JAZZY else "heartbeat_period"
_PROMPT_REPAIR = f"""
  <data_writer profile_name="prompt_repair" is_default_profile="true">
    <times><{_PERIOD}><sec>0</sec><nanosec>100000000</nanosec></{_PERIOD}></times>
  </data_writer>
"""
"""A lost message holds up all later ones on its topic until the writer asks what has arrived.
By default it asks every 3 s: too seldom for a hold, a `stop` or the next part of a trajectory."""
_END = "</profiles>"


def profile_path(name: Name) -> str:
    return str(resources.files("ta_ros") / f"{name}.xml")


@contextmanager
def dds_profile(name: Name | None) -> Iterator[None]:
    """Around the making of a process's first node, when Fast DDS reads it. A user's own wins."""
    if PROFILE_VARIABLE in os.environ:
        yield
        return
    role = Path(profile_path(name)).read_text() if name else f"<profiles>{_END}"
    with NamedTemporaryFile("w", suffix=".xml") as file:
        print(role.replace(_END, _PROMPT_REPAIR + _END), file=file, flush=True)
        os.environ[PROFILE_VARIABLE] = file.name
        try:
            yield
        finally:
            del os.environ[PROFILE_VARIABLE]  # A child process would take it for the user's.
