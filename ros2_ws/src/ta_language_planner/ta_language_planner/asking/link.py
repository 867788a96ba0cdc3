"""The service `ask`. No model is loaded, and no topic subscribed to, until a question needs it."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from rclpy import task
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from ta_core.errors import ErrorCode, TaskError
from ta_core.scene import Scene
from ta_core.signals import Frame
from ta_interfaces.srv import Ask
from ta_ros.frames.subscription import CameraSubscription
from ta_ros.stack_node import StackNode

from ta_language_planner.asking.topics import Topic
from ta_language_planner.naming import has_everyday_things
from ta_language_planner.palme.answers import HELP, Answer, answer, objection
from ta_language_planner.palme.link import PalmeLink

if TYPE_CHECKING:
    from ta_language_planner.asking.picture import PictureModel
    from ta_language_planner.asking.router import Router

EMBODIED = "embodied language model"
_PERIOD = 0.05
_PATIENCE = 20.0
"""Wall seconds for which a question waits for a clear view, once its model is loaded."""
_Result = TypeVar("_Result")


class AskLink:
    def __init__(
        self, node: StackNode, palme: PalmeLink, scene: Callable[[], Scene | None]
    ) -> None:
        """`scene` gives the newest that the node has."""
        self._node, self._palme, self._scene = node, palme, scene
        self._worker = ThreadPoolExecutor(1)
        self._sleepers: list[task.Future] = []
        wall = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_PERIOD, self._wake, clock=wall)
        self._camera: CameraSubscription | None = None
        self._frame: Frame | None = None
        # In a group of its own, so that the node runs on while a question waits.
        node.create_service(Ask, "ask", self._on_ask, callback_group=ReentrantCallbackGroup())

    async def _on_ask(self, request: Ask.Request, response: Ask.Response) -> Ask.Response:
        try:
            told = objection(request.question) or await self._answer(request.question)
        except TaskError as error:
            told = Answer(error.code, error.message)
        response.success, response.error_code = told.success, int(told.code)
        response.message, response.confidence = told.message, told.confidence
        response.answered_by = told.answered_by
        return response

    async def _answer(self, question: str) -> Answer:
        route = await self._in_thread(lambda: _router().route(question))
        topic = route.topic
        if topic is not Topic.NEITHER:
            # The embodied model is blind to everyday things, even to one that lies on a cube.
            plain = not has_everyday_things(await self._clear_scene())
            if plain and topic is not Topic.PICTURE:
                return await self._from_tokens(question)
            if topic is not Topic.ABILITY:
                return await self._from_picture(question, route.premises)
        return Answer(ErrorCode.NOT_UNDERSTOOD, f"I cannot answer that. {HELP}")

    async def _from_tokens(self, question: str) -> Answer:
        palme = self._palme
        await self._until(palme.model().done)
        model, old = palme.model().result(), palme.newest

        def clear() -> bool:
            view = palme.newest
            return bool(view and view is not old and (palme.fault or view.scene.arm_clear))

        if not await self._until(clear, _PATIENCE) or not palme.newest:
            raise _blind(palme.newest.scene if palme.newest and palme.newest is not old else None)
        view, area = palme.look(palme.newest.scene), self._node.profile.workspace
        told = await self._in_thread(lambda: answer(model, question, view, area))
        return replace(told, answered_by=EMBODIED)

    async def _from_picture(self, question: str, premises: Sequence[str]) -> Answer:
        camera = self._node.profile.camera
        self._camera = self._camera or CameraSubscription(self._node, camera, self._on_frame)
        model = await self._in_thread(_picture_model)
        await self._clear_scene()
        old = self._frame
        if not await self._until(lambda: self._frame is not old, _PATIENCE) or not self._frame:
            cause = self._camera.silence(_PATIENCE)
            raise TaskError(ErrorCode.STALE_SENSOR, f"I get no picture: {cause}.")
        color = self._frame.color
        return await self._in_thread(lambda: model.answer(question, premises, color))

    def _on_frame(self, frame: Frame) -> None:
        self._frame = frame

    async def _clear_scene(self) -> Scene:
        """The next one with the arm out of the way."""
        old = self._scene()

        def fresh() -> Scene | None:
            return None if self._scene() is old else self._scene()

        await self._until(lambda: (scene := fresh()) is not None and scene.arm_clear, _PATIENCE)
        if (scene := fresh()) is None or not scene.arm_clear:
            raise _blind(scene)
        return scene

    async def _in_thread(self, job: Callable[[], _Result]) -> _Result:
        work = self._worker.submit(job)
        await self._until(work.done)
        return work.result()

    async def _until(self, condition: Callable[[], bool], patience: float = math.inf) -> bool:
        deadline = time.monotonic() + patience
        while not (met := condition()) and time.monotonic() < deadline:
            if not self._sleepers:
                self._timer.reset()
            sleeper: task.Future = task.Future()
            self._sleepers.append(sleeper)
            await sleeper
        return met

    def _wake(self) -> None:
        self._timer.cancel()
        sleepers, self._sleepers = self._sleepers, []
        for sleeper in sleepers:
            sleeper.set_result(None)


def _blind(scene: Scene | None) -> TaskError:
    if scene is None:
        return TaskError(ErrorCode.STALE_SENSOR, "I get no view. Check the camera and perception.")
    cause = scene.fault or "The arm is in my view. Ask again when it is clear."
    return TaskError(ErrorCode.STALE_SENSOR, cause)


@cache
def _router() -> "Router":
    from ta_language_planner.asking.router import Router

    return Router.load()


@cache
def _picture_model() -> "PictureModel":
    from ta_language_planner.asking.picture import PictureModel

    return PictureModel()
