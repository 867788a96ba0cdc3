from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from ta_core.errors import ErrorCode, TaskError
from ta_core.kinematics import Kinematics
from ta_core.profile.driver import Safety
from ta_core.signals import Trajectory
from ta_low_level.control.safety import SafetyFilter
from ta_low_level.control.stream import Stream
from ta_low_level.driver.adapter import RobotState
from ta_low_level.routes import hand_pose
from ta_low_level.routes.motion import TICK, peaks
from ta_low_level.routes.pace import pace_of
from ta_low_level.routes.timing import Stroke, Timing

NOW = 10.0


@pytest.fixture(scope="module")
def kinematics(profile):
    return Kinematics(profile)


class Gate:
    def __init__(self, profile, kinematics, hardware=False):
        self.profile, self.home = profile, np.array(profile.arm.home)
        self.filter = SafetyFilter(profile, kinematics, hardware)
        self.state = RobotState(NOW, self.home, 0.08)

    def command(self, shift, seconds):
        """A pause, and then one cubic from rest to rest."""
        positions = self.state.arm + np.outer([0, 0, 1], shift)
        times = np.array([0, 0.1, 0.1 + seconds])
        return Trajectory(self.profile.arm.joints, times, positions, 0 * positions, NOW)

    def verdict(self, command, now=NOW):
        try:
            self.filter.check_arm(now, command, self.state)
        except TaskError as error:
            assert error.code == ErrorCode.UNSAFE_COMMAND
            return error.message
        return "passed"


@pytest.fixture
def gate(profile, kinematics):
    return Gate(profile, kinematics)


@pytest.mark.parametrize(
    ("joint", "shift", "seconds", "verdict"),
    [
        (0, 0.5, 1.0, "passed"),
        (0, 2.5, 1.5, "panda_joint1 to 115% of its speed limit"),
        (1, 0.1, 0.2, "panda_joint2 to 200% of its acceleration limit"),
        (1, 0.2, 0.5, "panda_joint2 to 128% of its jerk limit"),
        (6, 2.2, 2.0, "panda_joint7 past its position limit"),
        (0, 0.5, 5.0, "does not end at rest within"),
        (0, np.nan, 1.0, "not a number"),
        (0, 0.5, 0.0, "times that do not rise"),
    ],
)
def test_each_limit_is_named(gate, joint, shift, seconds, verdict):
    assert verdict in gate.verdict(gate.command(np.eye(7)[joint] * shift, seconds))


def test_a_malformed_command_is_refused(gate):
    good = gate.command(np.full(7, 0.1), 1.0)
    assert "joints" in gate.verdict(replace(good, joints=good.joints[::-1]))
    assert "two points" in gate.verdict(replace(good, velocities=good.velocities[:, :6]))
    assert "at rest" in gate.verdict(replace(good, velocities=good.velocities + 0.01))


@pytest.mark.parametrize(("height", "verdict"), [(0.013, "passed"), (0.009, "into the table")])
def test_the_fingertips_stay_above_the_table(gate, kinematics, height, verdict):
    low = kinematics.inverse(hand_pose(0.5, 0, height, -np.pi / 2), gate.home)
    assert verdict in gate.verdict(gate.command(low - gate.home, 2.0))


def test_a_command_must_continue_what_the_arm_is_doing(gate):
    first = gate.command(np.full(7, 0.3), 1.0)
    assert "standing where it is" in gate.verdict(replace(first, positions=first.positions + 0.02))
    assert "standing where it is" in gate.verdict(first, NOW + 0.5)
    assert gate.verdict(first) == "passed"
    assert gate.verdict(first, NOW + 0.5) == "passed"
    gate.state = RobotState(NOW + 0.6, gate.home + 0.15, 0.08)
    freeze = replace(gate.command(np.zeros(7), 1.0), start=NOW + 0.6)
    assert "motion under way" in gate.verdict(freeze, NOW + 0.6)
    # The arm has been pushed away from where the first command left it.
    onward = replace(first, positions=first.positions + 0.3, start=NOW + 5)
    assert "standing where it is" in gate.verdict(onward, NOW + 5)


@pytest.mark.parametrize("opening", [-0.01, 0.09, np.nan])
def test_the_fingers_stay_in_their_range(gate, opening):
    with pytest.raises(TaskError, match="opens the fingers"):
        gate.filter.check_fingers(opening)


def test_peaks_agree_with_dense_sampling():
    rng = np.random.default_rng(0)
    for _ in range(100):
        times = np.cumsum(rng.uniform(0.05, 0.3, 5))
        positions, velocities = rng.normal(size=(2, 5, 3))
        curve = CubicHermiteSpline(times, positions, velocities)
        dense = np.linspace(times[:-1] + 1e-9, times[1:] - 1e-9, 500).ravel()
        sampled = np.array([np.abs(curve(dense, order)).max(axis=0) for order in (1, 2, 3)])
        found = peaks(times, positions, velocities)
        assert found[:2] == pytest.approx(sampled[:2], rel=1e-3)
        assert (found[2] >= sampled[2] * 0.999).all()


@pytest.mark.parametrize("hardware", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_a_stream_passes_the_filter_and_keeps_to_its_path(profile, kinematics, seed, hardware):
    """However unevenly it is called, whichever commands are withheld, and whenever it brakes."""
    gate, rng = Gate(profile, kinematics, hardware), np.random.default_rng(seed)
    spread = np.array([1.5, 0.4, 0.8, 0.4, 1.0, 1.0, 1.5]) * rng.choice([0.02, 0.3, 1.0])
    spread /= 2 if hardware else 1
    corners = [gate.home, *(gate.home + rng.uniform(-spread, spread, (3, 7)))]
    strokes = [Stroke(np.array(corners[i : i + 2]), lead_in=0.2, lead_out=0.2) for i in range(3)]
    motion, now = Timing(profile, kinematics, hardware).blend(strokes), NOW
    path = motion.curve(np.linspace(0, motion.duration, 4000))
    assert motion.positions[-1] == pytest.approx(corners[-1])
    sent = []

    def send(command):
        assert gate.verdict(command, now) == "passed"
        assert np.abs(path - command.positions[-1]).max(axis=1).min() < 0.002
        assert command.start <= now - 2 * TICK
        assert not hardware or command.start + command.times[-1] - now < profile.safety.stop_time
        sent.append(command)

    stream = Stream(profile.arm, pace_of(profile, hardware), send)
    stream.play(now, motion)
    brake_at = now + rng.uniform(0, motion.duration) if seed % 2 else np.inf
    while not stream.finished(now):
        if sent and rng.random() < 0.05:
            stream.retract()
            gate.filter.retract()
        sent.clear()
        now += rng.uniform(0.001, 0.05) if rng.random() < 0.97 else rng.uniform(0.1, 1.0)
        gate.state = RobotState(now, stream.end_position, 0.08)
        if now > brake_at:
            stream.pause(now)
            stream.abandon()
        stream.advance(now)
        assert now < NOW + 120
    assert seed % 2 or stream.end_position == pytest.approx(corners[-1], abs=1e-5)


@pytest.mark.parametrize(("turn", "verdict"), [(0.04, "passed"), (0.06, "over the limit of 0.25")])
def test_on_hardware_the_tool_is_slow_and_commands_are_short(profile, kinematics, turn, verdict):
    agile = profile.arm.model_copy(update={"max_jerk": (1e5,) * 7, "max_acceleration": (50,) * 7})
    gate = Gate(profile.model_copy(update={"arm": agile}), kinematics, hardware=True)
    command = gate.command(np.eye(7)[0] * turn, 0.14)
    assert "at rest within 0.28 s" in gate.verdict(replace(command, times=command.times * 1.5))
    assert verdict in gate.verdict(command)


def test_the_arm_stays_out_of_a_keep_out_box_but_may_leave_one(profile, kinematics):
    safety = Safety(keep_out=[{"name": "lamp", "x": (0, 0.6), "y": (0.2, 0.4), "z": (0, 0.8)}])
    gate = Gate(profile.model_copy(update={"safety": safety}), kinematics)
    turn = np.eye(7)[0]
    assert "keep-out box 'lamp'" in gate.verdict(gate.command(0.5 * turn, 1.0))
    gate.state = RobotState(NOW, gate.home + 0.3 * turn, 0.08)
    assert "keep-out box 'lamp'" in gate.verdict(gate.command(0.1 * turn, 1.0))
    assert gate.verdict(gate.command(-0.3 * turn, 1.0)) == "passed"


def test_an_arm_that_touches_the_table_may_rise_but_not_sink(gate, kinematics):
    def at(height):
        return kinematics.inverse(hand_pose(0.5, 0, height, -np.pi / 2), gate.home)

    gate.state = RobotState(NOW, at(0.009), 0.08)
    assert "further into the table" in gate.verdict(gate.command(at(0.0) - at(0.009), 1.0))
    assert gate.verdict(gate.command(at(0.05) - at(0.009), 1.0)) == "passed"
