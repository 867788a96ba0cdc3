"""`./ta reproduce`, and that docs/results.md shows just what it makes."""

import csv
import json
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path
from string import Formatter

import pytest
from ta_tools import bench, cli, reproduce, train
from ta_tools.reproduce import folder, provenance
from ta_tools.reproduce.experiment import Experiment, experiments
from ta_tools.reproduce.tables import fill

DOCS = Path(__file__).parents[4] / "docs"
EXPERIMENTS = experiments()


@pytest.fixture(scope="module")
def shown():
    """By the NAME that a section of the page gives, its tables and its pictures."""
    tables, pictures = defaultdict(list), defaultdict(list)
    page = (DOCS / "results.md").read_text()
    for section in re.split(r"^##+ ", page, flags=re.MULTILINE)[1:]:
        name = next(iter(re.findall(r"`\./ta reproduce ([a-z-]+)", section)), None)
        for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
            tables[name].append(table)
        for picture in re.findall(r"\]\(images/(.+?)\)", section):
            pictures[name].append(picture)
    return tables, pictures


def test_each_table_and_picture_has_a_name_and_each_name_a_section(shown):
    tables, pictures = shown
    assert set(tables) == set(EXPERIMENTS)
    assert pictures == {name: list(e.pictures) for name, e in EXPERIMENTS.items() if e.pictures}
    screenshots = {"rviz.png", "browser.png"}
    files = {file.name for file in (DOCS / "images").iterdir()}
    assert files - screenshots == {picture for own in pictures.values() for picture in own}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_page_has_the_tables_that_an_experiment_fills(name, shown):
    experiment = EXPERIMENTS[name]
    for template, table in zip(experiment.tables, shown[0][name], strict=True):
        parts = list(Formatter().parse(template))
        assert {key.partition(".")[0] for _, key, *_ in parts if key} <= set(experiment.steps)
        shape = "".join(re.escape(text) + r"\d[^|]*?" * bool(key) for text, key, *_ in parts)
        assert re.fullmatch(shape, table), f"{template}\nis not the shape of\n{table}"


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_step_is_a_command_with_those_options(name):
    menus = {"bench": bench.SUITES, "train": train.PARTS}
    for job in (*EXPERIMENTS[name].jobs(quick=True), *EXPERIMENTS[name].jobs(shipped=True)):
        command, part, *options = job.words
        _, parser = cli.choose(command, f"ta_tools.{command}", menus[command], [part])
        parser.parse_args([option for option in options if option != "--json"])


def test_shipped_weights_are_scored_in_place_of_retrained_ones():
    hal = EXPERIMENTS["hal"]
    assert [" ".join(job.words) for job in hal.jobs(seeds=[4, 4])] == [
        "train hal --seed 0 --out weights",
        "bench hal --seed 4 --arm-trials 0 --weights weights --json",
    ]
    assert [str(job) for job in hal.jobs(shipped=True)] == [
        "./ta bench hal --seed 2000 --arm-trials 0 --json"
    ]


def test_blanks_sum_up_the_seeds():
    figures = {"a.share": [0.5, 1.0, 0.9], "a.trials": [2, 1000, 10]}
    table = "{a.trials}|{a.share:of trials}|{a.share:range .1f}|{a.share:median .0%}|{b.x:.1f}"
    assert fill(table, figures) == "1,012|1,010 of 1,012|0.8 (0.5 to 1.0)|90%|n/a"


def test_the_list_gives_each_name_its_time(capsys):
    assert cli.main(["reproduce"]) == 0
    rows = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()[1:]}
    assert list(rows) == list(EXPERIMENTS)
    assert rows["hal-comparisons"].split()[1:3] == ["22", "min"]


def test_a_quick_run_trains_and_is_then_never_overwritten(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["reproduce", "router", "--quick"]) == 0
    first = capsys.readouterr().out.splitlines()[0]
    assert re.match(r"router takes about \d+ s on two cores\..* mean little", first)
    [out] = tmp_path.glob("runs/reproduce/router/quick-*")
    right, unseen = csv.DictReader((out / "figures.csv").read_text().splitlines())
    assert (right["seed"], right["figure"], right["commit"]) == ("0", "right", provenance.commit())
    assert right["command"] == json.loads((out / "config.json").read_text())["commands"]["router-0"]
    assert 0.25 < float(right["value"]) < 0.98
    cells = f"| {float(right['value']):.2f} | {float(unseen['value']):.2f} |"
    tables = (out / "tables.md").read_text()
    assert cells in tables and tables.startswith("This is a quick run")
    assert (out / "router-0/router.safetensors").exists()

    written = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    assert cli.main(["reproduce", "router", "--quick"]) == 0
    assert "finished already" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="other settings"):
        cli.main(["reproduce", "router", "--out", str(out)])
    with pytest.raises(SystemExit, match="other files"):
        cli.main(["reproduce", "router", "--out", str(out / "router-0")])
    assert written == {path: path.stat().st_mtime_ns for path in out.rglob("*")}


def test_a_figure_that_no_object_gave_is_left_out(capsys):
    no_cube = "bench perception --seed 31 --groups random --scenes 1 --json"
    assert cli.main(no_cube.split()) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["random_position_mm_p99"] < 3 and "random_yaw_deg_p99" not in figures


def test_a_failed_step_is_one_line_and_the_run_resumes_at_it(tmp_path, monkeypatch):
    run = "bench demonstrations --steered 0 --worded {seed} --out ../bags-{seed}"
    steps = {"bags": {"run": run, "seeds": [0, 1], "minutes": 1}}
    two = Experiment(summary="", quick_minutes=1, steps=steps, tables=["{bags.worded:range .1f}"])
    monkeypatch.setattr(reproduce, "experiments", lambda: {"two": two})
    command = ["reproduce", "two", "--out", str(out := tmp_path / "out")]
    (tmp_path / "bags-1").mkdir()
    with pytest.raises(SystemExit, match=r"^The step bags failed: \.\./bags-1 exists.*1\.log\.$"):
        cli.main(command)
    assert not (out / "tables.md").exists()

    (tmp_path / "bags-1").rmdir()
    assert cli.main(command) == 0  # The first seed would fail if it ran again: its folder exists.
    assert (out / "tables.md").read_text() == "0.5 (0.0 to 1.0)"


def test_two_runs_never_share_a_folder(tmp_path):
    with (
        folder.claimed(tmp_path, {}),
        pytest.raises(folder.ReproductionError, match="at work"),
        folder.claimed(tmp_path, {}),
    ):
        pass


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_commit_is_right_or_unknown(tmp_path):
    def git(*words):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@a", *map(str, words)]
        return subprocess.check_output(command, cwd=clone, text=True).strip()

    clone, inner = tmp_path / "clone", "ros2_ws/src/package"
    (package := clone / inner).mkdir(parents=True)
    (package / "COMMIT").write_text("$Format:%H$\n")
    shutil.copy(DOCS.parent / ".gitattributes", clone)
    git("init")
    git("add", ".")
    git("commit", "--no-gpg-sign", "-m", "First")
    git("tag", "--no-sign", "-a", "v1", "-m", "A tag does not stand in for the hash")
    head = git("rev-parse", "HEAD")
    git("archive", "-o", tmp_path / "all.tar", "HEAD")
    subprocess.run(["tar", "xf", "all.tar"], cwd=tmp_path, check=True)
    copy = shutil.copytree(package, clone / "install")
    assert provenance.commit(package) == provenance.commit(tmp_path / inner) == head
    assert provenance.commit(copy) == "unknown"

    (package / "new.py").touch()
    assert provenance.commit(package) == f"{head}-dirty"
    git("add", inner)
    assert provenance.commit(package) == f"{head}-dirty"
