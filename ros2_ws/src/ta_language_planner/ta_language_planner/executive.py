"""The task executive: reads a sentence, plans, hands out instructions, and judges the outcome."""

from collections.abc import Callable
from dataclasses import dataclass

from ta_core.binding import ids
from ta_core.errors import ErrorCode, TaskError
from ta_core.foresight import Belief, Imagination
from ta_core.instruction import Instruction, Outcome, Progress, SubgoalState, TaskResult
from ta_core.mount import CameraMount
from ta_core.placement import Placer
from ta_core.profile import Profile
from ta_core.scene import Scene

from ta_language_planner.adviser import Adviser
from ta_language_planner.agenda import Agenda
from ta_language_planner.conversation import EXAMPLE, Request
from ta_language_planner.execution import Execution
from ta_language_planner.interpreter import Interpreter, doubt
from ta_language_planner.invocation import read_task
from ta_language_planner.naming import Namer, has_everyday_things
from ta_language_planner.reading import MAX_TASK_LENGTH, GoalReader, Reading

_AHEAD = 1.0
"""A view that is stamped this many seconds from now was taken before the clock jumped back."""
GET_CLEAR = Instruction("move the arm out of the camera's view", "")
Planner = Callable[[Agenda, Scene], Execution]


@dataclass
class _Task:
    text: str
    dry_run: bool
    since: float
    """Only views taken from this time on count: the task's arrival, or either end of a motion."""
    adviser: Adviser
    reading: Reading | None = None
    request: Request | None = None
    subjects: tuple[int, ...] = ()
    execution: Execution | None = None
    proposal: Instruction | None = None
    """What waits for the user's yes."""
    approved: bool = False
    moving: bool = False
    has_moved: bool = False
    cleared: bool = False
    """Whether the last motion was only to get out of the view."""
    cancelled: bool = False
    upset: bool = False
    outcomes: tuple[Outcome, ...] = ()
    news: tuple[Belief, ...] = ()
    """Boundaries and surprises that have yet to be considered."""


class Executive:
    def __init__(
        self,
        profile: Profile,
        reader: GoalReader,
        planner: Planner = Execution,
        imagination: Imagination | None = None,
        namer: Namer | None = None,
        confirm: bool = False,
        patience: float = 10.0,
    ) -> None:
        """`confirm` waits for a yes before each motion. `patience` is for a view, in seconds."""
        self.result: TaskResult | None = None
        self._reader, self._planner, self._imagination = reader, planner, imagination
        self._confirm, self._patience = confirm, patience
        x, y, z = CameraMount(profile).at_home[:3, 3].tolist()
        self._placer = Placer(profile.workspace, profile.hand, (x, y, z))
        self._interpreter = Interpreter(self._placer, namer)
        self._conversation, self._names = self._interpreter.conversation, self._interpreter.names
        self._task = _Task("", False, 0.0, Adviser(None, self._placer))
        self.busy = False

    @property
    def wants_cancel(self) -> bool:
        return self._task.moving and (self._task.cancelled or self._task.upset)

    @property
    def progress(self) -> Progress:
        task = self._task
        goal = str(task.request.goal) if task.request else task.reading.goal if task.reading else ""
        subgoals = task.execution.subgoals if task.execution else ()
        proposal = task.proposal.text if task.proposal and not task.approved else ""
        return Progress(task.text[:MAX_TASK_LENGTH], goal, subgoals, proposal)

    def submit(self, now: float, task: str, dry_run: bool = False) -> None:
        if self.busy:
            raise RuntimeError("a task is already running")
        adviser = Adviser(self._imagination, self._placer)
        self._task, self.result, self.busy = _Task(task, dry_run, now, adviser), None, True
        self._names.begin_task()
        if not task.strip():
            self._end(ErrorCode.BAD_INPUT, f"The task is empty. {EXAMPLE}")
        elif len(task) > MAX_TASK_LENGTH:
            message = f"The task has {len(task):,} characters. Shorten it to {MAX_TASK_LENGTH:,}."
            self._end(ErrorCode.BAD_INPUT, message)

    def cancel(self, now: float) -> None:
        self._task.cancelled = True
        if self.busy and not self._task.moving:
            self._end(ErrorCode.CANCELLED, "Cancelled. The arm holds where it is.")

    def approve(self) -> None:
        """The user's yes to the motion that `progress` proposes. A no is `cancel`."""
        self._task.approved = self._task.proposal is not None

    def notice(self, belief: Belief) -> None:
        """Takes in what the world model makes of a view. The next `step` acts on it."""
        task = self._task
        if task.moving and belief.stamp > task.since and (belief.boundaries or belief.surprising):
            task.news += (belief,)

    def step(self, now: float, scene: Scene | None) -> Instruction | None:
        task = self._task
        if not self.busy:
            return None
        task.since = min(task.since, now + _AHEAD / 2)
        if task.moving:
            news, task.news, execution = task.news, (), task.execution
            if scene and execution and not task.upset:
                task.upset = execution.upset_by(scene) or any(
                    execution.reconsider(belief, scene) for belief in news
                )
            return None
        try:
            if scene and not task.reading:
                task.reading = read_task(self._reader, task.text, has_everyday_things(scene))
            fresh = scene and task.since <= scene.stamp <= now + _AHEAD
            if (
                scene
                and fresh
                and task.reading
                and (instruction := self._next(task.reading, scene))
            ):
                task.moving = task.has_moved = True
                task.cleared = instruction == GET_CLEAR
                task.since, task.news = scene.stamp, ()
                return instruction
            if self.busy and now - task.since > self._patience:
                cause = (scene and scene.fault) or "Check the camera and the perception node."
                raise TaskError(ErrorCode.STALE_SENSOR, f"I get no clear camera view. {cause}")
        except TaskError as error:
            self._end(error.code, error.message)
        return None

    def finish_instruction(self, now: float, outcome: Outcome) -> None:
        task = self._task
        if not task.moving:
            return
        meant, task.moving, task.upset, task.since = task.upset, False, False, now
        task.outcomes += (outcome,)
        try:
            if task.execution:
                task.execution.finish_instruction(outcome)
            unasked = outcome.code == ErrorCode.CANCELLED and not meant
            if not outcome.success and (task.cleared or unasked) and not task.cancelled:
                raise TaskError(outcome.code, outcome.message)
        except TaskError as error:
            self._end(error.code, error.message)
        if self.busy and task.cancelled:
            self.cancel(now)

    def _next(self, reading: Reading, scene: Scene) -> Instruction | None:
        task = self._task
        if not self._confirm:
            return self._decide(reading, scene)
        if task.proposal and task.execution and task.execution.upset_by(scene):
            self._withdraw()
        if task.approved:
            instruction, task.proposal, task.approved = task.proposal, None, False
            return instruction
        task.proposal = task.proposal or self._decide(reading, scene)
        if task.proposal:
            self._wait(scene)
        return None

    def _withdraw(self) -> None:
        task = self._task
        if task.proposal and task.execution:
            task.execution.finish_instruction(Outcome(ErrorCode.CANCELLED))
        task.proposal, task.approved = None, False

    def _decide(self, reading: Reading, scene: Scene) -> Instruction | None:
        task, interpreter = self._task, self._interpreter
        task.request = task.request or interpreter.request(reading, scene)
        if not task.request or not (
            task.execution or self._names.look_up(task.request.goal, scene)
        ):
            self._wait(scene)
            return None
        scene = self._names.attached_to(scene)
        if task.request.goal.first.name == "call":
            self._wait(scene)
            if done := interpreter.christen(task.request, scene, reading.sure, task.dry_run):
                self._end(ErrorCode.NONE, done)
            return None
        if task.execution is None:
            if scene.arm_clear or task.dry_run or not reading.sure:
                task.execution = self._accept(task.request, reading, scene)
            elif not task.cleared:
                interpreter.refuse_unseen(task.request, scene)
        if task.execution and task.dry_run:
            self._end(
                ErrorCode.NONE, f"Dry run, nothing moved. The plan gets {task.execution.summary}."
            )
        elif not scene.arm_clear or task.execution is None:
            return None if task.cleared else GET_CLEAR
        elif instruction := task.execution.next_instruction(scene):
            return instruction
        else:
            verdict = "Done" if task.has_moved else "Already so"
            self._end(ErrorCode.NONE, f"{verdict}: {task.execution.summary}.")
        return None

    def _wait(self, scene: Scene) -> None:
        """For the namer or the user, who may take long. Views must go on coming meanwhile."""
        self._task.since = scene.stamp

    def _accept(self, request: Request, reading: Reading, scene: Scene) -> Execution:
        before, adviser = self._conversation.before, self._task.adviser
        try:
            bound = self._interpreter.bound(request, scene, reading.sure, adviser.risk)
            execution = self._planner(Agenda(self._placer, bound.stages, before), scene)
            execution.adviser = adviser
        except TaskError as error:
            if reading.sure:
                raise
            raise doubt(error) from error
        if not reading.sure:
            self._conversation.ask(request)
            message = f'Do you want {execution.summary}? Say "yes", or put it another way.'
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, message)
        placed = [s for s in bound.stages[-1] if s.name != "keep"]
        self._task.subjects = tuple(dict.fromkeys(i for s in placed for i in ids(s.args[0])))
        return execution

    def _end(self, code: ErrorCode, message: str) -> None:
        task, execution = self._task, self._task.execution
        self._withdraw()
        if task.has_moved and ErrorCode.NONE < code < ErrorCode.CANCELLED:
            code = ErrorCode.GOAL_NOT_REACHED  # A refusal would promise that nothing moved.
        if execution and task.request and not task.dry_run:
            self._conversation.remember(
                task.request,
                task.subjects,
                execution.start,
                execution.moved,
                code == ErrorCode.NONE,
            )
        subgoals = execution.subgoals if execution else ()
        texts = tuple(
            s.instruction.text for s in subgoals if task.dry_run or s.state == SubgoalState.DONE
        )
        parts = (
            *([task.reading.reader] if task.reading else []),
            *(["image-text model"] if self._names.asked else []),
            *(execution.planners if execution else []),
            *(["world model"] if task.adviser.heeded else []),
            *dict.fromkeys(part for outcome in task.outcomes for part in outcome.decided_by),
        )
        vetoes = sum(o.vetoes for o in task.outcomes) + (execution.vetoes if execution else 0)
        self.result, self.busy = TaskResult(code, message, parts, vetoes, texts), False
