"""The service `ask`. No model is loaded, and no topic subscribed to, until a question needs it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from rclpy.callback_groups import ReentrantCallbackGroup
from sensor_msgs.msg import CompressedImage
from ta_core.errors import ErrorCode, TaskError
from ta_core.loading import for_good
from ta_core.scene import Scene
from ta_interfaces.srv import Ask
from ta_ros.frames.pixels import read_color
from ta_ros.qos import NEWEST
from ta_ros.stack_node import StackNode
from ta_ros.waiting import Waiter

from ta_language_planner.asking.topics import Topic
from ta_language_planner.naming import has_everyday_things
from ta_language_planner.palme.answers import HELP, Answer, answer, objection
from ta_language_planner.palme.link import PalmeLink

if TYPE_CHECKING:
    from ta_language_planner.asking.picture import PictureModel
    from ta_language_planner.asking.router import Router

EMBODIED = "embodied language model"
_PATIENCE = 20.0
"""Wall seconds for which a question waits for a clear view, once its model is loaded."""


class AskLink:
    def __init__(
        self, node: StackNode, palme: PalmeLink, scene: Callable[[], Scene | None]
    ) -> None:
        """`scene` gives the newest that the node has."""
        self._node, self._palme, self._scene = node, palme, scene
        self._waiter = Waiter(node)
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
        route = await self._waiter.in_thread(lambda: _router().route(question))
        topic = route.topic
        if topic is not Topic.NEITHER:
            # The embodied model is blind to everyday things, even to one that lies on a cube.
            scene = await self._clear_scene()
            if not has_everyday_things(scene) and topic is not Topic.PICTURE:
                return await self._from_tokens(question, scene.stamp)
            if topic is not Topic.ABILITY:
                return await self._from_picture(question, route.premises)
        return Answer(ErrorCode.NOT_UNDERSTOOD, f"I cannot answer that. {HELP}")

    async def _from_tokens(self, question: str, since: float) -> Answer:
        """From a clear view that was taken at the time `since`, or later."""
        palme = self._palme
        await self._waiter.until(palme.model().done)
        model = palme.model().result()

        def fresh() -> Scene | None:
            view = palme.newest
            return view.scene if view and view.scene.stamp >= since else None

        await self._waiter.until(
            lambda: (s := fresh()) is not None and (palme.fault or s.arm_clear), _PATIENCE
        )
        if (scene := fresh()) is None or not (palme.fault or scene.arm_clear):
            raise _blind(scene)
        view, area = palme.look(scene), self._node.profile.workspace
        told = await self._waiter.in_thread(lambda: answer(model, question, view, area))
        return replace(told, answered_by=EMBODIED)

    async def _from_picture(self, question: str, premises: Sequence[str]) -> Answer:
        model = await self._waiter.in_thread(_picture_model)
        color = read_color(await self._clear_picture())
        return await self._waiter.in_thread(lambda: model.answer(question, premises, color))

    async def _clear_picture(self) -> CompressedImage:
        """The next one with the arm out of the way."""
        pictures: list[CompressedImage] = []
        listener = self._node.create_subscription(
            CompressedImage, "picture", pictures.append, NEWEST
        )
        try:
            await self._clear_scene()
            pictures.clear()
            if not await self._waiter.until(lambda: pictures, _PATIENCE):
                raise _blind(None)
            return pictures[0]
        finally:
            self._node.destroy_subscription(listener)

    async def _clear_scene(self) -> Scene:
        """The next one with the arm out of the way."""
        old = self._scene()

        def fresh() -> Scene | None:
            return None if self._scene() is old else self._scene()

        await self._waiter.until(
            lambda: (scene := fresh()) is not None and scene.arm_clear, _PATIENCE
        )
        if (scene := fresh()) is None or not scene.arm_clear:
            raise _blind(scene)
        return scene


def _blind(scene: Scene | None) -> TaskError:
    if scene is None:
        return TaskError(ErrorCode.STALE_SENSOR, "I get no view. Check the camera and perception.")
    cause = scene.fault or "The arm is in my view. Ask again when it is clear."
    return TaskError(ErrorCode.STALE_SENSOR, cause)


@cache
@for_good()
def _router() -> "Router":
    from ta_language_planner.asking.router import Router

    return Router.load()


@cache
@for_good()
def _picture_model() -> "PictureModel":
    from ta_language_planner.asking.picture import PictureModel

    return PictureModel()
