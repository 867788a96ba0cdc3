"""The simulator's physics, driven as a real arm would be."""

import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.kinematics import Kinematics
from ta_core.profile import load_profile
from ta_core.scene import BOWL_FLOOR
from ta_core.signals import Trajectory
from ta_sim.scenes import MIXED, parse_scene, random_scene
from ta_sim.simulator import Simulator

PROFILE = load_profile(robot_path("panda"))
KINEMATICS = Kinematics(PROFILE)
GRASPABLE = ["cube", "cylinder", "sphere"]


def world(*objects):
    described = [
        {"name": f"o{i}", "shape": shape, "color": "red", "position": position}
        for i, (shape, position) in enumerate(objects)
    ]
    return Simulator(PROFILE, parse_scene({"objects": described}))


def arm_positions(sim):
    return np.array([sim.joint_state().positions[joint] for joint in PROFILE.arm.joints])


def opening(sim):
    return sum(sim.joint_state().positions[joint] for joint in PROFILE.gripper.joints)


def send(sim, joints, goal, seconds):
    goal = np.array([goal], float)
    assert sim.command(Trajectory(joints, np.array([seconds]), goal, 0 * goal)) == ""


def reach(sim, position, seconds=1.0):
    pose = np.diag([1.0, -1, -1, 1])
    pose[:3, 3] = position
    send(sim, PROFILE.arm.joints, KINEMATICS.inverse(pose, arm_positions(sim)), seconds)
    sim.advance(seconds)


def grip(sim, width, seconds=0.7):
    send(sim, PROFILE.gripper.joints, [width / 2] * 2, 0.0)
    sim.advance(seconds)


def pick(sim, x, y):
    reach(sim, (x, y, 0.1))
    reach(sim, (x, y, 0.02), 0.4)
    grip(sim, 0)
    reach(sim, (x, y, 0.12), 0.3)


def test_the_tool_tracks_within_a_millimetre_at_full_speed():
    sim = world()
    start = arm_positions(sim)
    stroke = np.array([1.3, 0.9, -0.5, 1.2, 0.8, 0.7, -1.5])
    send(sim, PROFILE.arm.joints, start + stroke, 0.9)
    for share in np.linspace(0.02, 1, 50):
        sim.advance(0.018)
        desired = start + stroke * (3 * share**2 - 2 * share**3)
        error = KINEMATICS.forward(desired) - KINEMATICS.forward(arm_positions(sim))
        assert np.linalg.norm(error[:3, 3]) < 0.001


def test_the_arm_does_not_sag():
    sim = world()
    sim.advance(5)
    assert arm_positions(sim) == pytest.approx(PROFILE.arm.home, abs=1e-6)


@pytest.mark.parametrize("shape", GRASPABLE)
def test_a_grasp_holds_through_a_fast_swing_and_a_long_wait(shape):
    sim = world((shape, [0.45, -0.25, 0.02]))
    pick(sim, 0.45, -0.25)
    reach(sim, (0.55, 0.25, 0.15), 0.65)
    sim.advance(10)
    assert opening(sim) == pytest.approx(0.04, abs=0.001)
    assert sim.truth()[0].position == pytest.approx((0.55, 0.25, 0.15), abs=0.001)

    grip(sim, 0.08, 0.2)
    assert sim.truth()[0].position[2] < 0.1


@pytest.mark.parametrize("shape", GRASPABLE)
@pytest.mark.parametrize(("base", "z", "top"), [("cylinder", 0.02, 0.04), ("bowl", 0, BOWL_FLOOR)])
def test_what_is_gently_placed_stays(shape, base, z, top):
    sim = world((shape, [0.45, -0.2, 0.02]), (base, [0.55, 0.1, z]))
    pick(sim, 0.45, -0.2)
    reach(sim, (0.555, 0.1, 0.12))
    reach(sim, (0.555, 0.1, top + 0.022), 0.4)
    grip(sim, 0.056)
    reach(sim, (0.555, 0.1, 0.15), 0.4)
    sim.advance(20)
    assert sim.truth()[0].position == pytest.approx((0.555, 0.1, top + 0.02), abs=0.002)


def test_the_fingers_keep_to_their_speed_and_force():
    sim = world(("cube", [0.5, 0, 0.02]))
    reach(sim, (0.5, 0, 0.1))
    reach(sim, (0.5, 0, 0.02), 0.4)
    grip(sim, 0, 0.2)
    assert opening(sim) == pytest.approx(0.08 - 2 * 0.2 * PROFILE.gripper.speed, abs=0.002)
    sim.advance(1)
    for joint in PROFILE.gripper.joints:
        assert sim.data.joint(joint).qfrc_actuator == pytest.approx(-PROFILE.gripper.force)


def test_a_tower_of_six_stands():
    shapes = ["cube", "cylinder", "cylinder", "cube", "cylinder", "sphere"]
    sim = world(*[(s, [0.5 + 0.002 * (i % 2), 0, 0.02 + 0.04 * i]) for i, s in enumerate(shapes)])
    sim.advance(30)
    assert sim.truth()[5].position == pytest.approx((0.502, 0, 0.22), abs=0.001)


@pytest.mark.parametrize("seed", range(10))
def test_random_scenes_are_as_asked_and_stay_at_rest(seed):
    rng, workspace = np.random.default_rng(seed), PROFILE.workspace
    spec = random_scene(rng, workspace, 12, shapes=MIXED, bowls=seed % 3, stacks=2, twins=2)
    sim, start = Simulator(PROFILE, spec), spec.as_scene()
    sim.advance(2)
    assert sum(o.is_container for o in start) == seed % 3
    assert sum(start.support(o) is not None for o in start) == 2
    assert len({(o.label, o.color) for o in start}) == 10
    for item in sim.truth():
        assert workspace.inset(np.array(item.xy)) > item.width / 2
        assert item.position == pytest.approx(start[item.id].position, abs=0.0005)


@pytest.mark.parametrize("shape", GRASPABLE)
def test_a_shove_slides_an_object_without_a_jump(shape):
    sim = world((shape, [0.5, 0, 0.02]))
    assert sim.disturb("o0", (0.06, -0.08)) == "o0"
    path = [sim.truth()[0].position]
    for _ in range(200):
        sim.advance(0.01)
        path.append(sim.truth()[0].position)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.006
    assert path[-1] == pytest.approx((0.56, -0.08, 0.02), abs=0.008)


def test_a_bowl_stops_what_is_shoved_inside_it():
    sim = world(("sphere", [0.5, 0, 0.024]), ("bowl", [0.5, 0, 0]))
    sim.disturb("o0", (0.06, 0))
    sim.advance(2)
    assert 0.03 < sim.truth()[0].gap(sim.truth()[1]) < 0.06


def test_bad_shoves_are_refused():
    sim = world(("cube", [0.5, 0.2, 0.02]), ("bowl", [0.5, 0, 0]))
    with pytest.raises(ValueError, match="choose one of o0"):
        sim.disturb("o1")
    with pytest.raises(ValueError, match="in metres"):
        sim.disturb("o0", (np.nan, 0))
    assert sim.disturb() == "o0"


def test_time_rises_across_resets_and_keeps_fractions_of_a_step():
    sim = world(("cube", [0.5, 0, 0.02]))
    reach(sim, (0.5, 0.2, 0.2))
    sim.reset(sim.scene_spec, 1)
    for _ in range(30):
        sim.advance(1 / 30)
    assert sim.time == pytest.approx(2)
    assert arm_positions(sim) == pytest.approx(PROFILE.arm.home, abs=1e-6)
