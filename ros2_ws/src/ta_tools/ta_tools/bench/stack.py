"""Start-up, latency, speed and memory, through the real nodes."""

import argparse
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from ta_bringup.nodes import simulated_stack

from ta_tools.client import Client
from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.probe import Probe
from ta_tools.processes import NodeDied
from ta_tools.session import private_session

_MOVED = 0.002
"""Radians or metres, beyond the tremor of a joint at rest."""


@dataclass(frozen=True)
class _Trial:
    first_motion: float
    """Wall seconds."""
    simulated: float
    """Seconds from the first motion to the result, the final look included."""
    real_time_factor: float
    success: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--moves", type=int, default=7, help="how many in each of two runs")
    parser.add_argument("--first-seed", type=int, default=100, help="of the random scenes")
    add_launch_arguments(parser, ("robot", "planner_weights"))


def measure(args: argparse.Namespace) -> dict[str, float]:
    """The unthrottled run comes first, and so warms the caches for the one in real time."""
    if args.moves < 1 or args.first_seed < 0:
        raise SystemExit("error: --moves must be positive, and --first-seed not negative")
    seeds = range(args.first_seed, args.first_seed + args.moves)
    arguments = launch_arguments(args)
    try:
        fast, _, _ = _run(arguments | {"real_time": "false"}, seeds)
        paced, ready, memory = _run(arguments, seeds)
    except (ValueError, OSError, NodeDied) as error:
        raise SystemExit(f"error: {error}") from None
    return {
        "ready_s": ready,
        "first_motion_s": median(trial.first_motion for trial in paced),
        "move_s": median(trial.simulated for trial in paced),
        "real_time_factor": median(trial.real_time_factor for trial in fast),
        "memory_gb": memory,
        "success_rate": sum(trial.success for trial in fast + paced) / len(fast + paced),
    }


def _run(arguments: dict[str, str], seeds: range) -> tuple[list[_Trial], float, float]:
    """The trials, the seconds until a goal was accepted, and the most memory in use."""
    launched = time.monotonic()
    stack = simulated_stack(arguments)
    with private_session(stack) as (processes, client):
        probe = Probe(client, stack.profile)
        probe.wait_for(client.ready, "the nodes to start")
        goal = client.send("", dry_run=True)
        probe.wait_for(lambda: goal.accepted, "a goal to be accepted")
        ready = time.monotonic() - launched
        probe.wait_for(goal.poll, "a result")
        trials, memory = [], 0.0
        for seed in seeds:
            trials.append(_stack_two_cubes(client, probe, seed))
            memory = max(memory, _gigabytes(p.pid for p in processes.by_package.values()))
    return trials, ready, memory


def _stack_two_cubes(client: Client, probe: Probe, seed: int) -> _Trial:
    probe.reset(seed=seed)
    top, base = probe.truth.objects[:2]
    rest, sent, sent_at = probe.joints, time.monotonic(), probe.time
    goal = client.send(f"stack the {top.color} cube on the {base.color} cube")
    probe.wait_for(lambda: probe.distance_from(rest) > _MOVED or goal.poll(), "the first motion")
    if probe.distance_from(rest) <= _MOVED:
        raise SystemExit(f"error: the arm did not move in scene {seed}: {goal.poll()}")
    first_motion, moved_at = time.monotonic() - sent, probe.time
    probe.wait_for(goal.poll, "a result")
    simulated, factor = probe.time - moved_at, (probe.time - sent_at) / (time.monotonic() - sent)
    probe.let_pass(0.5)
    stacked = probe.truth[top.id].rests_on(probe.truth[base.id])
    return _Trial(
        first_motion, simulated, factor, stacked and bool(goal.result and goal.result.success)
    )


def _gigabytes(pids: Iterable[int]) -> float:
    """The proportional set size, which counts a shared page once in all."""
    rollups = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(map(int, re.findall(r"^Pss: +(\d+) kB", rollups, re.MULTILINE))) * 1024 / 1e9
