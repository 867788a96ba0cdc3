"""The robot as the skills see it.

Its actions are generators that yield whenever they wait for the next step. That lets a skill read
from top to bottom, although nothing here sleeps or reads a clock.
"""

import math
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array, Frame, JointState

from ta_low_level.control.arm import SETTLING, ArmControl, no_response
from ta_low_level.control.feedback import Feedback
from ta_low_level.control.fingers import FingerControl
from ta_low_level.control.lookout import Lookout
from ta_low_level.control.safety import AT_REST
from ta_low_level.control.views import Views
from ta_low_level.control.watch import Watch
from ta_low_level.driver.adapter import Adapter
from ta_low_level.routes import Route, Router
from ta_low_level.routes.collision import Grip
from ta_low_level.routes.motion import Motion

T = TypeVar("T")
Action = Generator[None, None, T]

_PATIENCE = 2.0
"""Seconds to wait for the arm and the fingers to stand still."""
_VIEW_PATIENCE = 5.0
_BETWEEN_SUBGOALS = 5.0
"""The longest rest within a task, in seconds. After a longer one, new things may be the user's."""
_FINAL_DESCENT = 0.75
"""The fingers are due this many seconds before the hand arrives: time to brake if they fail."""


class Robot:
    def __init__(
        self, profile: Profile, hardware: bool = False, worker: Executor | None = None
    ) -> None:
        self.profile, self.hardware, self._worker = profile, hardware, worker
        self.kinematics = Kinematics(profile)
        # The router may be at work in another thread, so it shares no model with the rest.
        self.router = Router(profile, Kinematics(profile), hardware)
        adapter = Adapter(profile, self.kinematics.fingers, hardware)
        self.feedback = Feedback(profile, adapter, hardware)
        self.arm = ArmControl(profile, self.kinematics, adapter, self.feedback, hardware)
        self.fingers = FingerControl(profile, adapter, self.feedback, self.arm, hardware)
        self.views = Views(profile, hardware)
        self.now = 0.0
        self.frame: Frame | None = None
        """The camera's newest, if the policy has `needs_images`."""
        self.phase = "idle"
        self.may_move = True
        """While False, the arm waits on its path."""
        self._lookout: Lookout | None = None
        self._last_held: SceneObject | None = None
        self._hand_is_known = False

    def observe(
        self, now: float, joints: JointState | None, view: Scene | None, speed: float | None = None
    ) -> None:
        self.now = now
        self.arm.tick(now, speed)
        self.views.update(now, view)
        self.feedback.update(joints)

    @property
    def grip(self) -> Grip | None:
        return self.arm.load

    @grip.setter
    def grip(self, grip: Grip | None) -> None:
        self.arm.load = grip
        self._last_held = grip.item if grip else self._last_held

    @property
    def position(self) -> Array:
        """Where the next motion begins: as last commanded, unless the arm is not there."""
        return self.arm.position

    @property
    def at_home(self) -> bool:
        return self.arm.is_near(np.array(self.profile.arm.home), AT_REST)

    def steady(self) -> Action[None]:
        """Wait for joint states that show the arm and the fingers standing still."""
        deadline = self.now + max(self.fingers.due - self.arm.time, 0) + _PATIENCE
        self.fingers.goal = None
        while not (self.feedback.is_still(self.now) and self.arm.finished()):
            if self.now > deadline:
                self.feedback.check(self.now)
                raise no_response("The arm moves although it has not been told to")
            yield

    def look(self) -> Action[Scene]:
        """A recent scene, taken since the arm last moved."""
        if self.now - self.arm.last_moved > _BETWEEN_SUBGOALS:
            self.accept_the_table()
        deadline = self.now + _VIEW_PATIENCE
        while (view := self._settled_view()) is None:
            self.phase = "look"
            if self.now > deadline:
                raise self.views.stale()
            yield
        if self.at_home:
            self._last_held = None
        if self.hardware:
            self._lookout = Lookout(view, self._tool, self._last_held)
        return view

    def accept_the_table(self) -> None:
        """Whatever the next look shows belongs there."""
        self._lookout = None

    def plan(self, work: Callable[..., T], *args: Any) -> Action[T]:
        """`work(*args)`, with the arm at rest. The steps go on meanwhile if there is a worker."""
        if self._worker is None:
            return work(*args)
        job = self._worker.submit(work, *args)
        while not job.done():
            yield
        return job.result()

    def follow(self, phase: str, route: Route, watch: Watch, early: float = 0.0) -> Action[None]:
        """Follow a route, unless `watch` finds that the table has changed under it.

        It returns once the arm has arrived, or in the simulator `early` seconds before it is due.
        """
        self.phase, early = phase, 0.0 if self.hardware else early
        if self.hardware:
            yield from self._await_fingers()
        head_start = math.inf if self.hardware else route.motion.duration - _FINAL_DESCENT
        while not self._may_go_on(route, watch) or self.arm.time + head_start < self.fingers.due:
            yield
            self._supervise()
        yield from self._play(route.motion, route, watch, early)
        if self.hardware and not self.at_home and (trim := self.arm.trim(self.router.timing)):
            yield from self._play(trim, route, watch, early)

    def go_home(self, scene: Scene) -> Action[None]:
        """With an empty hand."""
        route = yield from self.plan(
            self.router.to_home, self.position, scene, self.fingers.opening
        )
        yield from self.follow("retreat", route, Watch(self.router, scene))

    def move_fingers(self, opening: float) -> Action[None]:
        """Move the empty fingers, and wait until they are there."""
        self.set_fingers(opening)
        yield from self._await_fingers()

    def set_fingers(self, opening: float) -> None:
        """Start to move the empty fingers."""
        self.fingers.open_to(opening)
        self.grip = None

    def grasp(self, grip: Grip) -> Action[None]:
        """Close the fingers, and judge the grasp by the width at which they stop."""
        self.phase = "grasp"
        self.grip = grip
        start = min(self.fingers.opening, self.profile.hand.max_opening)
        yield from self._start_closing(grip.width, exact=grip.item.form is None)
        yield from self.steady()
        if self.fingers.met(grip) and not self.fingers.hold(grip):
            # Franka's hand has let go, since it was told another width.
            self.grip = grip = replace(grip, width=self.fingers.opening)
            yield from self._start_closing(grip.width)
            yield from self.steady()
        self.fingers.due = self.arm.time
        if not self.fingers.hold(grip):
            found = self.fingers.opening
            # Whatever they did close on must not be lifted.
            yield from self.release(start)
            raise TaskError(
                ErrorCode.GRASP_FAILED,
                f"The grasp failed: the fingers closed to {found:.3f} m "
                f"on an object {grip.width:.3f} m wide. Try again.",
            )

    def release(self, opening: float) -> Action[None]:
        self.phase = "release"
        self.set_fingers(opening)
        # They cover the rest while the arm's next command is on its way.
        enough = opening - self.profile.hand.slack / 3
        while self.fingers.opening < enough and not self.fingers.at_goal:
            yield
            self._supervise()

    def check_hand_is_empty(self) -> Action[None]:
        """An earlier run may have ended with something in the hand. Opening it would drop that."""
        fingers, start = self.fingers, self.fingers.opening
        widest = self.profile.hand.max_opening - fingers.tolerance
        if not self._hand_is_known and fingers.tolerance < start < widest:
            yield from self._start_closing(start)
            if fingers.opening > start - fingers.tolerance:
                raise TaskError(
                    ErrorCode.IMPOSSIBLE,
                    "The hand holds something that it did not pick up. "
                    "Take it out: `open_gripper` lets go of it.",
                )
            if self.hardware:
                yield from self.steady()
            yield from self.move_fingers(start)
        self._hand_is_known = True

    def halt(self) -> Action[None]:
        """Brake along the path and hold. The fingers keep their grip."""
        self.phase = "brake"
        self.arm.brake()
        deadline = self.now + _PATIENCE
        while not self.arm.finished() and self.now < deadline:
            self.arm.hold_if_stalled()
            yield
        while self.hardware and not self.feedback.arm_is_still(self.now) and self.now < deadline:
            yield

    def let_up(self) -> Action[None]:
        """Hold an arm that has stalled where it is."""
        if self.arm.hold_if_stalled() and self.hardware:
            # If its joint states are frozen, it now takes back its first step unseen.
            settled = self.now + SETTLING
            while self.now < settled:
                yield

    @property
    def _tool(self) -> Array:
        return self.kinematics.forward(self.feedback.state.arm)[:3, 3]

    def _settled_view(self) -> Scene | None:
        """None while there is no fresh one, or it takes another to tell if something is new."""
        view = self.views.taken_since(self.arm.last_moved)
        if view is None or self._lookout is None:
            return view
        self._lookout.check_at_rest(view)
        return None if self._lookout.in_doubt else view

    def _play(self, motion: Motion, route: Route, watch: Watch, early: float) -> Action[None]:
        self.feedback.check(self.now)
        self.arm.play(motion)
        while not (self.arm.finished(early) and (early or self.arm.arrived(route.end))):
            yield
            self._supervise()
            self.arm.advance(self._may_go_on(route, watch))

    def _start_closing(self, width: float, exact: bool = True) -> Action[None]:
        """Wait until the fingers have set off, or have had all the time to."""
        fingers = self.fingers
        moved = fingers.opening - fingers.tolerance
        fingers.close_on(width, exact)
        while fingers.opening > moved and self.arm.time < fingers.due + fingers.grace:
            yield
            self.feedback.check(self.now)
            self.arm.supervise()

    def _await_fingers(self) -> Action[None]:
        deadline = max(self.fingers.due, self.arm.time) + _PATIENCE
        while not (self.fingers.at_goal and self.feedback.is_still(self.now)):
            if self.arm.time > deadline:
                raise no_response("The arm or the fingers do not come to rest")
            yield
            self._supervise()

    def _may_go_on(self, route: Route, watch: Watch) -> bool:
        """Raises TaskError if the camera shows that the arm must not."""
        if self._lookout:
            self._lookout.check(route, self.views.live(), self._tool)
        watch.check(route, self.views.newest)
        in_doubt = self._lookout is not None and self._lookout.in_doubt
        return self.may_move and not in_doubt and not self.arm.paused

    def _supervise(self) -> None:
        self.feedback.check(self.now)
        self.arm.supervise()
        if self.grip and not self.fingers.hold(self.grip):
            raise TaskError(ErrorCode.GRASP_FAILED, "The object slipped from the hand. Try again.")
        self.fingers.supervise(self.now)
