"""The browser view in Chromium, and the Python client, on nodes that wait for a yes."""

import http.client
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from std_msgs.msg import String
from ta_bringup.data import scene_path
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode, TaskError
from ta_ros.qos import LATCHED
from ta_tools.probe import PATIENCE, Probe
from ta_tools.robot import Robot
from ta_tools.session import private_session
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

STACK = simulated_stack(
    {
        "web": "true",
        "web_port": "0",
        "confirm": "true",
        "world_model": "false",
        "policy": "geometric",
    }
)
TASK, SUBGOAL = "stack the red cube on the blue cube", "put the red cube on the blue cube"
MARKUP = '<img src=x onerror="window.ran = 1"> **bold** {1 + 1}'
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def running():
    with private_session(STACK) as (_, client):
        probe, heard = Probe(client, STACK.profile), []
        client.node.create_subscription(String, "web_address", heard.append, LATCHED)
        probe.wait_for(lambda: heard and client.ready(), "the nodes")
        yield probe, heard[0].data, client.node.context.get_domain_id()


@pytest.fixture
def probe(running):
    running[0].reset(scene_path("default"))
    return running[0]


@pytest.fixture
def robot(running, probe):
    with Robot(domain=running[2]) as robot:
        yield robot


@pytest.fixture
def page(running):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 900, "height": 700})
        page.set_default_timeout(1000 * PATIENCE)
        yield page
        browser.close()


def red_is_on_blue(probe):
    probe.let_pass(1.5)
    return probe.truth[0].rests_on(probe.truth[1])


def test_the_page_runs_a_task_stops_the_arm_and_shows_text_as_text(running, probe, page):
    def press(label, text=None):
        if text:
            page.locator("textarea").first.fill(text)
            page.wait_for_timeout(200)  # viser sends what is typed at most every few frames.
        page.get_by_role("button", name=label, exact=True).click()

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(running[1])
    reply = page.locator("#reply")
    press("Plan", MARKUP)
    expect(page.get_by_text(MARKUP).last).to_be_visible()
    expect(reply).not_to_have_text("Working on it.")
    assert page.evaluate("window.ran") is None and not page.locator("img[src=x]").count()
    press("Stop")
    expect(reply).to_contain_text("until `resume`")
    press("Do", TASK)
    press("Yes")
    expect(reply).to_contain_text("Call `resume`")
    assert not red_is_on_blue(probe)
    press("Resume")
    press("Do")
    press("Yes")
    expect(page.locator("#subgoals")).to_have_text(f"{SUBGOAL} (done)")
    expect(reply).to_contain_text("Done")
    assert red_is_on_blue(probe)
    assert page.locator("img[src^='blob:']").last.evaluate("img => img.naturalWidth") == 320
    assert all(url.startswith((running[1], "blob:", "data:")) for url in requests)


def test_only_its_own_page_is_let_in(running):
    address = urlsplit(running[1])

    def get(path="/", **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request("GET", path, headers=headers)
        return connection.getresponse()

    assert address.hostname == "127.0.0.1"
    assert get().getheader("Content-Security-Policy") == "frame-ancestors 'none'"
    assert get(Host=f"elsewhere.test:{address.port}").status == 403
    assert get("/?websocket=ws://elsewhere.test").status == 403
    for origin in ("http://elsewhere.test", "http://127.0.0.1:1", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{address.netloc}", origin=origin, proxy=None)


def test_nothing_moves_before_a_yes_and_a_no_cancels(robot, probe):
    rest = probe.joints
    assert not robot.confirm().success
    task = robot.start(TASK)
    assert next(f for f in task if f.waiting).subgoal == SUBGOAL
    assert "busy" in robot.do(TASK).message
    probe.let_pass(1.0)
    assert robot.confirm(False).success and task.result().code == ErrorCode.CANCELLED
    assert probe.distance_from(rest) < 1e-3


def test_the_client_iterates_over_feedback_and_cancels(robot, probe):
    assert robot.do(TASK, dry_run=True).subgoals == (SUBGOAL,)
    assert robot.do("tell me a joke").code == ErrorCode.NOT_UNDERSTOOD
    rest, task = probe.joints, robot.start(TASK)
    for feedback in task:
        if feedback.waiting:
            robot.confirm()
            probe.wait_for(lambda: probe.distance_from(rest) > 0.1, "motion")
            break
    assert task.cancel().code == ErrorCode.CANCELLED and not red_is_on_blue(probe)


def test_do_asks_on_the_terminal(running, probe):
    command = [
        "env",
        f"ROS_DOMAIN_ID={running[2]}",
        sys.executable,
        "-m",
        "ta_tools.cli",
        "do",
        TASK,
    ]
    done = subprocess.run(
        command, input="y\n" * 3, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0 and "Go ahead?" in done.stdout and red_is_on_blue(probe)


def test_the_client_says_when_no_nodes_run(running):
    with (
        Robot("nowhere", wait=0.2, domain=running[2]) as robot,
        pytest.raises(TaskError, match="ta up"),
    ):
        robot.do(TASK)
