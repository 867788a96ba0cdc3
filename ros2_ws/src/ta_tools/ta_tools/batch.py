"""Drives the nodes' own components at the nodes' own rates, without ROS and without waiting."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ta_core.errors import ErrorCode
from ta_core.foresight import Belief
from ta_core.instruction import Progress, TaskResult
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.signals import JointState
from ta_language_planner.executive import Executive
from ta_language_planner.reading import GoalReader
from ta_low_level.controller import Controller
from ta_perception.naming.namer import Namer
from ta_perception.perception import Perception
from ta_sim.scenes import SceneSpec
from ta_sim.simulator import Simulator

from ta_tools.parts import Parts

Hook = Callable[[Simulator, Progress], None]
"""Called on every tick of a task, to watch the world or to disturb it."""

TIME_LIMIT = 600.0
"""Simulated seconds after which a task is given up."""

_EXECUTIVE_PERIOD = 0.1
_WARM_UP = 0.6
"""The nodes have been watching the table for a while by the time that a user speaks."""
_SETTLING = 1.0


@dataclass(frozen=True)
class Episode:
    result: TaskResult
    goal: str
    """The goal as understood."""
    seconds: float
    """Simulated, from the sentence to the result."""
    final: Scene
    """The simulator's truth, once everything has settled."""
    views: tuple[tuple[Scene, JointState], ...] = ()
    """What perception made of each camera frame, and the joint state of that moment."""
    beliefs: tuple[Belief, ...] = ()
    """What the world model made of those."""


def run_task(
    profile: Profile,
    reader: GoalReader,
    task: str,
    scene_spec: SceneSpec,
    seed: int = 0,
    hook: Hook | None = None,
    parts: Parts | None = None,
) -> Episode:
    """Carry out one task in a new world, with a new tracker and a new conversation."""
    simulator = Simulator(profile, scene_spec, seed)
    try:
        stack = _Stack(simulator, reader, parts or Parts())
        while simulator.time < _WARM_UP:
            stack.tick()
        began, executive = simulator.time, stack.executive
        executive.submit(began, task)
        while executive.busy and simulator.time - began < TIME_LIMIT:
            stack.tick()
            if hook:
                hook(simulator, executive.progress)
        seconds = simulator.time - began
        late = TaskResult(ErrorCode.NO_RESPONSE, f"The task still ran after {TIME_LIMIT:g} s.")
        simulator.advance(_SETTLING)
        result, goal = executive.result or late, executive.progress.goal
        seen = tuple(stack.views), tuple(stack.beliefs)
        return Episode(result, goal, seconds, simulator.truth(), *seen)
    finally:
        simulator.close()


class _Timer:
    def __init__(self, period: float) -> None:
        self._period, self._due = period, 0.0

    def fires(self, now: float) -> bool:
        if now < self._due - 1e-9:
            return False
        self._due += self._period
        return True


@dataclass(frozen=True)
class _Naming:
    """What the services `find` and `name_object` do."""

    namer: Namer
    perception: Perception

    def find(self, phrases: Sequence[str]) -> Mapping[str, Sequence[int]]:
        return self.namer.find(phrases, self.perception.glimpses())

    def remember(self, object_id: int, name: str) -> bool:
        self.namer.remember(object_id, name, self.perception.glimpses())
        return True


class _Stack:
    """What the topics and actions between the nodes do."""

    def __init__(self, simulator: Simulator, reader: GoalReader, parts: Parts) -> None:
        profile = simulator.profile
        self._monitor, imagination = None, None
        if parts.world_model:
            # Imported only when chosen, since they need torch.
            from ta_world_model.imagination import Imaginer
            from ta_world_model.monitor import Monitor

            self._monitor = Monitor(profile, parts.world_model)
            imagination = Imaginer(profile, parts.world_model)
        self._perception, self._controller = (
            Perception(profile, parts.detector),
            Controller(profile, parts.policy),
        )
        namer = _Naming(parts.namer, self._perception)
        self.executive = Executive(profile, reader, parts.planner, imagination, namer)
        self.beliefs: list[Belief] = []
        self.views: list[tuple[Scene, JointState]] = []
        self._simulator, self._parts = simulator, parts
        periods = (1 / profile.arm.joint_state_rate, 1 / profile.camera.rate, Controller.PERIOD)
        self._encoders, self._camera, self._control = map(_Timer, periods)
        self._planning, self._tick = _Timer(_EXECUTIVE_PERIOD), min(periods)
        self._joints: JointState = simulator.joint_state()
        self._scene: Scene | None = None
        self._following = self._cancelled = False

    def tick(self) -> None:
        simulator, now = self._simulator, self._simulator.time
        if self._encoders.fires(now):
            self._joints = simulator.joint_state()
        if seen := self._camera.fires(now):
            self._scene = self._perception.update(frame := simulator.frame(), self._joints)
            self._parts.on_frame(frame)
            self._controller.show(frame)
            self.views.append((self._scene, self._joints))
            if self._monitor and (belief := self._monitor.observe(self._scene, self._joints)):
                self.beliefs.append(belief)
                self.executive.notice(belief)
        if self._control.fires(now):
            for trajectory in self._controller.step(now, self._joints, self._scene):
                simulator.command(trajectory)
        ended = self._relay_outcome(now)
        if self._planning.fires(now) or seen or ended:
            self._plan(now)
        simulator.advance(self._tick)

    def _relay_outcome(self, now: float) -> bool:
        outcome = self._controller.outcome
        if not self._following or outcome is None:
            return False
        self._following = False
        self.executive.finish_instruction(now, outcome)
        return True

    def _plan(self, now: float) -> None:
        if instruction := self.executive.step(now, self._scene):
            self._controller.start(now, instruction, self._scene)
            self._following, self._cancelled = True, False
        elif self._following and self.executive.wants_cancel and not self._cancelled:
            self._controller.cancel(now)
            self._cancelled = True
