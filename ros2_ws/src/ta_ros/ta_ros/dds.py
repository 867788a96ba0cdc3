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
_UDP_ALONE = "<defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>"
"""Listening on shared memory has its dangers. A process that is halted for a second or two can
come back deaf for good, and can stall those that write to it for a second. Only images need it."""
_NO_ROLE = """<profiles>
  <participant profile_name="plain" is_default_profile="true"><rtps></rtps></participant>
</profiles>"""


def profile_path(name: Name) -> str:
    return str(resources.files("ta_ros") / f"{name}.xml")


@contextmanager
def dds_profile(name: Name | None, reads_images: bool) -> Iterator[None]:
    """Around the making of a process's first node, when Fast DDS reads it. A user's own wins."""
    if PROFILE_VARIABLE in os.environ:
        yield
        return
    text = Path(profile_path(name)).read_text() if name else _NO_ROLE
    text = text.replace("</profiles>", f"{_PROMPT_REPAIR}</profiles>")
    if not reads_images:
        text = text.replace("</rtps>", f"{_UDP_ALONE}</rtps>")
    with NamedTemporaryFile("w", suffix=".xml") as file:
        print(text, file=file, flush=True)
        os.environ[PROFILE_VARIABLE] = file.name
        try:
            yield
        finally:
            del os.environ[PROFILE_VARIABLE]  # A child process would take it for the user's.
