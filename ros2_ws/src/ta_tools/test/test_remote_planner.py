"""The trials of the planner on another host, in a process of their own.

Fast DDS lists a process's network devices once, so a client here would miss the namespace's.
"""

import subprocess
import sys
from pathlib import Path

import pytest


def test_the_planner_works_across_a_bad_link_and_the_arm_holds_when_it_is_cut():
    trials = Path(__file__).with_name("remote_planner_trials.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(trials)]
    run = subprocess.run(command, capture_output=True, text=True)
    if "2 skipped" in run.stdout:
        pytest.skip("making network namespaces takes root")
    assert run.returncode == 0 and "2 passed" in run.stdout, run.stdout + run.stderr
