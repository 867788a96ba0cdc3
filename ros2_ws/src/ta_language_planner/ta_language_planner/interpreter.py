"""From a goal as it was read to one about tracked objects, or to a question for the user."""

from collections.abc import Callable

from ta_core import captioner
from ta_core.binding import bind
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import parse
from ta_core.placement import Placer
from ta_core.scene import Scene
from ta_core.selection import AmbiguousError, Resolver
from ta_core.statements import Goal

from ta_language_planner.agenda import cheapest_binding
from ta_language_planner.conversation import Conversation, Request
from ta_language_planner.naming import Namer, Names
from ta_language_planner.reading import Reading
from ta_language_planner.search import Move


class Interpreter:
    """Its methods raise TaskError to refuse, and return None while the namer is still at work."""

    def __init__(self, placer: Placer, namer: Namer | None) -> None:
        self.conversation, self.names = Conversation(placer.area), Names(namer)
        self._placer, self._namer = placer, namer
        self._unseen: Goal | None = None

    def request(self, reading: Reading, scene: Scene) -> Request | None:
        if not self.names.look_up(said := parse(reading.goal), scene):
            return None
        return self.conversation.understand(said, self.names.attached_to(scene))

    def bound(
        self, request: Request, scene: Scene, sure: bool, risk: Callable[[list[Move]], float]
    ) -> Goal:
        if sure:
            self._refuse_if_unbound(request, scene)
        resolver, before = self._resolver(request, scene), self.conversation.before
        return cheapest_binding(request.goal, resolver, self._placer, before, risk)

    def refuse_unseen(self, request: Request, scene: Scene) -> None:
        """Spares the motion of getting clear when the remembered scene already says no.

        The arm may be hiding what is asked for, so asking again does move it.
        """
        try:
            self._refuse_if_unbound(request, scene)
        except TaskError as error:
            if error.code != ErrorCode.NO_SUCH_OBJECT:
                raise
            insists, self._unseen = self._unseen == request.goal, request.goal
            if scene.objects and not insists:
                message = f"{error.message} If my arm hides it, ask again and I will look."
                raise TaskError(error.code, message) from None

    def christen(self, request: Request, scene: Scene, sure: bool, dry_run: bool) -> str | None:
        """Carries out `call(...)`, and says what it did."""
        call = request.goal.first
        try:
            item, *others = self._resolver(request, scene).select(call.args[0], "anchor")
        except AmbiguousError as ambiguity:
            self.conversation.ask(request, ambiguity)
            raise
        if others or self._namer is None:
            raise TaskError(ErrorCode.AMBIGUOUS, "A name is for one object. Say which.")
        naming = f'{captioner.name(item, scene, self._placer.area)} "{call.name_given}"'
        if not sure:
            self.conversation.ask(request)
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, f'Shall I call {naming}? Say "yes" if so.')
        if dry_run:
            return f"Dry run, nothing saved. I would call {naming}."
        if not self._namer.remember(item.id, call.name_given):
            return None
        self.conversation.recent = (item.id,)
        return f"From now on I call {naming}."

    def _resolver(self, request: Request, scene: Scene) -> Resolver:
        return Resolver(scene, self._placer.area, self.conversation.recent, request.answers)

    def _refuse_if_unbound(self, request: Request, scene: Scene) -> None:
        try:
            bind(request.goal, self._resolver(request, scene))
        except AmbiguousError as ambiguity:
            self.conversation.ask(request, ambiguity)
            raise


def doubt(error: TaskError) -> TaskError:
    """The refusal to give when it is an unsure reading that has failed."""
    message = f"I am not sure what you mean, and my best guess fails: {error.message}"
    if isinstance(error, AmbiguousError):  # No question is open, so none may be asked.
        message = f"I am not sure what you mean. Put it another way, naming {error.options}."
    # Strange names lower the confidence, and their being absent is the more useful news.
    absent = error.code == ErrorCode.NO_SUCH_OBJECT
    return TaskError(error.code if absent else ErrorCode.NOT_UNDERSTOOD, message)
