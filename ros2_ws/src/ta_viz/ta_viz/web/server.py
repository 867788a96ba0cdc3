"""A viser server that only its own page can reach."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from http import HTTPStatus
from typing import Any
from unittest.mock import patch

import viser
import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

HOST = "127.0.0.1"
_Handler = Callable[[ServerConnection, Request], Response | None]


class PrivateServer(viser.ViserServer):
    def __init__(self, port: int) -> None:
        """Takes the first free port from `port` on."""
        # viser checks no origin and has no hook for it, so one goes in as it starts to listen.
        guarded = partial(_serve, websockets.asyncio.server.serve)
        with patch("websockets.asyncio.server.serve", guarded), redirect_stdout(io.StringIO()):
            super().__init__(HOST, port, label="Robot arm", verbose=False)

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """viser's would open a tunnel from the internet to the arm."""


def _serve(serve: Any, *args: Any, process_request: _Handler, **options: Any) -> Any:
    return serve(*args, process_request=partial(_admit, process_request), **options)


def _admit(handler: _Handler, connection: ServerConnection, request: Request) -> Response | None:
    host = ",".join(request.headers.get_all("Host"))
    own_host = host.partition(":")[0] in (HOST, "localhost")  # Not a name that was pointed here.
    own_origin = request.headers.get_all("Origin") in ([], [f"http://{host}"])
    # A query can point viser's page at another server, whose scripts would then run as ours.
    if not (own_host and own_origin) or "?" in request.path:
        return connection.respond(HTTPStatus.FORBIDDEN, "Open the address that the node printed.\n")
    if response := handler(connection, request):
        response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    return response
