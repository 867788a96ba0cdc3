"""The controller on hardware, against the simulator's imitation of real drivers."""

from dataclasses import replace

import numpy as np
import pytest
from ta_core.documents import DocumentError
from ta_core.errors import ErrorCode
from ta_core.instruction import Instruction
from ta_core.profile.driver import Driver
from ta_core.scene import SceneObject
from ta_low_level.controller import Controller
from ta_low_level.driver.status import ALL_WELL, DriverStatus
from ta_low_level.heartbeat import PlannerHeartbeat

SCENES = {
    "panda": ((0.42, -0.12), (0.55, 0.12), 0.04),
    "ur5e": ((0.42, -0.12), (0.55, 0.12), 0.04),
    "so101": ((0.19, -0.05), (0.22, 0.05), 0.025),
}


@pytest.fixture
def stacking(make_hardware_rig):
    def start(name):
        first, second, size = SCENES[name]
        cubes = [{"position": (*xy, size / 2), "size": size} for xy in (first, second)]
        rig = make_hardware_rig(name, cubes)
        rig.goal = (*second, 1.5 * size)
        rig.start(0, rig.goal)
        return rig

    return start


def run(rig, seconds):
    for _ in range(round(seconds / Controller.PERIOD)):
        rig.step()


def in_counts(rig, arm, count):
    """The joint state of encoders that step by `count` radians, and read `arm`."""
    state = rig.sim.joint_state()
    state.positions.update(zip(rig.profile.arm.joints, np.round(arm / count) * count, strict=True))
    return state


def assert_latched_hold(rig, code, words):
    outcome = rig.finish()
    assert outcome.code == code and words in outcome.message and "`resume`" in outcome.message
    rig.robot.inject("none", 0)
    ended, rig.sent = rig.sim.time, []
    assert rig.move(0, rig.goal).code == ErrorCode.STOPPED
    run(rig, 0.6)
    assert not rig.sent and rig.moving_until() < ended + 0.05


@pytest.mark.parametrize("name", SCENES)
def test_each_driver_stacks_slowly_and_stops_in_time_wherever_its_sender_pauses(stacking, name):
    rig, stops = stacking(name), []
    while rig.controller.busy:
        run(rig, 1.1)
        if rig.controller.phase in ("approach", "carry", "retreat"):
            silenced = rig.sim.time - Controller.PERIOD
            rig.wait(0.44)
            stops.append(rig.moving_until() - silenced)
    assert rig.controller.outcome.success and rig.at_home
    assert rig.error(0, rig.goal) < 0.002 and rig.disturbance(0) < 0.001
    assert 0.05 < rig.top_speed() <= 0.25
    assert len(stops) >= 4 and 0.15 < max(stops) < 0.27


def test_nothing_moves_until_resume(stacking):
    rig = stacking("panda")
    rig.controller = Controller(rig.sim.profile, hardware=True)
    assert rig.move(0, rig.goal).code == ErrorCode.STOPPED
    rig.controller.open_gripper(rig.sim.time)
    assert rig.finish().code == ErrorCode.STOPPED
    assert not rig.sent and not rig.controller.hold(rig.sim.time, rig.joint_state())


def test_after_a_stop_the_arm_is_moved_by_hand_and_goes_on_from_there(stacking):
    rig = stacking("panda")
    rig.run_until("approach", 2.0)
    stopped = rig.sim.time
    rig.controller.stop(stopped)
    assert rig.finish().code == ErrorCode.STOPPED and rig.moving_until() - stopped < 0.25
    rig.sim.data.joint("panda_joint1").qpos += 0.3
    rig.robot.start_afresh(rig.robot.time)
    run(rig, 0.3)
    rig.log.clear()
    rig.controller.resume()
    assert rig.move(0, rig.goal).success and rig.top_speed() <= 0.25


def test_frankas_hand_is_narrowed_by_way_of_shutting_and_is_told_the_width(stacking):
    rig = stacking("panda")
    rig.run_until("carry")
    halves = [c.positions[0, 0] for c in rig.sent if len(c.joints) == 2]
    assert halves == pytest.approx([0, 0.028, 0.02], abs=2e-4) and rig.result.reached_goal


def test_a_jaw_in_the_arms_controller_keeps_its_squeeze_until_it_is_opened(stacking):
    rig = stacking("so101")
    rig.run_until("carry", 1.5)
    rig.controller.cancel(rig.sim.time)
    assert rig.finish().code == ErrorCode.CANCELLED
    run(rig, 0.5)
    assert {len(command.joints) for command in rig.sent} == {6}
    assert rig.sim.truth()[0].bottom > 0.005
    rig.controller.open_gripper(rig.sim.time)
    assert rig.finish().success and rig.sim.truth()[0].bottom < 0.001


@pytest.mark.parametrize("kind", ["slowdown", "pause"])
def test_the_pendant_slows_or_pauses_a_move_without_a_jolt(stacking, kind):
    rig = stacking("ur5e")
    rig.run_until("carry", 0.8)
    rig.robot.inject(kind, 2.0)
    run(rig, 0.6)
    assert rig.top_speed() <= 0.25
    rig.log.clear()
    run(rig, 1.2)
    assert rig.top_speed() <= (0.12 if kind == "slowdown" else 0.001)
    assert rig.finish().success and rig.error(0, rig.goal) < 0.002 and rig.top_speed() <= 0.25


def test_a_stop_during_a_pause_leaves_nothing_to_run_afterwards(stacking):
    rig = stacking("ur5e")
    rig.run_until("approach", 1.5)
    rig.robot.inject("pause", 60)
    run(rig, 0.6)
    rig.controller.stop(rig.sim.time)
    run(rig, 0.1)
    assert_latched_hold(rig, ErrorCode.STOPPED, "stopped")


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("ur5e", "pause", "paused for 10 s"),
        ("panda", "protective_stop", "protective stop"),
        ("so101", "controller_restart", "has not restarted"),
        ("panda", "blocked", "from its commanded position"),
        ("so101", "blocked", "from its commanded position. Check"),
    ],
)
def test_an_arm_that_does_not_follow_is_held_where_it_is(stacking, name, kind, words):
    rig = stacking(name)
    rig.run_until("approach", 2.0)
    rig.robot.inject(kind, 60)
    rig.finish()
    rig.wait(0.04)
    assert_latched_hold(rig, ErrorCode.NO_RESPONSE, words)


@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_no_command_runs_far_ahead_of_a_fast_joint_that_is_blocked(stacking, name):
    rig = stacking(name)
    rig.controller = Controller(rig.sim.profile, hardware=True)
    rig.controller.resume()
    rig.sim.data.joint(rig.profile.arm.joints[-1]).qpos += 1.5
    rig.robot.start_afresh(rig.robot.time)
    rig.controller.start(rig.sim.time, Instruction("", ""), rig.scene)
    rig.run_until("retreat", 0.8)
    rig.robot.inject("blocked", 60)
    while rig.controller.busy:
        rig.sent.clear()
        now = rig.sim.time
        rig.step()
        for command in rig.sent:
            due = np.searchsorted(command.start + command.times, now)
            assert np.abs(command.positions[due] - rig.arm).max() < 0.09
    assert rig.controller.outcome.code == ErrorCode.NO_RESPONSE


@pytest.mark.parametrize(("name", "delay"), [("panda", 1.0), ("so101", 1.5), ("so101", 0.0)])
def test_frozen_joint_states_do_not_call_the_arm_back(stacking, name, delay):
    rig = stacking(name)
    rig.run_until("carry", delay)
    frozen = rig.joint_state()
    rig.joint_state = lambda: replace(frozen, stamp=rig.sim.time)
    rig.finish()
    rig.wait(0.1)
    assert_latched_hold(rig, ErrorCode.NO_RESPONSE, "joint states are frozen")
    assert rig.moving_until() - frozen.stamp < 1.0 and rig.top_speed() <= 0.25


@pytest.mark.parametrize("fault", ["blocked", "frozen"])
@pytest.mark.parametrize(("name", "count"), [("panda", 1e-4), ("ur5e", 1e-4), ("so101", 0.0015)])
def test_an_arm_that_is_not_seen_to_set_off_is_held_without_a_lunge(stacking, name, count, fault):
    """Encoders that do not flicker look the same in either case."""
    rig = stacking(name)
    start = rig.arm
    rig.joint_state = lambda: in_counts(rig, start if fault == "frozen" else rig.arm, count)
    if fault == "blocked":
        rig.robot.inject("blocked", 60)
    assert "does not set off" in rig.finish().message and rig.controller.stopped
    rig.wait(0.1)
    rig.robot.inject("none", 0)
    run(rig, 0.6)
    strayed = max(np.abs(joints - start).max() for _, joints, _ in rig.log)
    assert strayed < (0.005 if fault == "blocked" else 0.04 + rig.driver.backlash)
    assert np.abs(rig.arm - start).max() < 0.005 + rig.driver.backlash and rig.top_speed() <= 0.25


def test_an_arm_whose_encoders_do_not_flicker_still_does_its_work(stacking):
    rig = stacking("so101")
    rig.joint_state = lambda: in_counts(rig, rig.arm, 0.0015)
    assert rig.finish().success and rig.error(0, rig.goal) < 0.003 and rig.top_speed() <= 0.25


def test_an_arm_that_keeps_trembling_does_not_hang_the_goal(stacking):
    rig = stacking("panda")
    rig.run_until("approach")

    def trembling():
        state = rig.sim.joint_state()
        state.positions["panda_joint7"] += 0.004 * rig.rng.choice([-1, 1]) * rig.rng.random()
        state.positions["panda_joint6"] += 0.004 * np.sin(80 * state.stamp)
        return state

    rig.joint_state = trembling
    assert "do not come to rest" in rig.finish().message


def test_a_camera_that_fails_in_mid_motion_ends_it(stacking):
    rig = stacking("panda")
    rig.run_until("carry", 0.2)
    last = replace(rig.scene, fault="the images are blank")
    rig.perceive = lambda: last
    assert_latched_hold(rig, ErrorCode.STALE_SENSOR, "the images are blank")
    assert rig.moving_until() - last.stamp < 1.5 and rig.sim.truth()[0].bottom > 0.01


@pytest.mark.parametrize("views", [1, 2])
def test_something_new_halts_the_arm_at_once_and_ends_the_move_if_it_stays(stacking, views):
    rig = stacking("panda")
    rig.run_until("carry", 0.5)
    hands, perceive = [SceneObject(9, "object", "", (0.65, -0.25, 0.1))] * views, rig.perceive
    rig.perceive = lambda: perceive().with_objects(*[hands.pop()] if hands else [])
    while len(hands) == views:
        rig.step()
    seen = rig.sent[-1]
    run(rig, 0.16)
    assert rig.sent[-1] is seen
    if views == 1:
        assert rig.finish().success
    else:
        assert_latched_hold(rig, ErrorCode.STOPPED, "entered the work area, at (0.65, -0.25)")


def test_something_that_enters_between_two_subgoals_holds_the_arm(stacking):
    rig = stacking("panda")
    assert rig.finish().success
    perceive = rig.perceive

    def next_move(*new):
        """Whether the arm sets off. It is then called back."""
        rig.perceive = lambda: perceive().with_objects(*new)
        run(rig, 0.2)
        rig.start(0, (0.42, -0.12, 0.02))
        run(rig, 0.3)
        moving = rig.controller.phase in ("approach", "retreat")
        rig.controller.cancel(rig.sim.time)
        rig.finish()
        return moving

    uncovered = SceneObject(8, "cube", "blue", (0.35, 0.25, 0.02))
    forearm = SceneObject(9, "object", "", (0.6, -0.25, 0.025), (0.25, 0.07, 0.05))
    assert next_move(uncovered) and not rig.controller.stopped
    assert not next_move(uncovered, forearm) and rig.controller.stopped
    assert "entered the work area, at (0.60, -0.25)" in rig.controller.outcome.message
    rig.controller.resume()
    assert next_move(uncovered, forearm)
    # After a long rest, it is the user who has laid the table anew.
    run(rig, 5.1)
    assert next_move(uncovered, replace(forearm, id=10, position=(0.6, 0.25, 0.025)))


@pytest.mark.parametrize(("phase", "seconds"), [("carry", 0.7), ("grasp", 3.0)])
def test_a_frozen_low_level_sends_nothing_when_it_thaws(stacking, phase, seconds):
    rig = stacking("panda")
    rig.run_until(phase, 0.1)
    rig.wait(seconds)
    rig.sent.clear()
    rig.finish()
    assert not rig.sent
    assert_latched_hold(rig, ErrorCode.NO_RESPONSE, f"frozen for {seconds:.1f} s")


def test_a_goal_that_waited_out_a_freeze_is_turned_down(stacking):
    rig = stacking("panda")
    rig.controller.cancel(rig.sim.time)
    rig.finish()
    rig.wait(3.0)
    rig.step()
    assert "may be old" in rig.move(0, rig.goal).message and not rig.sent


def test_a_command_that_was_made_too_slowly_is_withheld_and_the_move_goes_on(stacking):
    rig = stacking("panda")
    rig.run_until("carry", 1.0)
    commands = rig.controller.step(rig.sim.time, rig.joint_state(), rig.scene)
    assert commands and not rig.controller.still_valid(commands, 0.3)
    rig.wait(0.3)
    assert rig.finish().success and rig.top_speed() <= 0.25


def test_time_that_jumps_back_ends_in_a_hold_on_the_path(stacking):
    rig = stacking("ur5e")
    rig.run_until("approach", 1.5)
    before, jumped = rig.sent[-1], rig.sim.time - 100
    joints = replace(rig.joint_state(), stamp=jumped)
    again = rig.controller.step(jumped, joints, rig.scene)[-1]
    assert again.start == 0
    assert again.positions[-1] == pytest.approx(before.positions[-1], abs=0.02)
    while rig.controller.busy:
        jumped += Controller.PERIOD
        rig.controller.step(jumped, replace(joints, stamp=jumped), rig.scene)
    outcome = rig.controller.outcome
    assert outcome.code == ErrorCode.STALE_SENSOR and "jumped back by 99.98 s" in outcome.message


@pytest.mark.parametrize("name", ["panda", "ur5e"])
@pytest.mark.parametrize("back", [True, False])
@pytest.mark.parametrize(("after", "late"), [(0.1, 0.08), (0.3, 0.04), (0.6, 0.08)])
def test_a_jump_of_the_drivers_clock_that_is_heard_late_causes_no_lunge(
    stacking, name, back, after, late
):
    """A late joint state also makes the new skew seem smaller than it is."""
    rig = stacking(name)
    if not back:
        rig.wait(6)  # Or its stamps would be negative.
        rig.scene = rig.perceive()
        rig.robot.faults.begin("clock_jump", 100)
        rig.skew -= 5
    rig.run_until("approach", after)
    rig.robot.faults.begin("clock_jump" if back else "none", 100)
    run(rig, late + Controller.PERIOD)
    rig.jump = (-5 if back else 5) - late
    outcome, ended = rig.finish(), rig.sim.time
    rig.wait(1)
    assert outcome.code == ErrorCode.STALE_SENSOR and "clock jumped" in outcome.message
    assert rig.top_speed() <= 0.25 and rig.moving_until() <= ended


def test_a_stop_time_that_the_driver_rules_out_is_refused(profile):
    slow = profile.model_copy(update={"driver": Driver(latency=0.1, servo_lag=0.1)})
    with pytest.raises(DocumentError, match=r"safety.stop_time: must be at least 0\.44 s"):
        Controller(slow, hardware=True)


@pytest.mark.parametrize(("loss", "patience"), [(0.0, 0.04), (0.3, 0.08)])
def test_a_heartbeat_is_late_by_the_standard_of_its_link(loss, patience):
    heartbeat, times = PlannerHeartbeat(timeout=2.0), np.arange(200) * 0.02
    assert heartbeat.restrict(1e6, ALL_WELL) == ALL_WELL
    for time in times[np.random.default_rng(0).random(200) >= loss]:
        heartbeat.beat(time)
    assert heartbeat.restrict(time + patience - 0.001, ALL_WELL) == ALL_WELL
    assert heartbeat.restrict(time + 1.5 * patience + 0.001, ALL_WELL) == DriverStatus(
        may_move=False
    )
    assert "stopped for 2.1 s" in heartbeat.restrict(time + 2.1, ALL_WELL).fault.message
