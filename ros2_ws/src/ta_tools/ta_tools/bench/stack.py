"""Start-up, latency, speed, memory and idle load, with every node running."""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from statistics import mean, median

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.action import ActionClient
from ta_interfaces.action import FollowInstruction
from ta_ros.action_client import SentGoal
from ta_ros.qos import QUEUED

from ta_tools.bench.setting import Case, Running, Setting, add_setting_arguments, padded, setting
from ta_tools.cli import COMMAND

_BATCH = 4
"""Cases for `./ta run`, for each of `--moves`."""
_IDLE = 2.0
"""Wall seconds without a goal, for each of `--moves`."""


@dataclass(frozen=True)
class _Move:
    first_motion: float
    """Wall seconds."""
    simulated: float
    """Seconds from the first motion to the result, the final look included."""
    real_time_factor: float
    success: bool
    gigabytes: float
    """In use at its end."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting_arguments(parser, moves=7)


def measure(args: argparse.Namespace) -> dict[str, float]:
    """The unthrottled run comes first, and so warms the caches for the one in real time."""
    with setting(args) as chosen:
        cases = chosen.cases(args.moves)
        with chosen.launch({"real_time": "false"}) as running:
            fast = [_move(running, case) for case in cases]
        with chosen.launch() as running:
            cycles = _Cycles(running)
            paced = [_move(running, case, cycles) for case in cases]
            frames = cycles.take("perception")
            idle = _idle_cores(running, _IDLE * args.moves)
            cycles.take("low_level")
            for case in cases:
                _move_while_the_planner_thinks(running, case, cycles)
            steps = cycles.take("low_level")
        batch_speed = _batch_speed(chosen, chosen.cases(_BATCH * args.moves))
    return {
        "first_motion_s": median(move.first_motion for move in paced),
        "move_s": median(move.simulated for move in paced),
        "perception_ms": mean(frames),
        "perception_p99_ms": float(np.percentile(frames, 99)),
        "control_p99_ms": float(np.percentile(steps, 99)),
        "control_max_ms": max(steps),
        "batch_speed": batch_speed,
        "real_time_factor": median(move.real_time_factor for move in fast),
        "ready_s": running.ready,
        "memory_gb": max(move.gigabytes for move in paced),
        "idle_cpu": idle,
        "success_rate": mean(move.success for move in fast + paced),
    }


class _Cycles:
    """How long the nodes' cycles took, in wall milliseconds, by their own `/diagnostics`."""

    def __init__(self, running: Running) -> None:
        self._probe, self._kept = running.probe, defaultdict[str, list[float]](list)
        self._recording = False
        running.client.node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, QUEUED)

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Each report covers the second before it, so one more is waited for at the end."""
        self._recording = True
        yield
        count = len(self._kept["low_level"])
        self._probe.wait_for(lambda: len(self._kept["low_level"]) > count, "the diagnostics")
        self._recording = False

    def take(self, node: str) -> list[float]:
        return self._kept.pop(node)

    def _hear(self, report: DiagnosticArray) -> None:
        for status in report.status if self._recording else ():
            for entry in status.values:
                if entry.key == "cycles_ms":
                    self._kept[status.name.rpartition("/")[2]] += map(float, entry.value.split())


def _move(running: Running, case: Case, cycles: _Cycles | None = None) -> _Move:
    probe = running.probe
    running.set_out(case)
    with cycles.recording() if cycles else nullcontext():
        sent, sent_at = time.monotonic(), probe.time
        goal = running.client.send(case.task)
        running.await_motion(goal.poll)
        first_motion, moved_at = time.monotonic() - sent, probe.time
        probe.wait_for(goal.poll, "a result")
        simulated = probe.time - moved_at
        factor = (probe.time - sent_at) / (time.monotonic() - sent)
    probe.let_pass(0.5)
    success = probe.truth[0].rests_on(probe.truth[1]) and bool(goal.result and goal.result.success)
    # The proportional set size counts a shared page once in all.
    memory = sum(process.memory_full_info().pss for process in _processes(running).values())
    return _Move(first_motion, simulated, factor, success, memory / 1e9)


def _move_while_the_planner_thinks(running: Running, case: Case, cycles: _Cycles) -> None:
    """The low level is instructed directly, and the planner reads long tasks without a pause."""
    client, probe = running.client, running.probe
    low_level: ActionClient = ActionClient(client.node, FollowInstruction, "follow_instruction")
    running.set_out(case)
    probe.wait_for(low_level.server_is_ready, "the low level")
    with cycles.recording():
        thought = client.send(padded(case.task), dry_run=True)
        move = SentGoal(low_level, FollowInstruction.Goal(instruction=case.instruction), "The arm")
        while not (outcome := move.poll()):
            if thought.poll():
                thought = client.send(padded(case.task), dry_run=True)
            client.spin_once()
    if not outcome.success:
        print(f"The move of seed {case.seed} failed: {outcome.message}", file=sys.stderr)
    probe.wait_for(thought.poll, "a result")
    low_level.destroy()


def _processes(running: Running) -> dict[str, psutil.Process]:
    return {name: psutil.Process(p.pid) for name, p in running.processes.by_package.items()}


def _idle_cores(running: Running, seconds: float) -> float:
    nodes = [process for name, process in _processes(running).items() if name != "ta_sim"]
    for process in nodes:
        process.cpu_percent()
    time.sleep(seconds)
    return float(sum(process.cpu_percent() for process in nodes)) / 100


def _batch_speed(chosen: Setting, cases: list[Case]) -> float:
    """Over the whole command, its start-up included."""
    lines = (json.dumps({"task": case.task, "scene": case.document}) for case in cases)
    (path := chosen.folder / "cases.jsonl").write_text("\n".join(lines))
    options = [f"--{name.replace('_', '-')}={value}" for name, value in chosen.arguments.items()]
    began = time.monotonic()
    printed = subprocess.check_output([*COMMAND, "run", f"--cases={path}", *options])
    wall = time.monotonic() - began
    return float(sum(json.loads(line)["seconds"] for line in printed.splitlines())) / wall
