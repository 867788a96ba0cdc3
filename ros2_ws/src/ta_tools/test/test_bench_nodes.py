"""The benchmarks of the running nodes give what their tables need. No time is judged here."""

import json
import shutil
import subprocess

import pytest
from ta_tools.cli import COMMAND
from ta_tools.reproduce.experiment import experiments
from ta_tools.reproduce.tables import MISSING, fill

needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("stack", "success_rate"), pytest.param("speed", "as_expected", marks=needs_browser)],
)
def test_a_tiny_run_succeeds_and_fills_its_tables(name, verdict):
    experiment = experiments()[name]
    job = next(job for job in experiment.jobs(quick=True, seeds=[0]) if job.step == "small")
    figures = json.loads(subprocess.check_output([*COMMAND, *job.words]))
    assert figures[verdict] == 1
    each = {f"{step}.{key}": [value] for step in experiment.steps for key, value in figures.items()}
    assert not any(MISSING in fill(table, each) for table in experiment.tables)
