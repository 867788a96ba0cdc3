"""`./ta` before it has installed anything. Nothing here reaches the network."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BASH = shutil.which("bash")
TOOLS = ("bash", "cut", "cat", "dirname", "env", "flock", "getconf", "grep", "mkdir", "readlink")
TOOLS += ("rm", "setpriv", "sha256sum", "true", "uname", "python3", "cc", "c++", "make")
# Two steps that note each run. The second holds until the test lets it go.
TOY_STEPS = r"""
set -euo pipefail
root=$PWD
source scripts/platform.sh
source scripts/steps.sh
first_inputs() { cat input; }
first_run() { mkdir -p "$venv/bin"; ln -sf "$BASH" "$venv/bin/python"; echo first | tee -a ran; }
second_inputs() { :; }
second_run() { echo second | tee -a ran; until [[ -f go ]]; do sleep 0.02; done; }
set_up first second
echo output
"""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    clone = tmp_path / "my clone"
    shutil.copytree(ROOT / "scripts", clone / "scripts")
    shutil.copy(ROOT / "ta", clone)
    (clone / "input").write_text("1")
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return clone


def run_ta(clone, changes, *words):
    """Runs it from elsewhere, with only TOOLS on PATH. `changes` replaces or removes some."""
    tools = clone.parent / "bin"
    tools.mkdir()
    for name in {*TOOLS, *changes}:
        if name not in changes:
            (tools / name).symlink_to(Path(shutil.which(name)).resolve())
        elif changes[name] is not None:
            (tools / name).write_text(f"#!{BASH}\n{changes[name]}\n")
            (tools / name).chmod(0o755)
    return subprocess.run(
        [clone / "ta", *words], env={"PATH": str(tools)}, cwd="/", capture_output=True, text=True
    )


def start_steps(clone):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        ["env", "--default-signal=INT", BASH, "-c", TOY_STEPS],
        cwd=clone,
        start_new_session=True,
        **pipes,
    )


def wait_for(process, text):
    assert any(text in line for line in process.stderr)


def steps_run(clone):
    return (clone / "ran").read_text().split()


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"uname": "echo Darwin arm64"}, "Darwin arm64 is not supported"),
        ({"uname": "echo Linux aarch64"}, "with ROS 2 sourced"),
        ({"getconf": "echo glibc 2.17"}, "glibc 2.28"),
        ({"getconf": "exit 1"}, "another C library"),
        ({"setpriv": None}, "util-linux"),
        ({"c++": None}, "apt install build-essential"),
        ({"ldconfig": "echo libc.so.6"}, "apt install libegl1"),
    ],
)
def test_an_unfit_machine_gets_one_line_and_no_install(clone, changes, advice):
    result = run_ta(clone, changes, "demo")
    [line] = result.stderr.splitlines()
    assert advice in line
    assert (result.returncode, result.stdout) == (1, "")
    assert not (clone / ".venv").exists()


def test_an_unknown_distribution_gets_one_line_and_no_install(clone):
    result = run_ta(clone, {}, "setup", "humble")
    assert (result.returncode, result.stderr) == (1, "ta: usage: ./ta setup [kilted | jazzy]\n")
    assert not list(clone.glob(".venv*"))


@pytest.mark.parametrize(("ros", "folder"), [("jazzy", ".venv-jazzy-wheels"), ("kilted", ".venv")])
def test_the_choice_of_wheels_is_kept(clone, ros, folder):
    (clone / ".venv.use-jazzy").touch()
    run_ta(clone, {"c++": None}, "setup", ros)
    script = 'root=$PWD; source scripts/steps.sh; echo "$ros $venv"'
    chosen = subprocess.check_output([BASH, "-c", script], cwd=clone, text=True)
    assert chosen == f"{ros} {clone / folder}\n"


def test_help_installs_nothing(clone):
    result = run_ta(clone, {}, "--help")
    assert result.returncode == 0
    assert "demo" in result.stdout
    assert not (clone / ".venv").exists()


def test_a_step_runs_again_only_when_its_inputs_change(clone):
    (clone / "go").touch()
    assert start_steps(clone).communicate() == ("output\n", "first\nsecond\n")
    assert start_steps(clone).communicate() == ("output\n", "")
    (clone / "input").write_text("2")
    assert start_steps(clone).communicate() == ("output\n", "first\n")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_set_up_resumes(clone, ending):
    with start_steps(clone) as process:
        wait_for(process, "second")
        os.killpg(process.pid, ending)
    assert process.returncode != 0
    (clone / "go").touch()
    output, progress = start_steps(clone).communicate()
    assert output == "output\n"
    assert "second" in progress
    assert "first" not in progress


def test_two_at_once_do_the_work_once(clone):
    early = start_steps(clone)
    try:
        wait_for(early, "second")
        late = start_steps(clone)
        wait_for(late, "waiting for another")
    finally:
        (clone / "go").touch()
    assert early.communicate()[0] == late.communicate()[0] == "output\n"
    assert steps_run(clone) == ["first", "second"]
