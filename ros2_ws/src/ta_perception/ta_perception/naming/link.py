"""The services `find` and `name_object`. The model works in a thread, so that scenes flow on."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from rclpy import task
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from ta_core.errors import TaskError
from ta_interfaces.msg import Match
from ta_interfaces.srv import Find, NameObject

from ta_perception.naming.glimpse import Glimpse
from ta_perception.naming.namer import Namer

_Result = TypeVar("_Result")


class NamingLink:
    def __init__(self, node: Node, glimpses: Callable[[], Mapping[int, Glimpse]]) -> None:
        self._glimpses, self._namer, self._worker = glimpses, Namer(), ThreadPoolExecutor(1)
        self._waiting: list[tuple[Future, task.Future]] = []
        self._finished = node.create_guard_condition(self._wake)
        group = ReentrantCallbackGroup()
        node.create_service(Find, "find", self._on_find, callback_group=group)
        node.create_service(NameObject, "name_object", self._on_name, callback_group=group)

    async def _on_find(self, request: Find.Request, response: Find.Response) -> Find.Response:
        phrases, glimpses = list(request.phrases), dict(self._glimpses())
        try:
            found = await self._in_thread(lambda: self._namer.find(phrases, glimpses))
        except TaskError as error:
            return Find.Response(error_code=int(error.code), message=error.message)
        matches = [Match(phrase=phrase, object_ids=found[phrase]) for phrase in phrases]
        return Find.Response(success=True, matches=matches)

    async def _on_name(
        self, request: NameObject.Request, response: NameObject.Response
    ) -> NameObject.Response:
        glimpses = dict(self._glimpses())
        try:
            await self._in_thread(
                lambda: self._namer.remember(request.object_id, request.name, glimpses)
            )
        except TaskError as error:
            return NameObject.Response(error_code=int(error.code), message=error.message)
        return NameObject.Response(success=True)

    async def _in_thread(self, job: Callable[[], _Result]) -> _Result:
        done: task.Future = task.Future()
        work = self._worker.submit(job)
        self._waiting.append((work, done))
        work.add_done_callback(lambda _: self._finished.trigger())
        await done
        return work.result()

    def _wake(self) -> None:
        for work, done in list(self._waiting):
            if work.done():
                self._waiting.remove((work, done))
                done.set_result(None)
