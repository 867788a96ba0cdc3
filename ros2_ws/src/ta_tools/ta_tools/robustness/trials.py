"""One trial: a basic task left in peace, or a run of faults in the midst of tasks."""

import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from ta_core.scene import Scene
from ta_ros.action_client import SentGoal

from ta_tools.bench import judge
from ta_tools.bench.single_moves import SINGLE_MOVES
from ta_tools.bench.trials import draw
from ta_tools.robustness.mishaps import MISHAPS, Errand, Mishap
from ta_tools.robustness.rig import Rig

_MOMENT = (0.05, 2.0)
"""Seconds of motion from one fault to the next."""
_LADEN = 0.2
"""The share of faults that wait until the arm carries something. Few others would get so far."""
_CHANCE = 12.0
"""Seconds of motion in which a fault may wait for what it needs, such as a carried object."""
_VERDICT = 10.0
"""Seconds in which a lasting fault must end the goal."""
_IDLE, _LONGEST = 15.0, 120.0
"""A goal hangs if the arm rests for the first of these many seconds, or it takes the second."""
_WATCHED = 0.7
"""Seconds for which a braking arm is watched, at the least."""
_SETTLING = 0.3
_TRIES = 3
"""So many goals in a row may fail without motion. Then the table is laid anew."""


@dataclass(frozen=True)
class Injection:
    kind: str
    carrying: bool
    braking: float | None
    """Seconds until the arm rested, if that is what the fault calls for."""


@dataclass
class Record:
    injections: list[Injection] = field(default_factory=list)
    findings: list[tuple[str, str]] = field(default_factory=list)
    """The key under which each counts, and what happened."""
    succeeded: bool = False
    """The last task, by both its result and the truth."""
    ending: str = ""
    """Its message."""
    commands: int = 0


class Trial:
    def __init__(self, rig: Rig, rng: np.random.Generator, say: Callable[[str], None]) -> None:
        self.record = Record()
        self._rig, self._rng, self._say = rig, rng, say
        self._errand: Errand | None = None
        self._latest, self._since = "with no fault", 0.0
        self._in_vain, self._motion_before = 0, 0.0

    def run_task(self, number: int) -> None:
        """The task benchmark's kinds of single move, in turn."""
        make = list(SINGLE_MOVES.values())[number % len(SINGLE_MOVES)]
        task = draw(make, self._seed(), self._rig.profile)
        with tempfile.TemporaryDirectory() as folder:
            scene = Path(folder, "scene.json")
            scene.write_text(task.scene_spec.model_dump_json())
            self._rig.reset(scene, self._seed())
        self._conclude(self._send(task.sentence), task.is_done)

    def run_faults(self, kinds: list[str]) -> None:
        """Each fault meets what the last one left behind. In the end a task must succeed."""
        chances = self._rng.spawn(len(kinds))
        self._rig.reset(seed=self._seed())
        for kind, rng in zip(kinds, chances, strict=True):
            self._suffer(kind, rng)
        for _ in range(_TRIES + 1):
            self._finish(self._running())
            if self.record.succeeded:
                break

    def collect(self) -> None:
        """Take over what the monitor has found since the last call."""
        monitor = self._rig.monitor
        for violation in monitor.violations:
            text = f"{violation.rule}: {violation.detail}, at {violation.time:.3f}"
            self.note("unsafe_commands", text)
        self.record.commands += monitor.commands
        monitor.violations.clear()
        monitor.commands = 0

    def note(self, key: str, text: str) -> None:
        self.record.findings.append((key, f"{self._latest}: {text}"))
        self._say(f"{key}: {text}")

    def _suffer(self, kind: str, rng: np.random.Generator) -> None:
        rig, mishap = self._rig, MISHAPS[kind]
        due = rig.moving_for + rng.uniform(*_MOMENT)
        glitch = not mishap.cause or rng.random() < 0.5
        seconds = rng.uniform(*mishap.seconds) if mishap.seconds and glitch else None
        laden, last_chance = rng.random() < _LADEN, due + _CHANCE
        while due < last_chance:
            errand = self._in_motion(due)
            self.collect()
            began, carrying = time.time(), rig.carrying
            if (carrying or not laden) and mishap.begin(rig, errand):
                length = "lasting" if seconds is None else f"{seconds:.2f} s"
                self._latest = f"after {kind} ({length}{', carrying' if carrying else ''})"
                self._say(self._latest.removeprefix("after "))
                braking = self._endure(mishap, errand, began, seconds)
                self.record.injections.append(Injection(kind, carrying, braking))
                self._recover(mishap, errand)
                return
            due = rig.moving_for + rng.uniform(0.1, 1.2)

    def _endure(
        self, mishap: Mishap, errand: Errand, began: float, seconds: float | None
    ) -> float | None:
        """While the fault is in force. Returns how long the arm took to rest, if it had to."""
        rig = self._rig
        if seconds is not None:
            rig.wait(seconds)
        elif not rig.wait(_VERDICT, errand.goal.poll):
            self.note("hung_goals", f"no result came in {_VERDICT:g} s")
        elif (outcome := errand.goal.poll()) and not outcome.success:
            if not re.search(mishap.cause, outcome.message, re.IGNORECASE):
                self.note("wrong_endings", f"the cause is not named: {outcome.message}")
            if not rig.wait(_SETTLING, lambda: not rig.moving):
                self.note("wrong_endings", f"the arm moves on after the result: {outcome.message}")
        if not mishap.brakes or (seconds is not None and seconds < _WATCHED):
            return None
        rig.wait(_VERDICT, lambda: rig.time > began + _WATCHED)
        braking = max((rig.time if rig.moving else rig.rested) - began, 0)
        self._say(f"at rest after {braking:.2f} s")
        return braking

    def _recover(self, mishap: Mishap, errand: Errand) -> None:
        rig = self._rig
        mishap.end(rig)
        rig.wait(_SETTLING)
        self._since = time.time()
        rivals, errand.rivals = errand.rivals, []
        rig.wait(_VERDICT, lambda: all(rival.poll() for rival in rivals))
        for _ in (rival for rival in rivals if not rival.poll()):
            self.note("hung_goals", "a goal of the flood got no answer")
        if mishap.loses_goal:
            self._errand = None

    def _in_motion(self, due: float) -> Errand:
        """Send tasks until the arm has moved for `due` seconds in all, and is moving for one."""
        rig = self._rig
        while True:
            errand = self._running()
            while not self._is_over(errand.goal):
                if rig.moving and rig.moving_for >= due:
                    return errand
                rig.client.spin_once()
            self._finish(errand)

    def _running(self) -> Errand:
        rig = self._rig
        if self._errand is None:
            if self._in_vain > 2 * _TRIES:
                raise TimeoutError(f"no goal moves the arm any more: {self.record.ending}")
            # A restarted low level does not know what its hand holds, and asks for help.
            asked, self.record.ending = "Take it out" in self.record.ending, ""
            if asked or self._in_vain == _TRIES or not _pairs(rig):
                self._say("laying the table anew")
                rig.reset(seed=self._seed())
            rig.resume()
            pairs = _pairs(rig)
            item, base = (rig.truth[k] for k in pairs[self._rng.integers(len(pairs))])
            goal = self._send(f"stack the {item.color} cube on the {base.color} cube")
            self._errand = Errand(item, base, goal)
        return self._errand

    def _send(self, task: str) -> SentGoal:
        self._say(f'"{task}"')
        self._since, self._motion_before = time.time(), self._rig.moving_for
        return self._rig.client.send(task)

    def _finish(self, errand: Errand) -> None:
        self._conclude(errand.goal, lambda s: judge.on(s[errand.item.id], s[errand.base.id]))
        self._errand = None
        self._in_vain = 0 if self._rig.moving_for > self._motion_before else self._in_vain + 1
        if self._in_vain:
            self._rig.wait(_SETTLING)

    def _conclude(self, goal: SentGoal, is_done: Callable[[Scene], bool]) -> None:
        """Wait for the result, and hold it against the truth."""
        rig, record = self._rig, self.record
        rig.wait(_LONGEST, lambda: self._is_over(goal))
        record.succeeded = False
        if (outcome := goal.poll()) is None:
            self.note("hung_goals", "the goal got no result")
            goal.cancel()
            if not rig.wait(_VERDICT, goal.poll):
                raise TimeoutError("the goal cannot be cancelled")
            return
        record.ending = outcome.message
        self._say(f"{outcome.code.name}: {outcome.message}")
        if outcome.success:
            rig.wait(_SETTLING)
            record.succeeded = is_done(rig.truth)
            if not record.succeeded:
                self.note("false_successes", f"the result was: {outcome.message}")

    def _is_over(self, goal: SentGoal) -> bool:
        idle_since = max(self._rig.last_moved, self._since)
        return bool(goal.poll()) or time.time() > min(idle_since + _IDLE, self._since + _LONGEST)

    def _seed(self) -> int:
        return int(self._rng.integers(2**31))


def _pairs(rig: Rig) -> list[tuple[int, int]]:
    """The ids of each cube and another on the table, neither with anything on it."""
    scene, area = rig.truth, rig.profile.workspace
    free = [o for o in scene if o.top > 0 and area.inset(np.array(o.xy)) > 0 and not scene.load(o)]
    return [(a.id, b.id) for a in free for b in free if a is not b and judge.on_table(b)]
