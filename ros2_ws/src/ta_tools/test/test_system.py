"""The six nodes, as separate processes, over DDS, with the shipped language model."""

import math
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.action import ActionClient
from std_srvs.srv import Trigger
from ta_bringup.data import scene_path
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode
from ta_interfaces import msg
from ta_interfaces.action import FollowInstruction
from ta_interfaces.srv import DisturbSim, Imagine, ResetSim
from ta_language_planner.reader import Reader
from ta_ros.action_client import SentGoal
from ta_sim.scenes import random_scene
from ta_tools.batch import run_task
from ta_tools.bench import judge
from ta_tools.bench.trials import draw
from ta_tools.client import Client
from ta_tools.parts import load_parts
from ta_tools.probe import PATIENCE, Probe
from ta_tools.processes import Processes, private_domain
from ta_tools.session import private_session
from ta_tools.world_model.traps import TRAPS
from trajectory_msgs.msg import JointTrajectory
from visualization_msgs.msg import MarkerArray

STACK = simulated_stack({"namespace": "left/arm", "real_time": "false"})
TASK = "stack the red cube on the blue cube"
RED, BLUE = 0, 1


@dataclass
class System:
    processes: Processes
    client: Client
    probe: Probe

    def finish(self, goal):
        self.probe.wait_for(goal.poll, "a result")
        return goal.result or goal.poll()

    def do(self, task, dry_run=False):
        return self.finish(self.client.send(task, dry_run))

    def set_moving(self):
        rest, goal = self.probe.joints, self.client.send(TASK)
        self.probe.wait_for(lambda: self.probe.distance_from(rest) > 0.1, "motion")
        return goal

    def holds_still(self):
        self.probe.let_pass(0.5)
        joints = self.probe.joints
        self.probe.let_pass(1.0)
        return self.probe.distance_from(joints) < 1e-3

    def red_is_on_blue(self):
        self.probe.let_pass(0.5)
        red, blue = self.probe.truth[RED], self.probe.truth[BLUE]
        return red.gap(blue) < 0.005 and abs(red.bottom - blue.top) < 0.002

    @contextmanager
    def listening(self, kind, topic):
        heard, node = [], self.client.node
        subscription = node.create_subscription(kind, topic, heard.append, 100)
        self.probe.wait_for(subscription.get_publisher_count, topic)
        yield heard
        node.destroy_subscription(subscription)

    def command(self, *words):
        domain = self.client.node.context.get_domain_id()
        command = ["env", f"ROS_DOMAIN_ID={domain}", sys.executable, "-m", "ta_tools.cli", "do"]
        command += ["--namespace", STACK.namespace, *words]
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )


@pytest.fixture(scope="module")
def running():
    with private_session(STACK) as (processes, client):
        probe = Probe(client, STACK.profile)
        probe.wait_for(client.ready, "the nodes")
        yield System(processes, client, probe)


@pytest.fixture
def system(running):
    running.probe.reset(scene_path("default"))
    return running


def test_a_task_is_done_shown_and_true(system):
    before = system.probe.truth
    with (
        system.listening(msg.Instruction, "instruction") as instructions,
        system.listening(MarkerArray, "markers") as arrays,
    ):
        goal = system.set_moving()
        assert goal.feedback.goal.startswith("on(red")
        result = system.finish(goal)
    assert (result.success, result.error_code) == (True, 0)
    assert (
        result.subgoals == [i.text for i in instructions] == ["put the red cube on the blue cube"]
    )
    assert "language model" in result.decided_by
    assert system.red_is_on_blue()
    after = system.probe.truth
    assert all(math.dist(o.position, after[o.id].position) < 0.002 for o in before.without(RED))
    ghost = next(m.pose.position for array in arrays for m in array.markers if m.ns == "ghost")
    assert math.dist((ghost.x, ghost.y, ghost.z), after[RED].position) < 0.005


def test_a_batch_run_of_the_same_seed_takes_the_same_subgoals(system):
    seed = 5
    spec = random_scene(np.random.default_rng(seed), STACK.profile.workspace)
    a, b, c = (f"the {o.color} cube" for o in spec.objects[:3])
    task = f"put {a} on {b} and {b} on {c}"
    system.probe.reset(seed=seed)
    result = system.do(task)
    episode = run_task(
        STACK.profile, Reader.load(), task, spec, seed, parts=load_parts(STACK.profile, {})
    )
    assert result.success and episode.result.success
    assert (
        result.subgoals == list(episode.result.subgoals) == [f"put {b} on {c}", f"put {a} on {b}"]
    )
    assert result.decided_by == list(episode.result.decided_by)
    system.probe.let_pass(0.5)
    truth = system.probe.truth
    assert all(math.dist(o.position, truth[o.id].position) < 0.005 for o in episode.final)


def test_refusals_and_a_dry_run_move_nothing(system):
    refusals = {
        "": ErrorCode.BAD_INPUT,
        "x" * 1001: ErrorCode.BAD_INPUT,
        "tell me a joke": ErrorCode.NOT_UNDERSTOOD,
        "put the purple cube on the blue cube": ErrorCode.NO_SUCH_OBJECT,
        "put the green cube on the blue cube": ErrorCode.AMBIGUOUS,
        "put the red cube on the blue cube and the blue cube on the red cube": ErrorCode.IMPOSSIBLE,
    }
    rest = system.probe.joints
    with system.listening(JointTrajectory, STACK.profile.arm.command_topic) as commands:
        results = {task: system.do(task) for task in refusals}
        plan = system.do(TASK, dry_run=True)
        system.probe.let_pass(1.0)
    assert {task: result.error_code for task, result in results.items()} == refusals
    assert all(result.message and not result.success for result in results.values())
    assert plan.success and plan.subgoals == ["put the red cube on the blue cube"]
    assert not commands and system.probe.distance_from(rest) < 1e-3


def test_a_second_goal_is_rejected_and_the_first_survives_a_shove(system):
    first = system.set_moving()
    second = system.client.send("put the blue cube on the red cube")
    assert system.probe.call(DisturbSim, "sim/disturb", name="blue", offset=[0.0, 0.06]).success
    assert "busy" in system.finish(second).message and not second.accepted
    assert system.finish(first).success and system.red_is_on_blue()
    assert system.probe.truth[BLUE].position[1] > 0.09


def test_cancel_holds_the_arm_and_the_next_task_works(system):
    home, goal = system.probe.joints, system.set_moving()
    goal.cancel()
    assert system.finish(goal).error_code == ErrorCode.CANCELLED
    assert system.holds_still() and system.probe.distance_from(home) > 0.1
    assert not system.red_is_on_blue()
    assert system.do(TASK).success and system.red_is_on_blue()


def test_stop_latches_until_resume(system):
    goal = system.set_moving()
    assert system.probe.call(Trigger, "stop").success
    assert system.finish(goal).error_code == ErrorCode.STOPPED
    assert system.do(TASK).error_code == ErrorCode.STOPPED and system.holds_still()
    assert system.probe.call(Trigger, "resume").success
    assert system.do(TASK).success


@pytest.mark.parametrize("package", ["ta_low_level", "ta_sim"])
def test_a_frozen_node_neither_hangs_the_goal_nor_spoils_the_next(system, package):
    goal, process = system.set_moving(), system.processes.by_package[package]
    process.send_signal(signal.SIGSTOP)
    try:
        result = system.finish(goal)
    finally:
        process.send_signal(signal.SIGCONT)
    # A stopped clock silences the low level too, so either may be noticed first.
    assert goal.result and result.error_code in (ErrorCode.NO_RESPONSE, ErrorCode.STALE_SENSOR)
    system.probe.let_pass(2.0)
    assert system.holds_still()
    # Messages are lost as a node thaws, and must not hold up the commands that follow them.
    result = system.do(TASK)
    assert result.success, result.message


def test_only_the_node_that_reads_images_listens_on_shared_memory(system):
    def listens(pid):
        """Fast DDS holds a lock file for each such port."""
        files = psutil.Process(pid).open_files()
        return any(Path(file.path).match("/dev/shm/*_port*_el") for file in files)

    nodes = system.processes.by_package
    assert [package for package in nodes if listens(nodes[package].pid)] == ["ta_perception"]


def test_an_instruction_goes_straight_to_the_low_level(system):
    low_level = ActionClient(system.client.node, FollowInstruction, "follow_instruction")
    system.probe.wait_for(low_level.server_is_ready, "the low level")
    with system.listening(msg.Scene, "scene") as scenes:
        system.probe.wait_for(lambda: scenes, "a scene")
    ids = {o.color: o.id for o in scenes[-1].objects}

    def follow(statement):
        goal = FollowInstruction.Goal(instruction=msg.Instruction(statement=statement))
        return system.finish(SentGoal(low_level, goal, "The low level", PATIENCE))

    assert follow("on(#").error_code == ErrorCode.BAD_INPUT
    assert follow(f"on(#{ids['red']}, #{ids['blue']})").success and system.red_is_on_blue()
    low_level.destroy()


def test_the_simulator_refuses_bad_requests_and_runs_on(system, tmp_path):
    broken = tmp_path / "broken.yaml"
    broken.write_text("objects: [{name: a, shape: cone, color: red, position: [0.5, 0, 0.02]}]")
    reset = system.probe.call(ResetSim, "sim/reset", scene=str(broken))
    assert not reset.success and "objects[0].shape" in reset.message
    shove = system.probe.call(DisturbSim, "sim/disturb", name="teapot")
    assert not shove.success and "choose one of red, blue" in shove.message
    assert system.holds_still() and len(system.probe.truth.objects) == 6


def test_every_node_reports_its_health(system):
    names = ("sim", "perception", "low_level", "language_planner", "viz", "world_model")
    with system.listening(DiagnosticArray, "/diagnostics") as arrays:
        system.probe.wait_for(
            lambda: (
                {s.name for a in arrays for s in a.status if s.level == DiagnosticStatus.OK}
                == {f"/left/arm/{name}" for name in names}
            ),
            "six healthy nodes",
        )


def test_do_tells_the_outcome_by_its_status_and_cancels_on_ctrl_c(system):
    with system.command("--dry-run", TASK) as dry:
        assert "1. put the red cube on the blue cube" in dry.communicate(timeout=PATIENCE)[0]
    with system.command("put the purple cube on the blue cube") as refused:
        assert "NO_SUCH_OBJECT" in refused.communicate(timeout=PATIENCE)[0]
    home = system.probe.joints
    with system.command(TASK) as interrupted:
        system.probe.wait_for(lambda: system.probe.distance_from(home) > 0.1, "motion")
        interrupted.send_signal(signal.SIGINT)
        output = interrupted.communicate(timeout=PATIENCE)[0]
    assert "CANCELLED" in output and "Traceback" not in output
    assert (dry.returncode, refused.returncode, interrupted.returncode) == (0, 3, 130)
    assert system.holds_still() and not system.red_is_on_blue()


def test_the_low_level_sends_a_last_hold():
    stack = replace(STACK, nodes={p: STACK.nodes[p] for p in ("ta_sim", "ta_low_level")})
    with (
        private_domain() as domain,
        Processes(stack, domain) as processes,
        Client(stack.namespace, domain) as client,
    ):
        system = System(processes, client, Probe(client, stack.profile))
        with (
            system.listening(JointTrajectory, stack.profile.arm.command_topic) as commands,
            system.listening(Time, "heartbeat") as beats,
        ):
            system.probe.wait_for(lambda: system.probe.time, "the simulator")
            beats.clear()
            system.probe.wait_for(lambda: len(beats) > 10, "the low level")
            assert not commands
            processes.by_package["ta_low_level"].send_signal(signal.SIGINT)
            system.probe.wait_for(lambda: commands, "a hold")
        assert processes.by_package["ta_low_level"].wait(PATIENCE) == 0
    last = commands[0].points[-1]
    assert list(last.positions) == pytest.approx(stack.profile.arm.home, abs=0.005)
    assert not any(last.velocities)


def test_the_world_model_segments_a_move_and_steers_it_past_a_trap(system, tmp_path):
    trial = draw(TRAPS["tower"], 0, STACK.profile)
    (tmp_path / "trap.json").write_text(trial.scene_spec.model_dump_json())
    system.probe.reset(tmp_path / "trap.json")
    with (
        system.listening(msg.Boundary, "boundary") as boundaries,
        system.listening(msg.AbstractState, "abstract_state") as states,
        system.listening(MarkerArray, "markers") as arrays,
    ):
        result = system.do(trial.sentence)
        system.probe.let_pass(0.5)
    assert result.success and "world model" in result.decided_by
    start, end = trial.scene_spec.as_scene(), system.probe.truth
    assert trial.is_done(end) and judge.bystanders_stayed(start, end, [trial.movers[0].id])
    # Views that catch the fingers half closed split a grasp or a release, and over DDS their
    # timing varies. So the count is only bounded here, well short of a boundary at every view.
    movers = [tuple(boundary.object_ids) for boundary in boundaries]
    assert 2 <= len(movers) <= len(states) / 2 and len(set(movers)) == 1, movers
    assert len(states[-1].states) == states[-1].width * len(start.objects) > 0
    assert {"imagined", "timeline"} <= {m.ns for array in arrays for m in array.markers}


def test_imagine_moves_nothing_and_a_shove_is_a_surprise(system):
    def imagine(*statements):
        instructions = [msg.Instruction(statement=statement) for statement in statements]
        return system.probe.call(Imagine, "imagine", instructions=instructions)

    answer = imagine("on(red cube, blue cube)", "at(red cube, back left)")
    reds = [next(o for o in scene.objects if o.color == "red") for scene in answer.scenes]
    assert [o.pose.position.z for o in reds] == pytest.approx([0.06, 0.02], abs=0.002)
    assert answer.success and max(answer.risks) < 0.1 and not system.red_is_on_blue()
    assert imagine("on(purple, blue)").error_code == ErrorCode.NO_SUCH_OBJECT
    with system.listening(msg.Surprise, "surprise") as heard:
        system.probe.let_pass(1.0)
        assert not any(message.object_ids for message in heard)
        system.probe.call(DisturbSim, "sim/disturb", name="red")
        system.probe.wait_for(lambda: any(m.object_ids for m in heard), "a surprise")
    assert {i for message in heard for i in message.object_ids} == {reds[0].id}


def test_tasks_run_on_and_diagnostics_tell_when_the_world_model_hangs_or_dies(system):
    """Last, since the node stays dead."""
    process = system.processes.by_package["ta_world_model"]

    def planner_says(words):
        with system.listening(DiagnosticArray, "/diagnostics") as arrays:
            system.probe.wait_for(
                lambda: any(
                    words in s.message for a in arrays for s in a.status if "plan" in s.name
                ),
                words,
            )

    process.send_signal(signal.SIGSTOP)
    try:
        result = system.do(TASK)
        planner_says("the world model is silent, or late")
    finally:
        process.send_signal(signal.SIGCONT)
    assert result.success and "world model" not in result.decided_by
    planner_says("ok")
    process.kill()
    planner_says("tasks run without it")
    assert system.do("put the red cube on the table").success
