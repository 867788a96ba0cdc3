"""Whatever goes wrong, the arm ends at rest, and the outcome names the cause."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from ta_core.errors import ErrorCode
from ta_core.kinematics import Kinematics
from ta_core.scene import Scene
from ta_core.signals import JointState, Trajectory
from ta_low_level.controller import Controller
from ta_low_level.policies import GEOMETRIC
from ta_low_level.routes import hand_pose

START, GOAL = (0.4, -0.2, 0.02), (0.6, 0.2, 0.06)


@pytest.fixture
def rig(make_rig):
    others = [{"position": (0.6, 0.2, 0.02)}, {"position": (0.4, 0.2, 0.02)}]
    rig = make_rig([{"position": START}, *others])
    rig.start(0, GOAL)
    return rig


def stands_still(rig):
    before = rig.arm
    rig.wait(0.3)
    return np.abs(rig.arm - before).max() < 1e-3


@pytest.mark.parametrize("laggy", [False, True])
@pytest.mark.parametrize(
    ("phase", "delay"),
    [("approach", 0.5), ("grasp", 0.1), ("carry", 0.7), ("release", 0.02), ("retreat", 0.2)],
)
def test_cancel_holds_and_the_next_instruction_carries_on(rig, phase, delay, laggy):
    rig.laggy = laggy
    rig.run_until(phase, delay)
    cancelled = rig.sim.time
    rig.controller.cancel(cancelled)
    assert rig.finish().code == ErrorCode.CANCELLED
    assert rig.sim.time - cancelled < 0.7 and stands_still(rig) and not rig.at_home
    assert rig.move(2, (0.5, 0.0, 0.02)).success
    assert min(rig.error(0, START), rig.error(0, GOAL)) < 0.005
    assert rig.error(2, (0.5, 0.0, 0.02)) < 0.004 and rig.disturbance(0, 2) < 0.001


def test_a_held_object_goes_to_a_free_spot_if_its_own_is_taken(rig):
    rig.run_until("carry", 0.8)
    rig.controller.cancel(rig.sim.time)
    rig.finish()
    rig.sim.disturb("o2", (0.0, -0.4))
    rig.wait(1.0)
    assert rig.sim.truth()[0].bottom > 0.01
    assert rig.tidy().success and rig.at_home
    truth = rig.sim.truth()
    assert truth[0].bottom < 0.001 and 0.06 < truth[0].gap(truth[2]) < 0.12


@pytest.mark.parametrize(("phase", "holding"), [("carry", True), ("approach", False)])
def test_a_restarted_controller_does_not_drop_what_it_finds_in_the_hand(
    rig, profile, phase, holding
):
    rig.run_until(phase, 0.4)
    rig.wait(1.5)
    rig.controller, before = Controller(profile), rig.sim.truth()[0]
    outcome = rig.tidy()
    assert ("Take it out" in outcome.message) == holding
    assert outcome.success == rig.at_home == (not holding)
    assert rig.error(0, before.position) < 0.001


def test_stop_latches_until_resume(rig):
    rig.run_until("approach", 0.4)
    rig.controller.stop(rig.sim.time)
    assert rig.finish().code == ErrorCode.STOPPED
    rig.sent.clear()
    assert rig.move(0, GOAL).code == ErrorCode.STOPPED and not rig.sent
    rig.controller.resume()
    assert rig.move(0, GOAL).success


def test_a_stop_does_not_wait_for_a_plan_and_the_plan_is_then_dropped(rig, profile):
    asked, may_answer = threading.Event(), threading.Event()

    def slowly(*question):
        asked.set()
        assert may_answer.wait(60)
        return GEOMETRIC.choose(*question)

    with ThreadPoolExecutor(1) as worker:
        rig.controller = Controller(profile, replace(GEOMETRIC, choose=slowly), worker=worker)
        rig.start(0, GOAL)
        for _ in range(15):
            rig.step()
        assert asked.wait(60) and rig.controller.phase == "plan"
        rig.controller.stop(rig.sim.time)
        rig.step()
        assert rig.controller.outcome.code == ErrorCode.STOPPED and not rig.sent
        may_answer.set()
        rig.controller.resume()
        rig.start(2, (0.5, 0.0, 0.02))
        while rig.controller.busy:
            rig.step()
            worker.submit(int).result()  # Simulated time must not run away from a slow machine.
    assert rig.controller.outcome.success and rig.disturbance(2) < 0.001


@pytest.mark.parametrize("start", [(0.4, 0.4, 0.05), (0.6, -0.2, 0.05)], ids=["beside", "within"])
def test_a_wrist_camera_that_has_seen_nothing_goes_home_over_everything(make_rig, profile, start):
    kinematics, home = Kinematics(profile), np.array(profile.arm.home)
    rig = make_rig([{"position": (0.46, 0.22, 0.115), "size": (0.04, 0.04, 0.23)}])
    posture = kinematics.inverse(hand_pose(*start, -np.pi / 2), home)
    for joint, position in zip(profile.arm.joints, posture, strict=True):
        rig.sim.data.joint(joint).qpos = position
    rig.sim.command(
        Trajectory(profile.arm.joints, np.array([0.01]), posture[None], 0 * posture[None])
    )
    camera = profile.camera.model_copy(update={"mount": "panda_hand"})
    rig.controller = Controller(profile.model_copy(update={"camera": camera}))
    rig.perceive = lambda: Scene((), rig.sim.time, arm_clear=False)
    rig.scene = rig.perceive()
    rig.wait(0.5)
    assert rig.disturbance() < 0.001 and not rig.at_home
    assert rig.tidy().success and rig.at_home and rig.disturbance() < 0.001


def test_the_arm_stops_when_the_sender_stalls_and_goes_on_when_it_returns(rig):
    rig.run_until("carry", 0.1)
    rig.wait(0.9)
    assert stands_still(rig) and rig.error(0, GOAL) > 0.05
    assert rig.finish().success and rig.error(0, GOAL) < 0.003


def test_the_last_command_stops_the_arm_sooner_than_silence(rig):
    rig.run_until("carry", 0.3)
    previous = rig.sent[-1]
    (last,) = rig.controller.hold(rig.sim.time, rig.sim.joint_state())
    assert last.start + last.times[-1] < previous.start + previous.times[-1]
    assert not rig.sim.command(last)
    rig.wait(last.times[-1] + 0.05)
    assert stands_still(rig) and rig.sim.truth()[0].bottom > 0.01


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda state: state, "No joint state"),
        (lambda state: JointState(state.stamp, {}), "panda_joint1 on joint_states is missing"),
        (
            lambda state: replace(state, positions=state.positions | {"panda_joint3": np.nan}),
            "panda_joint3 on joint_states is not a number",
        ),
    ],
)
def test_bad_joint_states_end_in_a_hold(rig, spoil, words):
    rig.run_until("approach", 0.1)
    spoiled = spoil(rig.sim.joint_state())
    rig.joint_state = lambda: spoiled
    outcome = rig.finish()
    assert outcome.code == ErrorCode.STALE_SENSOR and words in outcome.message
    assert stands_still(rig) and rig.disturbance() < 0.001
    rig.joint_state = rig.sim.joint_state
    assert rig.move(0, GOAL).success


def test_nothing_moves_without_joint_states(rig):
    rig.joint_state = lambda: None
    assert rig.finish().code == ErrorCode.STALE_SENSOR and not rig.sent


def test_nothing_moves_on_an_old_scene(make_rig):
    rig = make_rig([{"position": START}])
    rig.perceive = lambda: rig.scene
    rig.wait(3.0)
    assert rig.move(0, (0.5, 0.0, 0.02)).code == ErrorCode.STALE_SENSOR and not rig.sent


@pytest.mark.parametrize("deaf", ["panda_joint1", "panda_finger_joint1"])
def test_a_controller_that_ignores_commands_is_noticed(rig, deaf):
    rig.deliver = lambda command: "" if deaf in command.joints else rig.sim.command(command)
    outcome = rig.finish()
    assert outcome.code == ErrorCode.NO_RESPONSE and "controller is active" in outcome.message
    assert stands_still(rig) and rig.disturbance() < 0.001


def test_fingers_that_stay_closed_are_not_driven_into_the_object(make_rig):
    rig = make_rig([{"position": START}])
    assert rig.move(0, (0.45, -0.2, 0.02), skill="push").success
    rig.deliver = lambda command: "" if len(command.joints) == 2 else rig.sim.command(command)
    assert rig.move(0, (0.5, 0.0, 0.02)).code == ErrorCode.NO_RESPONSE
    assert rig.sim.data.body("panda_hand_tcp").xpos[2] > 0.06


def test_a_reset_in_mid_motion_does_not_make_the_arm_lunge(rig):
    rig.run_until("carry", 0.5)
    rig.wait(0.02)
    rig.sim.reset(rig.sim.scene_spec)
    assert rig.finish().code == ErrorCode.NO_RESPONSE and rig.at_home
    assert rig.move(0, GOAL).success


def test_a_grasp_that_closes_on_nothing_fails_after_getting_clear(rig):
    rig.perceive = lambda: replace(rig.before, stamp=rig.sim.time)
    rig.sim.disturb("o0", (0.15, 0.0))
    assert rig.finish().code == ErrorCode.GRASP_FAILED and rig.at_home


def test_a_slip_is_noticed(rig):
    rig.run_until("carry", 0.5)
    rig.sim.data.body("object0").xfrc_applied[2] = -80
    rig.wait(0.01)
    rig.sim.data.body("object0").xfrc_applied[2] = 0
    outcome = rig.finish()
    assert outcome.code == ErrorCode.GRASP_FAILED and "slipped" in outcome.message
    assert rig.at_home


@pytest.mark.parametrize(("name", "phase"), [("o0", "approach"), ("o1", "grasp")])
def test_the_move_breaks_off_if_the_object_or_its_support_moves(rig, name, phase):
    rig.run_until(phase)
    rig.sim.disturb(name, (0.08, 0.0))
    assert rig.finish().code == ErrorCode.OBJECT_LOST and rig.at_home
    assert all(item.bottom < 0.001 for item in rig.sim.truth())


def test_the_move_breaks_off_if_a_bystander_takes_the_place(make_rig):
    rig = make_rig([{"position": START}, {"position": (0.6, 0.1, 0.02)}])
    rig.start(0, (0.6, 0.2, 0.02))
    rig.run_until("approach", 0.6)
    rig.sim.disturb("o1", (0.0, 0.1))
    assert rig.finish().code == ErrorCode.OBJECT_LOST and rig.at_home
    assert rig.error(0, START) < 0.004


def test_a_bystander_that_moves_out_of_the_way_is_let_pass(rig):
    rig.sim.disturb("o2", (-0.06, 0.05))
    assert rig.finish().success


@pytest.mark.parametrize("interrupt", ["cancel", "stop"])
def test_an_interruption_does_not_hide_a_fault(rig, interrupt):
    rig.deliver = lambda command: "" if len(command.joints) > 2 else rig.sim.command(command)
    rig.run_until("brake")
    getattr(rig.controller, interrupt)(rig.sim.time)
    assert rig.finish().code == ErrorCode.NO_RESPONSE
    assert rig.sent[-1].positions[-1] == pytest.approx(rig.arm, abs=0.005)
