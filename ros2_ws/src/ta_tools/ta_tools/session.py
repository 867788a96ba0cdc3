"""The real nodes and a client for them, apart from all other ROS nodes."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from ta_bringup.nodes import Stack

from ta_tools.client import Client
from ta_tools.processes import NodeDied, Processes, private_domain


@contextmanager
def private_session(stack: Stack) -> Iterator[tuple[Processes, Client]]:
    """The nodes print nothing. If one dies, the client raises NodeDied with what they wrote."""
    with private_domain() as domain, tempfile.TemporaryFile("a+", errors="replace") as log:
        try:
            with (
                Processes(stack, domain, log) as processes,
                Client(stack.namespace, domain, watch=processes.check) as client,
            ):
                yield processes, client
        except NodeDied as error:
            log.seek(0)
            raise NodeDied(f"{error}. The nodes wrote:\n{log.read().rstrip()}") from None
