import numpy as np
import pytest
from ta_bringup.data import robot_path
from ta_core.fingers import Fingers
from ta_core.profile import load_profile
from ta_core.signals import Trajectory
from ta_sim.scenes import SceneSpec
from ta_sim.simulator import Simulator


@pytest.mark.parametrize("name", ["fr3", "ur5", "so101"])
def test_a_gripper_closes_at_its_speed_and_its_mimics_follow(name):
    profile = load_profile(robot_path(name))
    sim, fingers = Simulator(profile, SceneSpec(objects=())), Fingers(profile)
    shut = fingers.command(0.0)[None]
    assert not sim.command(Trajectory(fingers.joints, np.array([0.01]), shut, 0 * shut))
    half_way = profile.hand.max_opening / fingers.speed / 2
    sim.advance(half_way)
    opening = fingers.opening(sim.joint_state().positions)
    assert opening == pytest.approx(profile.hand.max_opening / 2, abs=0.008)
    for joint, position in fingers.positions(opening).items():
        assert sim.data.joint(joint).qpos[0] == pytest.approx(position, abs=0.002)
    sim.advance(half_way + 0.05)
    assert fingers.opening(sim.joint_state().positions) < 0.001
