"""Which package may import which, and that what is imported and what is declared agree."""

import ast
import re
import sys
from collections import Counter
from graphlib import TopologicalSorter
from importlib.metadata import distribution, packages_distributions
from pathlib import Path
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pins import GROUPS, pins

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
PINNED_BY_THEIR_PARENT = re.compile(r"mujoco-|nvidia-|cuda-|triton")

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


def names(requirements):
    return {canonicalize_name(Requirement(text).name) for text in requirements}


def pulled_in(requirements):
    """Their names and those of all that they need, by the metadata of what is installed."""
    waiting, seen = [Requirement(text) for text in requirements], set()
    while waiting:
        wanted = waiting.pop()
        key = canonicalize_name(wanted.name), frozenset(wanted.extras)
        if key not in seen:
            seen.add(key)
            extras = [{"extra": extra} for extra in ("", *wanted.extras)]
            needs = map(Requirement, distribution(wanted.name).requires or ())
            waiting += [n for n in needs if not n.marker or any(map(n.marker.evaluate, extras))]
    return {name for name, _ in seen}


@pytest.fixture(scope="module")
def imported_libraries():
    """For each module from outside ROS that a package imports, who provides it."""
    providers = packages_distributions()
    return {
        module: names(providers.get(module, [module]))
        for module in set().union(*map(imported_by, MAY_IMPORT))
        if not (module.startswith("ta_") or ROS.fullmatch(module))
    }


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


@pytest.mark.parametrize("ros", ["kilted", "jazzy", "sourced"])
def test_imported_libraries_are_pinned(ros, imported_libraries):
    pinned = names(pins("torch", "libraries", ros)) | {"playwright"}  # It times the browser view.
    assert [module for module, sources in imported_libraries.items() if not sources & pinned] == []


def test_pinned_libraries_are_imported(imported_libraries):
    unused = names(pins("torch", "libraries")) - set().union(*imported_libraries.values())
    assert unused == {"example-robot-data"}  # The profiles name its files.


def test_what_the_libraries_pull_in_is_pinned():
    loose = pulled_in(pins("libraries", "colcon", "checks")) - names(pins(*GROUPS))
    assert not {name for name in loose if not PINNED_BY_THEIR_PARENT.match(name)}


def test_each_version_is_exact_and_stands_once():
    written = [entry for group in GROUPS.values() for entry in group if isinstance(entry, str)]
    assert all(re.fullmatch(r"[\w\[\]-]+==[\w.]+", pin) for pin in written)
    assert Counter(written).most_common(1)[0][1] == 1
    assert not names(pins("indirect")) & names(pins(*GROUPS.keys() - {"indirect"}))


@each_package
def test_a_manifest_leaves_libraries_to_the_pins(package):
    assert not {name for name in declared_by(package) if name.startswith("python3-")}


def test_colcon_can_order_the_packages():
    graph = {package: declared_by(package) for package in MAY_IMPORT}
    order = list(TopologicalSorter(graph).static_order())
    assert order[-1] == "ta_tools"
