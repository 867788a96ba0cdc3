"""The closed forms, against stepping along each ray."""

import numpy as np
import pytest
from ta_core.scene import COLORS
from ta_perception.image.colors import NAMES, classify
from ta_perception.solids.solid import CONVEX, distance, passing, span

DEPTHS = np.linspace(0.8, 1.2, 4001)[:, None]
HALF = np.array(0.03)


def random_rays(seed):
    rng = np.random.default_rng(seed)
    origin = rng.normal(size=(3, 1))
    origin /= np.linalg.norm(origin)
    return origin, rng.uniform(-0.06, 0.06, (3, 300)) - origin


def stepped(label, origin, rays):
    return distance(label, tuple(origin[:, None] + DEPTHS * rays[:, None]), HALF)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("label", CONVEX)
def test_rays_enter_where_the_distance_turns_negative(label, seed):
    origin, rays = random_rays(seed)
    steps = stepped(label, origin, rays)
    enter, leave = span(label, tuple(origin), tuple(rays), HALF)
    hits, misses = steps.min(axis=0) < -1e-4, steps.min(axis=0) > 1e-4
    assert min(hits.sum(), misses.sum()) > 20
    assert (enter >= leave)[misses].all()
    assert enter[hits] == pytest.approx(DEPTHS[(steps < 0).argmax(axis=0), 0][hits], abs=2e-4)


@pytest.mark.parametrize("end", [0.97, 1.0, 1.2])
@pytest.mark.parametrize("label", ["cube", "sphere"])
def test_passing_is_the_least_distance_along_a_ray(label, end):
    origin, rays = random_rays(4)
    least = stepped(label, origin, rays)[DEPTHS[:, 0] <= end].min(axis=0)
    found = passing(label, tuple(origin), tuple(rays), HALF, np.array(end))
    assert found == pytest.approx(least, abs=2e-4)


@pytest.mark.parametrize("light", [0.3, 0.6, 1.0])
def test_colours_keep_their_names_in_the_shade(light):
    image = (255 * light * np.array([[(1, 1, 1), *COLORS.values()]])).astype(np.uint8)
    assert [NAMES[index] for index in classify(image)[0]] == list(NAMES)
