"""Perception's services `find` and `name_object`, as a `Namer`. No call blocks."""

from collections.abc import Mapping, Sequence
from typing import Any

from rclpy.client import Client
from rclpy.node import Node
from rclpy.task import Future
from ta_core.errors import ErrorCode, TaskError
from ta_interfaces.srv import Find, NameObject


class NamerLink:
    def __init__(self, node: Node) -> None:
        self._find: Client = node.create_client(Find, "find")
        self._name: Client = node.create_client(NameObject, "name_object")
        self._open: tuple[Client, Any, Future] | None = None

    def find(self, phrases: Sequence[str]) -> Mapping[str, Sequence[int]] | None:
        response = self._call(self._find, Find.Request(phrases=list(phrases)))
        return response and {match.phrase: tuple(match.object_ids) for match in response.matches}

    def remember(self, object_id: int, name: str) -> bool:
        return bool(self._call(self._name, NameObject.Request(object_id=object_id, name=name)))

    def forget(self) -> None:
        """Drops the call that is open, whose answer a later task must not be given."""
        if self._open:
            self._open[0].remove_pending_request(self._open[2])
        self._open = None

    def _call(self, client: Client, request: Any) -> Any:
        if not client.service_is_ready():
            self.forget()
            message = f"Nothing offers `{client.srv_name}`. Check the perception node."
            raise TaskError(ErrorCode.NO_RESPONSE, message)
        if not self._open or self._open[:2] != (client, request):
            self.forget()
            self._open = client, request, client.call_async(request)
        if not (response := self._open[2].result()):
            return None
        self._open = None
        if not response.success:
            raise TaskError(ErrorCode(response.error_code), response.message)
        return response
