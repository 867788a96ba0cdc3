"""The setup.py of every Python package, each of which links to this file.

colcon runs it in the package's folder, and all else follows from what lies there.
"""

from pathlib import Path
from runpy import run_path
from xml.etree import ElementTree

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

MANIFEST = ElementTree.parse("package.xml")
NAME = MANIFEST.findtext("name", "")
PACKAGES = find_packages(include=[f"{NAME}*"])


def files(pattern: str) -> list[str]:
    return [str(path) for path in sorted(Path().glob(pattern))]


def nodes() -> list[str]:
    """`ros2 run` knows ta_viz/node.py as `node`, and ta_viz/web/node.py as `web`."""
    return [
        f"{package.partition('.')[2] or 'node'} = {package}.node:main"
        for package in PACKAGES
        if Path(*package.split("."), "node.py").is_file()
    ]


class StampedBuild(build_py):
    """An installed copy has no git to ask which commit its results come from."""

    def run(self) -> None:
        super().run()
        for script in files(f"{NAME}/reproduce/provenance.py"):
            commit = run_path(script)["commit"]()
            Path(self.build_lib, script).with_name("COMMIT").write_text(f"{commit}\n")


DATA_FILES = {
    "bin": files("bin/*"),
    "share/ament_index/resource_index/packages": [f"resource/{NAME}"],
    f"share/{NAME}": ["package.xml"],
    f"share/{NAME}/launch": files("launch/*.launch.py"),
}

setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    packages=PACKAGES,
    package_data={NAME: ["**/*"]},
    exclude_package_data={NAME: ["*.pyc"]},
    data_files=[(folder, paths) for folder, paths in DATA_FILES.items() if paths],
    entry_points={"console_scripts": nodes()},
    extras_require={"test": ["pytest"]},  # Makes `colcon test` use pytest.
    cmdclass={"build_py": StampedBuild},
    options={
        "develop": {"script_dir": f"$base/lib/{NAME}"},
        "install": {"install_scripts": f"$base/lib/{NAME}"},
        # The active venv runs a node, whichever Python ran colcon.
        "build_scripts": {"executable": "/usr/bin/env python3"},
    },
)
