"""What `pip install` runs (PEP 517): it builds the workspace with colcon, and packs it as a wheel.

The wheel is laid out as the ROS 2 wheels are, with the virtual environment as the ament prefix.
`pip install --config-settings ros=jazzy` chooses Jazzy's wheels.
"""

import os
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from pins import ROOT, pins

_SOURCES = ROOT / "ros2_ws/src"
_VERSION = ElementTree.parse(_SOURCES / "ta_tools/package.xml").findtext("version")
_NAME = f"ta_stack-{_VERSION}"
_PYTHON = f"cp{sys.version_info.major}{sys.version_info.minor}"
_TAG = f"{_PYTHON}-{_PYTHON}-{sysconfig.get_platform().replace('-', '_')}"

Settings = dict[str, str] | None


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    ros = _ros(config_settings)
    _shell('check_system; check_python "$1"; check_build_tools "$1"', sys.executable)
    return pins(ros, f"{ros}-build", "wheel")


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with TemporaryDirectory() as folder:
        return pack(_build(Path(folder)), Path(wheel_directory), _ros(config_settings)).name


def pack(install: Path, folder: Path, ros: str) -> Path:
    """Writes a wheel of a merged colcon install into the folder."""
    from wheel.wheelfile import WheelFile  # pip installs it only once it has asked what is needed.

    target = folder / f"{_NAME}-{_TAG}.whl"
    with WheelFile(target, "w") as wheel:
        for path in sorted([*install.glob("lib/**/*"), *install.glob("share/**/*")]):
            if path.is_file() and path.suffix != ".pyc":
                wheel.write(str(path), _place(path.relative_to(install)))
        wheel.write(str(ROOT / "LICENSE"), f"{_NAME}.dist-info/LICENSE")
        for name, lines in _descriptions(ros).items():
            wheel.writestr(name, "\n".join(lines) + "\n")
    return target


def _ros(settings: Settings) -> str:
    ros = (settings or {}).get("ros", "kilted")
    if ros not in ("kilted", "jazzy"):
        sys.exit(f"ros: {ros!r} is not one of kilted, jazzy")
    if "ROS_DISTRO" in os.environ:
        sys.exit("beside a sourced ROS 2, install with colcon (docs/install.md)")
    return ros


def _shell(script: str, *arguments: str | Path) -> None:
    """Runs it with the functions of build.sh. A failure has said why, and needs no traceback."""
    script = f"source scripts/platform.sh; source scripts/build.sh; {script}"
    if subprocess.run(["bash", "-ec", script, "bash", *arguments], cwd=ROOT).returncode:
        sys.exit(1)


def _build(folder: Path) -> Path:
    """Returns the install prefix."""
    libraries = Path(str(distribution("ros-rclpy").locate_file("")))
    prefix = libraries.parents[2]
    os.environ["AMENT_PREFIX_PATH"] = os.environ["CMAKE_PREFIX_PATH"] = str(prefix)
    # pip offers the build's libraries through a sitecustomize module, which colcon's own hides.
    os.environ["PYTHONPATH"] = str(libraries)
    _shell('mend_wheels "$1"', prefix)
    _shell('build_workspace "$@" --merge-install', sys.executable, _SOURCES, folder)
    return folder / "install"


def _place(path: Path) -> str:
    """Where a file of the install prefix goes in the wheel."""
    if "site-packages" in path.parts:
        return path.as_posix().partition("site-packages/")[2]
    return f"{_NAME}.data/data/{path}"


def _descriptions(ros: str) -> dict[str, list[str]]:
    """The lines of the wheel's remaining files."""
    return {
        f"{_NAME}.dist-info/METADATA": [
            "Metadata-Version: 2.1",
            "Name: ta-stack",
            f"Version: {_VERSION}",
            "Summary: Tell a robot arm what to do",
            "License: Apache-2.0",
            *(f"Requires-Dist: {pin}" for pin in pins("torch", "libraries", ros)),
        ],
        f"{_NAME}.dist-info/WHEEL": [
            "Wheel-Version: 1.0",
            "Root-Is-Purelib: false",
            f"Tag: {_TAG}",
        ],
        f"{_NAME}.dist-info/entry_points.txt": ["[console_scripts]", "ta = ta_tools.cli:main"],
        # There is no setup.bash to source, and bags need the message definitions in share/.
        "ta_stack.pth": ["import os, sys; os.environ.setdefault('AMENT_PREFIX_PATH', sys.prefix)"],
    }
