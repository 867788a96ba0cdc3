"""What one task leaves for the next: a question, the last goal, and where things were."""

from dataclasses import dataclass, field, replace

from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import REPLIES
from ta_core.routines import find_routine, list_routines
from ta_core.scene import COLORS, SHAPES, Scene
from ta_core.selection import AmbiguousError, Resolver
from ta_core.statements import Argument, Call, Goal, Selector, Term, referral
from ta_core.workspace import Workspace

EXAMPLE = 'Try "put the red cube on the blue cube" or "sort the cubes by colour".'
REFUSALS = {
    "unrelated": f"I only arrange the objects on the table. {EXAMPLE}",
    "unsupported": (
        "Part of that is beyond me, so I did none of it. I can place, shift, swap, stack, line up, "
        "group and sort objects. Ask for those alone."
    ),
    "incomplete": f"Say both which object and where it should end up. {EXAMPLE}",
    "question": f"I carry out tasks. Put questions to `ask`. {EXAMPLE}",
    "negated": f"That says only what not to do. Say where something should go. {EXAMPLE}",
}


@dataclass(frozen=True)
class Request:
    """A goal that stands alone, with the user's choices for its ambiguous terms."""

    goal: Goal
    answers: dict[Term, tuple[int, ...]] = field(default_factory=dict)


@dataclass
class Conversation:
    area: Workspace
    recent: tuple[int, ...] = ()
    """The objects that the last task was about."""
    before: dict[int, Scene] = field(default_factory=dict)
    """For each object, the scene before the last task that moved it."""
    _moved: tuple[int, ...] = ()
    _last: Request | None = None
    _question: tuple[Request, AmbiguousError | None] | None = None
    """The request that is waiting for a choice of object, or else for a yes."""

    def understand(self, said: Goal, scene: Scene) -> Request:
        """Fills in what a reply leaves out. Any new task drops an open question."""
        asked, ambiguity = self._question or (None, None)
        self._question = None
        reply = said.first
        if reply.name not in REPLIES or reply.name == "call":
            return Request(said)
        match reply.name:
            case "refuse":
                raise TaskError(ErrorCode.NOT_UNDERSTOOD, REFUSALS[str(reply.args[0])])
            case "routine":
                return Request(_routine(reply.name_given))
            case "no":
                raise TaskError(
                    ErrorCode.NOT_UNDERSTOOD, "Nothing done. Say what you want instead."
                )
            case "yes" if asked and not ambiguity:
                return asked
            case "answer" if asked and ambiguity:
                return self._answered(asked, ambiguity.term, ambiguity.candidates, reply, scene)
            case "undo" if self._moved:
                return Request(Goal(((Call("return", (referral(*self._moved),)),),)))
            case "again" if self._last:
                return self._last
            case "same" if self._last:
                return Request(_with_subject(self._last.goal, reply.args[0]), self._last.answers)
            case "answer" if self._last and Call("other") in _filters(reply.args[0]):
                return self._the_other(self._last, reply, scene)
            case "answer":
                raise TaskError(ErrorCode.NOT_UNDERSTOOD, REFUSALS["incomplete"])
        raise TaskError(
            ErrorCode.NOT_UNDERSTOOD, f"There is nothing for that to refer to. {EXAMPLE}"
        )

    def ask(self, request: Request, ambiguity: AmbiguousError | None = None) -> None:
        self._question = request, ambiguity

    def remember(
        self, request: Request, subjects: tuple[int, ...], start: Scene, moved: set[int], done: bool
    ) -> None:
        self._last, self.recent = request, subjects
        if not done and all(s.name == "return" for stage in request.goal.stages for s in stage):
            return  # An undo that broke off must still lead to the same places when asked again.
        self._moved = tuple(sorted(moved))
        self.before.update(dict.fromkeys(moved, start))
        self.before = {i: scene for i, scene in self.before.items() if i in start}

    def _answered(
        self, request: Request, term: Term, candidates: tuple[int, ...], reply: Call, scene: Scene
    ) -> Request:
        answer = reply.args[0]
        assert isinstance(answer, Selector)
        resolver = Resolver(scene, self.area, self.recent, pool=candidates)
        try:
            chosen = resolver.select(answer, "anchor")
        except AmbiguousError as still:
            self.ask(
                request,
                AmbiguousError(term, [scene[i] for i in still.candidates], scene, self.area),
            )
            raise
        except TaskError:
            self.ask(
                request,
                AmbiguousError(term, [o for o in scene if o.id in candidates], scene, self.area),
            )
            raise
        return Request(request.goal, request.answers | {term: tuple(o.id for o in chosen)})

    def _the_other(self, last: Request, reply: Call, scene: Scene) -> Request:
        """The last goal again, with the twin of the object that the user or the goal picked."""
        subject = last.goal.first.args[0]
        assert isinstance(subject, Selector)
        term, used = next(reversed(last.answers.items()), (subject.terms[0], self.recent))
        looks = {(o.color, o.label) for o in scene if o.id in used}
        twins = tuple(o.id for o in scene if (o.color, o.label) in looks and o.id not in used)
        if not twins:
            raise TaskError(ErrorCode.NO_SUCH_OBJECT, "I see no other like it. Name the object.")
        return self._answered(last, term, twins, reply, scene)


def _routine(name: str) -> Goal:
    if routine := find_routine(name):
        return routine.goal
    known = ", ".join(f'"{r.name}"' for r in list_routines()[0]) or "none yet"
    message = f'There is no routine "{name}". I know {known}; `./ta teach` adds one.'
    raise TaskError(ErrorCode.NOT_UNDERSTOOD, message)


def _filters(selector: Argument) -> list[Call]:
    assert isinstance(selector, Selector)
    return [call for term in selector.terms for call in term.filters]


def _with_subject(goal: Goal, new: Argument) -> Goal:
    """The goal with another first subject, which keeps the old one's shape if it names none."""
    old = goal.first.args[0]
    assert isinstance(old, Selector) and isinstance(new, Selector)
    shapes = {call for call in _filters(old) if call.name in SHAPES}

    def completed(term: Term) -> Term:
        bare_color = all(call.name in COLORS for call in term.filters)
        if not bare_color or len(old.terms) > 1:
            return term
        return Term((*term.filters, *shapes), term.quantity or old.terms[0].quantity)

    new = Selector(tuple(map(completed, new.terms)))
    return Goal(
        tuple(
            tuple(replace(s, args=tuple(new if a == old else a for a in s.args)) for s in stage)
            for stage in goal.stages
        )
    )
