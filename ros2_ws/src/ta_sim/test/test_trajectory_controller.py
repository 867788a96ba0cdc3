from dataclasses import replace

import numpy as np
import pytest
from ta_core.signals import Trajectory
from ta_sim.trajectory_controller import TrajectoryController

GOOD = Trajectory(("a", "b"), np.array([2.0]), np.array([[1.0, -2.0]]), np.zeros((1, 2)))


def following(trajectory, now=10.0):
    controller = TrajectoryController(("a", "b"), np.zeros(2))
    assert controller.command(now, trajectory) == ""
    return controller


def positions(controller, *times):
    return controller.sample(np.array(times))[0]


def test_it_runs_a_cubic_to_the_point_and_holds_it():
    expected = np.outer([0, 0.15625, 0.5, 1, 1], [1, -2])
    assert positions(following(GOOD), 10, 10.5, 11, 12, 99) == pytest.approx(expected)


def test_joints_come_in_any_order():
    assert positions(following(replace(GOOD, joints=("b", "a"))), 12)[0] == pytest.approx([-2, 1])


def test_a_stamp_in_the_past_joins_the_trajectory_midway():
    late = Trajectory(("a", "b"), np.array([0, 2.0]), np.eye(2), np.zeros((2, 2)), start=9.0)
    assert positions(following(late), 10)[0] == pytest.approx([0.5, 0.5])


def test_a_new_trajectory_takes_over_without_a_jump():
    controller = following(GOOD)
    before = controller.sample(np.array([11.0]))
    controller.command(11.0, replace(GOOD, positions=np.zeros((1, 2))))
    assert np.array(controller.sample(np.array([11.0]))[:2]) == pytest.approx(np.array(before[:2]))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"times": np.zeros(0)}, "empty"),
        ({"joints": ("a", "c")}, "joints"),
        ({"joints": ("a",)}, "joints"),
        ({"velocities": np.full((1, 2), 1e-4)}, "last velocity"),
        ({"positions": np.array([[np.nan, 0]])}, "finite"),
        ({"positions": np.zeros((1, 3))}, "lacks"),
        ({"start": 5.0}, "past"),
        ({"times": np.ones(2), "positions": np.eye(2), "velocities": np.zeros((2, 2))}, "rise"),
    ],
)
def test_a_bad_trajectory_is_dropped_and_the_old_one_goes_on(change, reason):
    controller = following(GOOD)
    assert reason in controller.command(11.0, replace(GOOD, **change))
    assert positions(controller, 12)[0] == pytest.approx([1, -2])
