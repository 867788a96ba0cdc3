"""The manual agrees with the code: its commands parse, and what it names or links to exists."""

import argparse
import re
import shlex
from dataclasses import fields
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from ta_bringup.arguments import ARGUMENTS, with_defaults
from ta_bringup.data import robot_path
from ta_core.calibration import load_calibration
from ta_core.clearance import Hand
from ta_core.errors import ErrorCode
from ta_core.grammar import STATEMENTS, parse
from ta_core.plugins import is_plugin, plugin_class
from ta_core.profile import Profile, load_profile
from ta_core.routines import find_routine, routines_folder
from ta_sim.hardware.faults import KINDS
from ta_sim.scenes import ObjectSpec, load_scene
from ta_tools import bench, cli, train

ROOT = Path(__file__).parents[1]
SOURCES, EXAMPLES = ROOT / "ros2_ws/src", ROOT / "examples"
PAGES = {p.stem: p for p in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
SHELL_COMMANDS = {"setup", "test", "python"}
"""Those that the script `ta` handles itself."""
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES)


@pytest.fixture(autouse=True)
def importable_examples(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)


def blocks(page, language):
    return [text for kind, text in FENCED.findall(PAGES[page].read_text()) if kind == language]


def prose(path):
    return FENCED.sub("", path.read_text())


def quoted(text):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", text)]


def commands(page, *start):
    """The words that follow `start`, in each command of the page's shell blocks."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    for part in (part for line in lines for part in re.split(r"&&|\| | > ", line)):
        words = shlex.split(part, comments=True)
        if start[0] in words and words[(at := words.index(start[0])) :][: len(start)] == [*start]:
            yield words[at + len(start) :]


def rows(page, heading):
    """The cells of the first table after a heading."""
    section = re.split(rf"(?m)^#+ `?{heading}`?$", prose(PAGES[page]))[1]
    lines = re.search(r"(?m)(^\|.*\n)+", section)[0].splitlines()[2:]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def defaults(page, heading):
    """The second cell of each row, for each name in its first."""
    return {name: row[1].strip("`") for row in rows(page, heading) for name in quoted(row[0])}


def parser_of(words):
    """The real parser of a `./ta` command, and the words that are left for it."""
    name, *rest = words
    if name == "train" and rest and is_plugin(rest[0]):
        parser = argparse.ArgumentParser()
        plugin_class(rest[0], "train").add_arguments(parser)
        return parser, rest[1:]
    if name == "train" and rest and rest[0].islower():
        return cli.choose("./ta train", train.__name__, train.PARTS, rest)[1], rest[1:]
    if name == "bench" and rest and rest[0].islower():
        parser = cli.choose("./ta bench", bench.__name__, bench.SUITES, rest)[1]
        return parser, [word for word in rest[1:] if word != "--json"]
    return cli.choose("./ta", "ta_tools", cli.COMMANDS, words)[1], rest


def interface(name):
    package, kind, title = name.split("/")
    return getattr(import_module(f"{package}.{kind}"), title)


@cache
def files():
    folders = (SOURCES, EXAMPLES, ROOT / "scripts", ROOT / "test")
    return [path.as_posix() for folder in folders for path in (folder, *folder.rglob("*"))]


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_ta_command_parses(page):
    for words in commands(page, "./ta"):
        if words[0] not in SHELL_COMMANDS:
            parser, rest = parser_of(words)
            parser.parse_args(rest)
        for word in words:
            if word.startswith(("examples/", "ros2_ws/")):
                assert (ROOT / word).exists()
            elif is_plugin(word):
                plugin_class(word, "detect", "propose", "act", "look")


@each_page
def test_commands_in_the_text_have_those_options(page):
    for span in quoted(prose(PAGES[page])):
        match span.split():
            case ["./ta", name, *rest] if name.islower() and name not in SHELL_COMMANDS:
                parser, rest = parser_of([name, *rest])
                options = set(re.findall(r"--[\w-]+", " ".join(rest))) - {"--json"}
                assert options <= set(re.findall(r"--[\w-]+", parser.format_help())), span


@each_page
def test_launch_arguments_exist(page):
    given = [span for span in quoted(prose(PAGES[page])) if re.fullmatch(r"\w+:=\S+", span)]
    for file, *arguments in commands(page, "ros2", "launch", "ta_bringup"):
        assert (SOURCES / "ta_bringup/launch" / file).is_file()
        given += arguments
    for name, value in (argument.split(":=") for argument in given):
        if name != "rviz":
            with_defaults({name: value})


@each_page
def test_requests_and_goals_fit_their_types(page):
    for part, command in (("Request", ("service", "call")), ("Goal", ("action", "send_goal"))):
        for _, kind, text, *_ in commands(page, "ros2", *command):
            if kind.startswith("ta_interfaces"):
                known = getattr(interface(kind), part).get_fields_and_field_types()
                assert yaml.safe_load(text).keys() <= known.keys()


@pytest.mark.parametrize("path", [*PAGES.values(), ROOT / "CHANGELOG.md"], ids=lambda p: p.stem)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path)):
        target = path.parent / file if file else path
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@each_page
def test_named_source_files_exist(page):
    pattern = r"[\w/]+\.(py|xml)|(ta_\w+|examples|ros2_ws)/(?!(msg|srv|action)/)[\w./]+"
    named = {span.rstrip("/") for span in quoted(prose(PAGES[page])) if re.fullmatch(pattern, span)}
    assert not {name for name in named if not any(file.endswith(f"/{name}") for file in files())}


def test_the_pages_that_the_code_names_exist():
    sources = [ROOT / "ta", *(Path(file) for file in files() if file.endswith((".py", ".sh")))]
    named = {name for path in sources for name in re.findall(r"docs/[\w-]+\.md", path.read_text())}
    assert not {name for name in named if not (ROOT / name).is_file()}


def test_the_readme_lists_every_page():
    listed = {re.search(r"docs/(.*)\.md", row[0])[1] for row in rows("README", "Manual")}
    assert listed == PAGES.keys() - {"README"}


def test_the_table_of_commands():
    listed = {name.removeprefix("./ta ") for name in defaults("interfaces", "Commands")}
    assert listed == {*cli.COMMANDS, *SHELL_COMMANDS}


def test_the_tables_of_launch_arguments():
    listed = defaults("interfaces", "Launch arguments") | defaults(
        "interfaces", "Choosing the parts"
    )
    assert listed == {name: argument.default for name, argument in ARGUMENTS.items()} | {"rviz": ""}


def test_the_table_of_error_codes():
    listed = {name.strip("`"): int(code) for code, name, _ in rows("interfaces", "Error codes")}
    assert listed == {code.name: code.value for code in ErrorCode}


@pytest.mark.parametrize("heading", ["Actions", "Services", "Topics"])
def test_the_tables_of_ros_interfaces(heading):
    nodes = [f for f in files() if f.endswith(".py") and not re.search("/(test|ta_tools)/", f)]
    code = "".join(Path(file).read_text() for file in nodes)
    for names, kinds, _ in rows("interfaces", heading):
        assert all(f'"{name}"' in code for name in quoted(names)), names
        assert all(map(interface, quoted(kinds)))


def test_the_tables_of_the_simulator():
    assert defaults("simulator", "Injecting faults").keys() == KINDS.keys()
    assert defaults("simulator", "Scene files").keys() == ObjectSpec.model_fields.keys()


def test_the_goals_in_the_tables_parse():
    goals = [goal for row in rows("tasks", "What you can say") for goal in quoted(row[1])]
    names = {parse(goal).first.name if "(" in goal else goal for goal in goals}
    assert names == STATEMENTS.keys() - {"spot", "return"}  # Routines and "undo" make those.
    for selector in (name for row in rows("tasks", "Naming objects") for name in quoted(row[1])):
        parse(f"table({selector})")


@pytest.mark.parametrize("section", ["arm", "gripper", "camera", "driver", "safety"])
def test_the_fields_of_a_profile_section(section):
    listed, actual = defaults("profiles", section), Profile.model_fields[section].annotation
    assert listed.keys() == actual.model_fields.keys()
    for name, field in actual.model_fields.items():
        plain = isinstance(field.default, str | float) and field.default
        assert yaml.safe_load(listed[name]) == (plain or None), name


def test_the_other_fields_of_a_profile():
    assert defaults("profiles", "hand").keys() == {field.name for field in fields(Hand)}
    listed = {name.partition(".")[0] for name in defaults("profiles", "The top level")}
    listed |= anchors(PAGES["profiles"]) & Profile.model_fields.keys()
    assert listed == Profile.model_fields.keys() - {"driver_urdf"}  # The nodes fill that in.


def test_the_code_in_the_pages_is_that_of_the_examples():
    [client], [scene] = blocks("interfaces", "python"), blocks("simulator", "yaml")
    assert (EXAMPLES / "client.py").read_text().endswith(client)
    assert (EXAMPLES / "scene.yaml").read_text().endswith(scene)


def test_the_example_files_load(tmp_path, monkeypatch):
    assert len(load_scene(EXAMPLES / "scene.yaml").objects) == 4

    [calibration] = blocks("profiles", "yaml")
    (path := tmp_path / "panda.yaml").write_text(calibration)
    assert load_calibration(path, load_profile(robot_path("panda"))).views == 12

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    [routine] = blocks("own-data", "yaml")
    routines_folder().mkdir(parents=True)
    (routines_folder() / "example.yaml").write_text(routine)
    assert len(find_routine("set the table").goal.stages) == 2
