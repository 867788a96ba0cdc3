import numpy as np
import pytest
from ta_bringup.data import robot_path, scene_path
from ta_core.profile import load_profile
from ta_sim.scenes import MIXED, load_scene, random_scene, scene_for

PANDA, SO101 = (load_profile(robot_path(name)).workspace for name in ("panda", "so101"))


@pytest.mark.parametrize("name", ["default", "bowls", "stacks"])
def test_a_shipped_scene_shrinks_for_a_small_arm_only(name):
    path = scene_path(name)
    drawn, small = load_scene(path).as_scene(), scene_for(path, SO101).as_scene()
    assert scene_for(path, PANDA).as_scene() == drawn
    for before, after in zip(drawn, small, strict=True):
        assert after.extents == pytest.approx(0.625 * np.array(before.extents))
        assert after.bottom == pytest.approx(0.625 * before.bottom)
        assert SO101.inset(np.array(after.xy)) > 0.015


def test_a_users_scene_stays_as_it_is_written(tmp_path):
    cube = "{name: a, shape: cube, color: red, position: [0.14, 0, 0.02]}"
    (tmp_path / "mine.yaml").write_text(f"objects: [{cube}]")
    (item,) = scene_for(tmp_path / "mine.yaml", SO101).as_scene()
    assert (item.position, item.width) == ((0.14, 0, 0.02), 0.04)


def test_a_random_scene_suits_a_small_arm():
    scene = random_scene(np.random.default_rng(0), SO101, 5, shapes=MIXED, bowls=1).as_scene()
    assert sorted(o.width for o in scene) == [0.025] * 4 + [0.1]
    assert all(SO101.inset(np.array(o.xy)) > o.width / 2 for o in scene)
