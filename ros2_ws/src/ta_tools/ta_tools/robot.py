"""The Python client, for scripts and notebooks.

with Robot() as robot:
    print(robot.do("stack the red cube on the blue cube").message)
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self

from std_srvs.srv import SetBool, Trigger
from ta_bringup.arguments import absolute_namespace
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Outcome, TaskResult
from ta_interfaces.srv import Ask
from ta_ros.action_client import SentGoal, sendable

from ta_tools.client import Client


@dataclass(frozen=True)
class Feedback:
    goal: str
    """As understood, in the statement language."""
    subgoal: str
    progress: float
    """From 0 to 1."""
    waiting: bool
    """Whether `subgoal` waits for `Robot.confirm`."""


class Task:
    """A running task. Iterating over it gives each change of its feedback, until it ends."""

    def __init__(self, client: Client, goal: SentGoal) -> None:
        self._client, self._goal = client, goal

    def __iter__(self) -> Iterator[Feedback]:
        goal, last = self._goal, None
        try:
            while goal.poll() is None:
                if new := goal.feedback:
                    feedback = Feedback(new.goal, new.subgoal, new.progress, new.waiting)
                    if feedback != last:
                        yield (last := feedback)
                self._client.spin_once()
        except KeyboardInterrupt:
            self.cancel()
            raise

    def result(self) -> TaskResult:
        """Waits for the end. Ctrl-C cancels the task."""
        for _ in self:
            pass
        outcome, result = self._goal.poll(), self._goal.result
        assert outcome
        return TaskResult(**asdict(outcome), subgoals=tuple(result.subgoals) if result else ())

    def cancel(self) -> TaskResult:
        """Brakes the arm, and returns once it is at rest. An ended task is left as it is."""
        if not self._goal.ended:
            self._goal.cancel()
        return self.result()


class Robot:
    """Talks to running nodes. A refusal is a result; TaskError means that a node is not there."""

    def __init__(
        self,
        namespace: str = "",
        wait: float = 60.0,
        discovery: str = "localhost",
        peers: str = "",
        domain: int | None = None,
    ) -> None:
        """Each call waits up to `wait` seconds for its node. The rest are launch arguments."""
        self._client = Client(absolute_namespace(namespace), domain, discovery, peers)
        self._wait, self._tasks = wait, list[Task]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels this client's task, if it still runs."""
        with self._client:
            for task in self._tasks:
                task.cancel()

    def do(self, task: str, dry_run: bool = False) -> TaskResult:
        return self.start(task, dry_run).result()

    def start(self, task: str, dry_run: bool = False) -> Task:
        """Returns as soon as the task is accepted, or rejected because another runs."""
        client = self._client
        if not client.spin_until(client.ready, self._wait):
            raise TaskError(ErrorCode.NO_RESPONSE, client.absent("execute_task"))
        goal = client.send(task, dry_run)
        started = Task(client, goal)
        self._tasks = [*self._tasks[-1:], started]
        while not (goal.accepted or goal.poll()):
            client.spin_once()
        if not goal.accepted:
            self._tasks.pop()
        return started

    def ask(self, question: str) -> Outcome:
        """The answer is its `message`."""
        reply = self._client.call(Ask, "ask", self._wait, question=sendable(question))
        return Outcome(ErrorCode(reply.error_code), reply.message, (reply.answered_by,))

    def confirm(self, yes: bool = True) -> Outcome:
        """Answers a subgoal that waits, under `confirm:=true`. A no cancels the task."""
        return self._trigger(SetBool, "confirm", data=yes)

    def stop(self) -> Outcome:
        return self._trigger(Trigger, "stop")

    def resume(self) -> Outcome:
        return self._trigger(Trigger, "resume")

    def home(self) -> Outcome:
        return self._trigger(Trigger, "home")

    def open_gripper(self) -> Outcome:
        return self._trigger(Trigger, "open_gripper")

    def _trigger(self, kind: type, name: str, **fields: bool) -> Outcome:
        reply = self._client.call(kind, name, self._wait, **fields)
        return Outcome(ErrorCode.NONE if reply.success else ErrorCode.IMPOSSIBLE, reply.message)
