"""The hardware mode and the real launch's nodes, as processes on the wall clock.

A busy machine rightly makes the stack hold the arm, so nothing here needs a task to succeed.
"""

import numpy as np
from ta_core.errors import ErrorCode
from ta_tools.probe import PATIENCE
from ta_tools.robustness.rig import launched

TASK = "stack the red cube on the blue cube"


def test_nothing_moves_until_resume_and_a_fault_is_named(tmp_path):
    with launched("panda", tmp_path / "log") as rig:

        def attempt():
            goal = rig.client.send(TASK)
            assert rig.wait(PATIENCE, goal.poll)
            return goal.poll()

        rig.stop()
        assert any(attempt().code == ErrorCode.STOPPED for _ in range(20))
        assert rig.moving_for == 0

        for _ in range(20):
            rig.resume()
            goal = rig.client.send(TASK)
            assert rig.wait(PATIENCE, lambda goal=goal: goal.poll() or rig.moving_for > 0.2)
            if rig.moving_for > 0.2:
                break
        assert rig.call("sim/fault", kind="nan_joints", seconds=3600.0).success
        assert rig.wait(PATIENCE, lambda: goal.poll() and not rig.moving)
        assert not goal.poll().success and rig.moving_for > 0.2 and rig.monitor.commands > 0
        rig.resume()
        assert any("joint" in attempt().message for _ in range(20))
        assert np.allclose([cube.bottom for cube in rig.truth], 0, atol=0.001)
