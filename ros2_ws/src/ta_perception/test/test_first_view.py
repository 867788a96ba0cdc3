import numpy as np
import pytest
from ta_core.scene import COLORS
from ta_sim.scenes import MIXED, random_scene
from ta_tools.bench.perception_scenes import elsewhere, make_scene

SHAPES = ("cube", "cylinder", "sphere")


def tower(shapes, colors, x=0.5, y=0.1):
    levels = enumerate(zip(shapes, colors, strict=True))
    return [(shape, color, (x, y, 0.02 + 0.04 * k), {"yaw": 0.3}) for k, (shape, color) in levels]


def block(rows, columns, x=0.45, y=-0.1):
    spots = np.ndindex(rows, columns)
    return [("cube", "green", (x + 0.04 * i, y + 0.04 * j, 0.02)) for i, j in spots]


SCENES = {
    "empty": [],
    "every colour": [
        (SHAPES[k % 3], color, (0.4 + 0.15 * (k % 2), -0.25 + 0.07 * k, 0.02))
        for k, color in enumerate(COLORS)
    ],
    "sizes": [
        (shape, "blue", (x, 0.2 * k - 0.2, size / 2), {"size": size})
        for k, shape in enumerate(SHAPES)
        for x, size in ((0.38, 0.1), (0.52, 0.06), (0.64, 0.025))
    ],
    "tower of one colour": tower(["cube"] * 6, ["red"] * 6),
    "tower of many colours": tower(["cube"] * 6, list(COLORS)[2:]),
    "tower of mixed shapes": tower(["cube", "cylinder"] * 2 + ["sphere"], ["yellow"] * 5),
    "tower in front of the robot": tower(["cube"] * 6, ["cyan"] * 6, 0.3, 0.0),
    "behind a tower": [*tower(["cube"] * 3, ["red"] * 3), ("cube", "blue", (0.44, 0.135, 0.02))],
    "touching twins": block(1, 2),
    "row toward the camera": block(4, 1),
    "block of nine": block(3, 3),
    "red in red": [("bowl", "red", (0.45, 0.1, 0)), ("cube", "red", (0.48, 0.1, 0.024))],
    "full bowl": [
        ("bowl", "orange", (0.5, 0, 0)),
        ("cube", "orange", (0.475, -0.025, 0.024)),
        ("cube", "orange", (0.475, -0.025, 0.064)),
        ("cylinder", "orange", (0.475, 0.03, 0.024)),
        ("sphere", "orange", (0.53, 0.03, 0.024)),
        ("cube", "pink", (0.525, -0.025, 0.024)),
    ],
    "twin bowls and a small one": [
        ("bowl", "green", (0.4, -0.08, 0)),
        ("bowl", "green", (0.4, 0.08, 0)),
        ("bowl", "green", (0.6, 0.2, 0), {"size": 0.1}),
    ],
    "a small base under an overhang": [
        ("cube", "green", (0.5, 0, 0.015), {"size": 0.03}),
        ("cube", "red", (0.5, 0, 0.057), {"size": 0.054, "yaw": 0.3}),
    ],
    "a crooked stack": [
        ("cube", "blue", (0.5, 0, 0.028), {"size": 0.056, "yaw": 0.5}),
        ("cube", "green", (0.504, -0.004, 0.0795), {"size": 0.047, "yaw": -0.2}),
        ("cube", "green", (0.506, 0, 0.12), {"size": 0.034, "yaw": 0.3}),
    ],
    "outside the work area": [
        ("cube", "red", (0.25, -0.34, 0.02)),
        ("sphere", "blue", (0.74, 0.33, 0.02)),
    ],
}


@pytest.mark.parametrize("name", SCENES)
def test_reads_the_scene_from_one_frame(make_table, name):
    make_table(SCENES[name]).assert_accurate()


@pytest.mark.parametrize("seed", range(6))
def test_reads_random_scenes(make_table, profile, seed):
    rng, bowls = np.random.default_rng(seed), seed % 3
    options = {"shapes": MIXED, "bowls": bowls, "stacks": 2, "twins": 2}
    make_table(random_scene(rng, profile.workspace, 12 - 2 * bowls, **options)).assert_accurate()


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ("cube", (0.1, 0.06, 0.02)),
        ("cube", (0.04, 0.04, 0.06)),
        ("cube", (0.012, 0.012, 0.012)),
        ("cylinder", (0.08, 0.08, 0.02)),
    ],
)
def test_what_fits_no_shape_is_one_obstacle(make_table, shape, size):
    odd = (shape, "purple", (0.5, 0.1, size[2] / 2), {"size": size, "yaw": 0.4})
    table = make_table([odd, ("cube", "purple", (0.5, -0.1, 0.02))])
    for scene in (table.scene, table.look()):
        assert sorted(o.label for o in scene) == ["cube", "object"]
        obstacle = table.seen(0)
        assert obstacle.position == pytest.approx(odd[2], abs=0.005)
        assert sorted(obstacle.extents) == pytest.approx(sorted(size), abs=0.006)


@pytest.mark.parametrize("number", [15, 20, 30, 31, 35])
def test_a_coarse_camera_tells_a_lone_cube_from_a_cylinder(make_table, profile, number):
    coarse = elsewhere(profile, [201, number])
    assert coarse.camera.height == 240
    table = make_table(make_scene("random", [201, number], profile.workspace), profile=coarse)
    truth = table.sim.truth()
    assert [table.seen(real.id).label for real in truth] == [real.label for real in truth]
