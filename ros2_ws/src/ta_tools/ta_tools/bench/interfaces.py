"""The ways in which users reach the running nodes. Each call returns when the answer is there."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from std_srvs.srv import Trigger
from ta_interfaces.srv import Ask

from ta_tools.cli import COMMAND
from ta_tools.client import Client
from ta_tools.probe import PATIENCE
from ta_tools.robot import Robot

_TYPING = 200
"""Milliseconds in which the page passes on what was typed."""


class Interface(Protocol):
    """The results say whether the request succeeded."""

    def prepare(self, text: str) -> None:
        """The text of the next request. What this takes is the user's time, and is not counted."""

    def do(self, dry_run: bool) -> bool: ...

    def ask(self) -> bool: ...

    def call(self, service: str) -> bool:
        """`stop`, `resume` or `home`."""


class _Text:
    def prepare(self, text: str) -> None:
        self.text = text


class _Ros(_Text):
    """The action and the services themselves."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def do(self, dry_run: bool) -> bool:
        self._client.spin_until(self._client.ready, PATIENCE)
        goal = self._client.send(self.text, dry_run)
        self._client.spin_until(goal.poll, PATIENCE)
        return bool(goal.result and goal.result.success)

    def ask(self) -> bool:
        return bool(self._client.call(Ask, "ask", PATIENCE, question=self.text).success)

    def call(self, service: str) -> bool:
        return bool(self._client.call(Trigger, service, PATIENCE).success)


class _Python(_Text):
    def __init__(self, robot: Robot) -> None:
        self._robot = robot

    def do(self, dry_run: bool) -> bool:
        return self._robot.do(self.text, dry_run).success

    def ask(self) -> bool:
        return self._robot.ask(self.text).success

    def call(self, service: str) -> bool:
        return bool(getattr(self._robot, service)().success)


class _CommandLine(_Text):
    """Each command is a new process, which has to find the nodes."""

    def __init__(self, domain: int) -> None:
        self._environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}

    def do(self, dry_run: bool) -> bool:
        return self._run("do", self.text, *(["--dry-run"] if dry_run else []))

    def ask(self) -> bool:
        return self._run("ask", self.text)

    def call(self, service: str) -> bool:
        return self._run(service)

    def _run(self, *words: str) -> bool:
        ended = subprocess.run([*COMMAND, *words], env=self._environment, capture_output=True)
        return ended.returncode == 0


class _Browser:
    """From the click until the page shows the reply."""

    def __init__(self, page: Any) -> None:
        self._page = page

    def prepare(self, text: str) -> None:
        self._page.locator("textarea").first.fill(text)
        self._page.wait_for_timeout(_TYPING)

    def do(self, dry_run: bool) -> bool:
        return self._press("Plan" if dry_run else "Do")

    def ask(self) -> bool:
        return self._press("Ask")

    def call(self, service: str) -> bool:
        return self._press(service.capitalize())

    def _press(self, label: str) -> bool:
        return bool(self._page.evaluate(_PRESS, label))


_PRESS = """label => new Promise(resolve => {
    const reply = () => document.querySelector("#reply")?.dataset ?? {};
    const before = reply().number;
    const watcher = new MutationObserver(() => {
        if (reply().number === before || reply().state === "pending") return;
        watcher.disconnect();
        resolve(reply().state === "good");
    });
    watcher.observe(document.body, {childList: true, subtree: true});
    [...document.querySelectorAll("button")].find(b => b.textContent === label).click();
})"""


@contextmanager
def connect(name: str, domain: int, address: str) -> Iterator[Interface]:
    """`address` is the browser view's. Raises ValueError if the browser cannot be driven."""
    if name == "ros":
        with Client(domain=domain) as client:
            yield _Ros(client)
    elif name == "python":
        with Robot(domain=domain) as robot:
            yield _Python(robot)
    elif name == "cli":
        yield _CommandLine(domain)
    else:
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 900, "height": 700})
            page.set_default_timeout(1000 * PATIENCE)
            page.goto(address)
            page.locator("img[src^='blob:']").last.wait_for()
            yield _Browser(page)
