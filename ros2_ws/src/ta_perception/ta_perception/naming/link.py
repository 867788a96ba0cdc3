"""The services `find` and `name_object`. The model works in a thread, so that scenes flow on."""

from collections.abc import Callable, Mapping

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from ta_core.errors import TaskError
from ta_interfaces.msg import Match
from ta_interfaces.srv import Find, NameObject
from ta_ros.waiting import Waiter

from ta_perception.naming.glimpse import Glimpse
from ta_perception.naming.namer import Namer


class NamingLink:
    def __init__(self, node: Node, glimpses: Callable[[], Mapping[int, Glimpse]]) -> None:
        self._glimpses, self._namer, self._waiter = glimpses, Namer(), Waiter(node)
        group = ReentrantCallbackGroup()
        node.create_service(Find, "find", self._on_find, callback_group=group)
        node.create_service(NameObject, "name_object", self._on_name, callback_group=group)

    async def _on_find(self, request: Find.Request, response: Find.Response) -> Find.Response:
        phrases, glimpses = list(request.phrases), dict(self._glimpses())
        try:
            found = await self._waiter.in_thread(lambda: self._namer.find(phrases, glimpses))
        except TaskError as error:
            return Find.Response(error_code=int(error.code), message=error.message)
        matches = [Match(phrase=phrase, object_ids=found[phrase]) for phrase in phrases]
        return Find.Response(success=True, matches=matches)

    async def _on_name(
        self, request: NameObject.Request, response: NameObject.Response
    ) -> NameObject.Response:
        glimpses = dict(self._glimpses())
        try:
            await self._waiter.in_thread(
                lambda: self._namer.remember(request.object_id, request.name, glimpses)
            )
        except TaskError as error:
            return NameObject.Response(error_code=int(error.code), message=error.message)
        return NameObject.Response(success=True)
