"""Carries out one instruction at a time, and sees to it that each ends in a safe state."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction, Outcome
from ta_core.profile import Profile
from ta_core.profile.driver import driver_of
from ta_core.scene import Scene
from ta_core.signals import Frame, JointState, Trajectory

from ta_low_level.control.robot import Action, Robot
from ta_low_level.driver.status import ALL_WELL, DriverStatus
from ta_low_level.errand import Errand
from ta_low_level.policies import GEOMETRIC, Policy

_FAULTS = (
    ErrorCode.STALE_SENSOR,
    ErrorCode.NO_RESPONSE,
    ErrorCode.UNSAFE_COMMAND,
    ErrorCode.STOPPED,
)
"""After these the robot cannot be trusted to move, so it holds instead of getting clear."""
_RESUME = "Call `resume` to let it move again."
_STOPPED = Outcome(ErrorCode.STOPPED, f"The arm is stopped. {_RESUME}")
_FROZEN, _FROZEN_AT_REST = 0.5, 2.0
"""Seconds between two steps that end a move on hardware, with the arm under way and at rest."""
_CATCHING_UP = 0.3
"""Seconds to wait after a long gap, for a stop or a cancel that was sent in it."""


class Controller:
    """Call `step` every `PERIOD` seconds, busy or not, and send on the commands that it returns.

    On hardware it begins stopped, and a fault that breaks off a move stops it again.
    """

    PERIOD = 0.02

    def __init__(
        self,
        profile: Profile,
        policy: Policy = GEOMETRIC,
        hardware: bool = False,
        worker: Executor | None = None,
    ) -> None:
        """A `worker` of one thread does the planning. Without one, time must stand still for it."""
        self.outcome: Outcome | None = None
        """How the last instruction ended; None while one runs."""
        self.policy = policy
        self.stopped = hardware
        self._robot = Robot(profile, hardware, worker)
        self._latency = driver_of(profile, hardware).latency
        self._action: Action[Outcome] | None = None
        self._halting = self._faulted = False
        self._motions = 0
        """How many the arm had made when this instruction began."""
        self._stepped: float | None = None
        self._wait_until = self._thawing_until = -math.inf
        self._errand = Errand(self._robot, policy)

    @property
    def busy(self) -> bool:
        return self._action is not None

    @property
    def acting(self) -> bool:
        """Whether it is busy with more than coming to a halt."""
        return self.busy and not self._halting

    @property
    def phase(self) -> str:
        return self._robot.phase if self.busy else "stopped" if self.stopped else "idle"

    def start(self, now: float, instruction: Instruction, scene: Scene | None) -> None:
        """An empty statement means only: put down whatever is held, and get clear of the view."""
        done = f"Done: {instruction.text}." if instruction.text else "Done."
        self._begin(now, scene, partial(Errand.carry_out, instruction=instruction), done)

    def open_gripper(self, now: float) -> None:
        """Let go of whatever is held, where the arm stands."""
        self._begin(now, None, Errand.let_go, "The gripper is open.")

    def show(self, frame: Frame) -> None:
        """Hand the camera's newest frame to a policy that needs images."""
        self._robot.frame = frame

    def cancel(self, now: float) -> None:
        """Brake and hold, keeping the grip. The outcome follows once the arm is at rest."""
        if not self.stopped:
            self._interrupt(now, Outcome(ErrorCode.CANCELLED, "Cancelled. The arm holds still."))

    def stop(self, now: float) -> None:
        """Like `cancel`, but every instruction is turned down until `resume`."""
        self.stopped = True
        self._interrupt(now, _STOPPED)

    def resume(self) -> None:
        self.stopped = False
        if not self.busy:
            self._robot.accept_the_table()

    def step(
        self,
        now: float,
        joints: JointState | None,
        scene: Scene | None,
        status: DriverStatus = ALL_WELL,
    ) -> list[Trajectory]:
        robot, was_moving = self._robot, not self._robot.arm.finished()
        gap, self._stepped = 0.0 if self._stepped is None else now - self._stepped, now
        robot.observe(now, joints, scene, status.speed)
        robot.may_move = status.may_move
        if robot.hardware and gap > _FROZEN:
            self._thaw(now, gap, was_moving)
        elif jump := min(gap, 0) or status.clock_jump:
            self._clock_jumped(jump)
        if status.fault and now >= self._wait_until:
            self._fail(status.fault, status.following)
        if self._action is not None and (self._halting or now >= self._wait_until):
            try:
                next(self._action)
            except StopIteration as end:
                self._action = None
                self.outcome = replace(
                    end.value, decided_by=self._errand.decided_by, vetoes=self._errand.vetoes
                )
        return self._take_commands()

    def still_valid(self, commands: list[Trajectory], delay: float) -> list[Trajectory]:
        """Those commands of the last step that may be sent, `delay` seconds after its time."""
        arm = self._robot.arm
        if not commands or delay <= self._latency:
            return commands
        if not arm.finished():
            arm.retract()
            return []
        if delay <= _FROZEN:
            return commands
        self._fail(_frozen(delay))
        return []

    def hold(self, now: float, joints: JointState | None) -> list[Trajectory]:
        """The last command before shutting down. Without one, the arm stops a little later."""
        robot = self._robot
        # A real arm that is not ours to move at present may be another program's.
        if self.busy or not robot.hardware:
            robot.observe(now, joints, None)
            self._interrupt(now, Outcome(ErrorCode.STOPPED, "The low level is shutting down."))
            robot.arm.brake()
            if robot.feedback.arm_is_still(now):
                with suppress(TaskError):
                    robot.arm.hold()
        return self._take_commands()

    def _take_commands(self) -> list[Trajectory]:
        commands, self._robot.arm.outbox = self._robot.arm.outbox, []
        return commands

    def _begin(
        self, now: float, scene: Scene | None, work: Callable[[Errand], Action[None]], done: str
    ) -> None:
        if self.busy:
            raise RuntimeError("An instruction is running. Cancel it and wait for its outcome.")
        self._robot.views.update(now, scene)
        self._robot.phase, self.outcome = "plan", None
        self._halting = self._faulted = False
        self._motions = self._robot.arm.motions
        self._errand = Errand(self._robot, self.policy)
        self._action = self._halt(_STOPPED) if self.stopped else self._run(work(self._errand), done)
        if now < self._thawing_until:
            message = "The low level has just been frozen, so this goal may be old. Send it again."
            self._fail(TaskError(ErrorCode.NO_RESPONSE, message))

    def _fail(self, error: TaskError, following: bool = True) -> None:
        if not following:
            self._robot.arm.abandon()
        if self.acting:
            self._action = self._fault(Outcome(error.code, error.message))

    def _clock_jumped(self, seconds: float) -> None:
        self._wait_until = self._thawing_until = -math.inf
        direction = "back" if seconds < 0 else "forward"
        message = (
            f"A clock jumped {direction} by {abs(seconds):.2f} s. Check the clocks and the load."
        )
        self._fail(TaskError(ErrorCode.STALE_SENSOR, message))
        self._robot.arm.doubt_the_clock()

    def _thaw(self, now: float, gap: float, was_moving: bool) -> None:
        self._wait_until = now + _CATCHING_UP
        if gap > _FROZEN_AT_REST:
            self._thawing_until = self._wait_until
        if was_moving or gap > _FROZEN_AT_REST:
            self._fail(_frozen(gap), following=False)

    def _interrupt(self, now: float, outcome: Outcome) -> None:
        # A fault already halts the arm, and must be reported: a cancelled move may be tried again.
        if self.busy and not self._faulted:
            self._robot.observe(now, None, None)
            self._action = self._halt(outcome)

    def _run(self, work: Action[None], done: str) -> Action[Outcome]:
        try:
            yield from work
        except TaskError as error:
            outcome = Outcome(error.code, error.message)
        else:
            return Outcome(message=done)
        if not self._moved and outcome.code != ErrorCode.STOPPED:
            return outcome
        if outcome.code < ErrorCode.CANCELLED:
            # The codes of refusals promise that nothing has moved.
            outcome = Outcome(ErrorCode.GOAL_NOT_REACHED, outcome.message)
        if outcome.code not in _FAULTS:
            try:
                yield from self._robot.halt()
                yield from self._errand.get_clear()
                return outcome
            except TaskError as error:
                outcome = Outcome(error.code, f"{outcome.message} Then: {error.message}")
        return (yield from self._fault(outcome))

    @property
    def _moved(self) -> bool:
        return self._robot.arm.motions > self._motions

    def _fault(self, outcome: Outcome) -> Action[Outcome]:
        self._faulted = True
        if self._robot.hardware and (self._moved or outcome.code == ErrorCode.STOPPED):
            self.stopped = True
            outcome = replace(outcome, message=f"{outcome.message} The arm holds still. {_RESUME}")
        return self._halt(outcome)

    def _halt(self, outcome: Outcome) -> Action[Outcome]:
        self._halting = True
        return self._come_to_rest(outcome)

    def _come_to_rest(self, outcome: Outcome) -> Action[Outcome]:
        robot = self._robot
        if not self._moved:
            return outcome
        yield from robot.halt()
        if outcome.code == ErrorCode.NO_RESPONSE:
            with suppress(TaskError):
                yield from robot.steady()
        yield from robot.let_up()
        return outcome


def _frozen(seconds: float) -> TaskError:
    message = f"The low level was frozen for {seconds:.1f} s. Check the load on its machine."
    return TaskError(ErrorCode.NO_RESPONSE, message)
