"""Which package may import which, and that whatever is imported is declared."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ROOT / "ros2_ws/src"
NODES = {
    "ta_sim",
    "ta_perception",
    "ta_language_planner",
    "ta_low_level",
    "ta_world_model",
    "ta_viz",
}
SHARED = {"ta_core", "ta_interfaces", "ta_ros", "ta_learning"}
MAY_IMPORT = {
    "ta_core": set(),
    "ta_learning": {"ta_core"},
    "ta_ros": {"ta_core", "ta_interfaces"},
    **dict.fromkeys(NODES, SHARED),
    "ta_bringup": SHARED | {"ta_sim"},  # It checks a scene file before any node starts.
    "ta_tools": SHARED | NODES | {"ta_bringup"},
}
ROS = re.compile(r"rcl\w*|rosidl_\w+|ament_\w+|launch(_\w+)?|tf2_\w+|\w+_(msgs|srvs|interfaces)")

each_package = pytest.mark.parametrize("package", sorted(MAY_IMPORT))


def imports_of(source):
    """Top-level names, wherever in the text they are imported."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names


def imported_by(package):
    files = [*(SOURCES / package / package).rglob("*.py"), *(SOURCES / package).glob("launch/*.py")]
    return set().union(*(imports_of(file.read_text()) for file in files)) - {package}


def declared_by(package):
    manifest = ElementTree.parse(SOURCES / package / "package.xml").getroot()
    return {entry.text for entry in manifest if entry.tag in ("depend", "exec_depend")}


def canonical(distribution):
    return re.sub(r"[-_.]+", "-", distribution).lower()


@pytest.fixture(scope="module")
def pinned_modules():
    text = "\n".join(file.read_text() for file in (ROOT / "requirements").glob("*.txt"))
    pins = {canonical(name) for name in re.findall(r"^([\w.-]+)==", text, re.MULTILINE)}
    modules = {pin.replace("-", "_") for pin in pins}
    for module, distributions in packages_distributions().items():
        if pins & {canonical(name) for name in distributions}:
            modules.add(module)
    return modules


def test_imports_are_found_inside_functions_too():
    source = "import os, a.b\nfrom . import c\ndef f():\n    from d.e import g"
    assert imports_of(source) == {"a", "d"}


def test_every_package_has_a_rule():
    packages = {manifest.parent.name for manifest in SOURCES.glob("*/package.xml")}
    assert packages == {*MAY_IMPORT, "ta_interfaces"}


@each_package
def test_a_package_imports_only_the_layers_below_it(package):
    assert {name for name in imported_by(package) if name.startswith("ta_")} <= MAY_IMPORT[package]


def test_the_core_imports_neither_ros_nor_torch():
    learning = {"torch", "transformers", "peft"}
    assert not {name for name in imported_by("ta_core") if name in learning or ROS.fullmatch(name)}


@each_package
def test_imported_ros_packages_are_in_the_manifest(package):
    used = {name for name in imported_by(package) if name.startswith("ta_") or ROS.fullmatch(name)}
    assert used <= declared_by(package)


@each_package
def test_imported_libraries_are_pinned(package, pinned_modules):
    libraries = {n for n in imported_by(package) if not (n.startswith("ta_") or ROS.fullmatch(n))}
    assert libraries <= pinned_modules


def test_colcon_can_order_the_packages():
    graph = {package: declared_by(package) for package in MAY_IMPORT}
    order = list(TopologicalSorter(graph).static_order())
    assert order[-1] == "ta_tools"
