"""How long each feature takes through each interface, in real time and with every node running."""

import argparse
import random
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from statistics import median
from typing import Any

from std_msgs.msg import String
from ta_interfaces.srv import Find, Imagine
from ta_language_planner.reading import MAX_TASK_LENGTH
from ta_ros.qos import LATCHED

from ta_tools.bench.interfaces import Interface, connect
from ta_tools.bench.setting import Case, Running, add_setting_arguments, setting

INTERFACES = ("ros", "python", "cli", "browser")
_PICTURE_QUESTION = "what is the table made of?"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting_arguments(parser, moves=3)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)


def measure(args: argparse.Namespace) -> dict[str, float]:
    """Medians. A key is `FEATURE_INTERFACE_ms`; `first_` marks a call that loads a model."""
    if "browser" in args.interfaces and not (shutil.which("chromium") and find_spec("playwright")):
        raise SystemExit(
            "error: the browser needs chromium, and playwright from `./ta test`. "
            "To go without, pass --interfaces ros python cli"
        )
    with setting(args) as chosen, chosen.launch() as running, ThreadPoolExecutor(1) as user:
        watch, cases = _Stopwatch(running, user), chosen.cases(args.moves)
        with watch.through("ros") as ros:
            running.set_out(cases[0])
            watch.time("first_ask", ros.ask, _question(cases[0]))
        for name in args.interfaces:
            with watch.through(name) as interface:
                for case in cases:
                    _use(watch, running, interface, case)
        with watch.through("ros") as ros:
            for case in cases:
                _use_other_services(watch, running, ros, case, first=case is cases[0])
    return {f"{key}_ms": 1e3 * median(times) for key, times in watch.times.items()} | {
        "as_expected": watch.as_expected / watch.requests
    }


class _Stopwatch:
    """The user acts in a thread of their own, so that the joints can be watched meanwhile."""

    def __init__(self, running: Running, user: ThreadPoolExecutor) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self.requests = self.as_expected = 0
        self._running, self._user = running, user
        self._phases = random.Random(0)
        self._addresses: list[String] = []
        running.client.node.create_subscription(
            String, "web_address", self._addresses.append, LATCHED
        )
        running.probe.wait_for(lambda: self._addresses, "the browser view")

    @contextmanager
    def through(self, name: str) -> Iterator[Interface]:
        domain, stack = self._running.client.node.context.get_domain_id(), ExitStack()
        connection = connect(name, domain, self._addresses[0].data)
        self._name, self._interface = (
            name,
            self._user.submit(stack.enter_context, connection).result(),
        )
        try:
            yield self._interface
        finally:
            self._user.submit(stack.close).result()

    def time(
        self, feature: str, request: Callable[[], bool], text: str = "", succeeds: bool = True
    ) -> None:
        """Until the answer."""
        began = self._prepare(text)
        self._count(self._user.submit(request).result(), succeeds)
        self.times[f"{feature}_{self._name}"].append(time.monotonic() - began)

    def time_motion(self, request: Callable[[], bool], text: str) -> None:
        """Until a joint moves, and until the answer."""
        began = self._prepare(text)
        answer = self._user.submit(request)
        self._running.await_motion(lambda: answer.done() and "the task has ended")
        self.times[f"first_motion_{self._name}"].append(time.monotonic() - began)
        self._count(answer.result(), True)
        self.times[f"task_{self._name}"].append(time.monotonic() - began)

    def _prepare(self, text: str) -> float:
        self._user.submit(self._interface.prepare, text).result()
        # An answer comes with a camera frame, so the next request would always just miss one.
        time.sleep(self._phases.random() / self._running.profile.camera.rate)
        return time.monotonic()

    def _count(self, succeeded: bool, expected: bool) -> None:
        self.requests += 1
        self.as_expected += succeeded == expected


def _question(case: Case) -> str:
    return f"what is on the {case.names[1]}?"


def _use(watch: _Stopwatch, running: Running, interface: Interface, case: Case) -> None:
    running.set_out(case)
    do, plan = (partial(interface.do, dry_run) for dry_run in (False, True))
    watch.time("plan", plan, case.task)
    watch.time("refusal", do, "x" * (MAX_TASK_LENGTH + 1), succeeds=False)
    watch.time_motion(do, case.task)
    watch.time("ask", interface.ask, _question(case))
    for service in ("stop", "resume", "home"):
        watch.time(service, partial(interface.call, service))


def _use_other_services(
    watch: _Stopwatch, running: Running, ros: Interface, case: Case, first: bool
) -> None:
    """Those that only ROS offers, and those that need a large model."""

    def call(kind: Any, name: str, **fields: Any) -> bool:
        return bool(running.probe.call(kind, name, **fields).success)

    running.set_out(case)
    if first:
        watch.time("first_find", partial(call, Find, "find", phrases=["mug"]))
        watch.time("first_ask_picture", ros.ask, _PICTURE_QUESTION)
    watch.time("imagine", partial(call, Imagine, "imagine", instructions=[case.instruction]))
    watch.time("find", partial(call, Find, "find", phrases=[f"{case.scene.objects[0].color} toy"]))
    watch.time("ask_picture", ros.ask, _PICTURE_QUESTION)
