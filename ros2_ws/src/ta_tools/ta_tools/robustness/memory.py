"""Whether the nodes' memory grows from task to task."""

from statistics import median

import psutil
from ta_bringup.nodes import simulated_stack

from ta_tools.bench import judge
from ta_tools.probe import Probe
from ta_tools.session import private_session

_WARM_UP = 5
"""Tasks in which libraries fill their caches."""
_TASKS_A_TABLE = 10
_SAMPLES = 3
_REPORT_EVERY = 25


def memory_growth(robot: str, tasks: int, seed: int) -> dict[str, float]:
    """Over `tasks` in one launch of the plain simulator, unthrottled."""
    stack = simulated_stack({"robot": robot, "real_time": "false"})
    sizes: list[float] = []
    done = 0
    with private_session(stack) as (processes, client):
        probe = Probe(client, stack.profile)
        probe.wait_for(client.ready, "the nodes to start")
        for number in range(-_WARM_UP, tasks):
            if number == -_WARM_UP or number % _TASKS_A_TABLE == 0:
                probe.reset(seed=seed + _WARM_UP + number)
            item, *others = probe.truth.objects
            base = others[number % len(others)]
            goal = client.send(f"stack the {item.color} cube on the {base.color} cube")
            probe.wait_for(goal.poll, "a result")
            done += number >= 0 and judge.on(probe.truth[item.id], probe.truth[base.id])
            each = {name: _megabytes(node.pid) for name, node in processes.by_package.items()}
            sizes.append(sum(each.values()))
            if (number + 1) % _REPORT_EVERY == 0:
                nodes = ", ".join(f"{name} {size:.0f}" for name, size in each.items())
                print(f"MB after {number + 1} tasks: {nodes}")
    first, last = median(sizes[_WARM_UP - _SAMPLES : _WARM_UP]), median(sizes[-_SAMPLES:])
    return {"memory_tasks_done": done, "memory_growth": last / first - 1}


def _megabytes(pid: int) -> float:
    """Resident, without files: how those count depends on what other programs share them."""
    memory = psutil.Process(pid).memory_info()
    return float(memory.rss - memory.shared) / 1e6
