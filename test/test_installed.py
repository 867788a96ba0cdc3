"""The Python packages as colcon installs them without links, once their sources are deleted."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import ta_interfaces
from ta_bringup.nodes import simulated_stack
from ta_learning.hub import MODELS
from wheel_backend import pack

SOURCES = Path(__file__).parents[1] / "ros2_ws/src"
PACKAGES = sorted(script.parent.name for script in SOURCES.glob("*/setup.py"))
LIBRARIES = Path("lib", f"python{sysconfig.get_python_version()}", "site-packages")
CUBES = [
    {"name": "a", "shape": "cube", "color": "red", "position": [0.45, -0.1, 0.02]},
    {"name": "b", "shape": "cube", "color": "blue", "position": [0.55, 0.1, 0.02]},
]


def without_our_packages():
    """The environment, in which only the messages are left of this project."""
    others = [
        folder
        for folder in os.environ.get("PYTHONPATH", "").split(":")
        if not any(Path(folder).glob("ta[_-]*"))
    ]
    messages = Path(ta_interfaces.__file__).parents[1]
    return os.environ | {"PYTHONPATH": ":".join([str(messages), *filter(None, others)])}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in files if path.name != "COMMIT"}


@pytest.fixture(scope="module")
def colcon_install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    left_out = shutil.ignore_patterns("ta_interfaces", "__pycache__")
    shutil.copytree(SOURCES, folder / "src", symlinks=True, ignore=left_out)
    build = [sys.executable, "-m", "colcon", "build", "--merge-install"]
    subprocess.run(build, cwd=folder, env=without_our_packages(), check=True)
    shutil.rmtree(folder / "src")
    shutil.rmtree(folder / "build")
    return folder / "install"


@pytest.fixture(scope="module")
def pip_install(colcon_install, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    wheel = pack(colcon_install, folder, "kilted")
    subprocess.run([*pip, "--ignore-installed", "--prefix", folder, wheel], check=True)
    return folder


@pytest.fixture(params=["colcon_install", "pip_install"])
def install(request):
    return request.getfixturevalue(request.param)


def test_every_file_of_every_package_is_installed(install):
    assert len(PACKAGES) == 11
    for name in PACKAGES:
        source, installed = contents(SOURCES / name / name), contents(install / LIBRARIES / name)
        assert [path for path in source if installed.get(path) != source[path]] == []


def test_ros_finds_every_package_launch_file_and_node(install):
    index = install / "share/ament_index/resource_index/packages"
    assert sorted(marker.name for marker in index.iterdir()) == PACKAGES
    assert contents(install / "share/ta_bringup/launch") == contents(SOURCES / "ta_bringup/launch")
    for node in simulated_stack({"web": "true"}).nodes:
        package, _, name = node.partition(".")
        assert os.access(install / "lib" / package / (name or "node"), os.X_OK)
    assert os.access(install / "bin/ta", os.X_OK)


def test_the_installed_command_does_a_task_from_any_folder(colcon_install, tmp_path):
    case = {"id": 0, "task": "stack the red cube on the blue cube", "scene": {"objects": CUBES}}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))
    environment = without_our_packages() | {"HF_HUB_OFFLINE": "1"}
    environment["PYTHONPATH"] += f":{colcon_install / LIBRARIES}"
    command = [colcon_install / "bin/ta", "run", "--cases", "cases.jsonl"]
    result = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))
    assert result["success"]
    assert result["final"]["a"] == pytest.approx([0.55, 0.1, 0.06], abs=0.01)


def test_set_up_downloads_every_model_that_shipped_weights_name():
    configs = [json.loads(path.read_text()) for path in SOURCES.glob("*/*/**/weights/*.json")]
    named = {config.get(key) for config in configs for key in ("lm", "backbone", "model")}
    assert {name for name in named if isinstance(name, str) and "/" in name} <= set(MODELS)
    assert len(named & set(MODELS)) >= 3
