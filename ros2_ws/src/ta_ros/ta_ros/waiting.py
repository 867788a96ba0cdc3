"""What a slow service awaits, while the rest of its node runs on."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rclpy.node import Node
from rclpy.task import Future

from ta_ros.timers import every

_POLL = 0.02
_Result = TypeVar("_Result")


class Waiter:
    """For the `async` callbacks of a ReentrantCallbackGroup. It costs nothing while none waits."""

    def __init__(self, node: Node) -> None:
        self._worker = ThreadPoolExecutor(1)
        self._sleepers: list[Future] = []
        self._finished = node.create_guard_condition(self._wake)
        self._timer = every(node, _POLL, self._wake)

    async def in_thread(self, job: Callable[[], _Result]) -> _Result:
        """Jobs run one at a time, in the order in which they came."""
        work = self._worker.submit(job)
        work.add_done_callback(lambda _: self._finished.trigger())
        while not work.done():
            await self._sleep()
        return work.result()

    async def until(self, condition: Callable[[], object], patience: float = math.inf) -> bool:
        """Whether `condition` came true within `patience` seconds of wall time."""
        deadline = time.monotonic() + patience
        while not (met := bool(condition())) and time.monotonic() < deadline:
            if self._timer.is_canceled():
                self._timer.reset()
            await self._sleep()
        return met

    async def _sleep(self) -> None:
        self._sleepers.append(Future())
        await self._sleepers[-1]

    def _wake(self) -> None:
        self._timer.cancel()
        sleepers, self._sleepers = self._sleepers, []
        for sleeper in sleepers:
            sleeper.set_result(None)
