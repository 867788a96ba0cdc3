"""Naming and `./ta look`, with the real model on the simulator's frames."""

import json
import shlex

import cv2
import numpy as np
import pytest
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode, TaskError
from ta_perception.naming.namer import Namer
from ta_perception.naming.saved import saved_names
from ta_perception.naming.siglip import Siglip
from ta_perception.perception import Perception
from ta_sim.scenes import parse_scene
from ta_sim.simulator import Simulator
from ta_tools import frame_files
from ta_tools.cli import main
from ta_tools.naming.nouns import everyday_nouns

PROFILE = simulated_stack({}).profile
BEFORE = [("mug", 0.4, -0.2, 0), ("mug", 0.6, 0.2, 2), ("banana", 0.6, -0.15, 0)]
BEFORE += [("soup_can", 0.4, 0.2, 0), ("apple", 0.45, 0, 0)]
AFTER = [("apple", 0.4, -0.2, 1), ("banana", 0.42, 0.15, 2.2), ("sponge", 0.6, 0, 0)]


class Table:
    def __init__(self, things):
        objects = [
            {"name": f"o{k}", "shape": "mesh", "mesh": f"household/{name}"}
            | {"position": (x, y, 0), "yaw": yaw}
            for k, (name, x, y, yaw) in enumerate(things)
        ]
        sim, perception = Simulator(PROFILE, parse_scene({"objects": objects})), Perception(PROFILE)
        self.frame, self.truth = sim.frame(), sim.truth()
        scene = perception.update(self.frame, sim.joint_state())
        sim.close()
        self.glimpses = perception.glimpses()
        self.ids = [min(scene, key=real.gap).id for real in self.truth]


@pytest.fixture(scope="module")
def table():
    return Table(BEFORE)


@pytest.fixture(scope="module")
def namer():
    return Namer()


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def files(table, tmp_path):
    (tmp_path / "c.png").write_bytes(frame_files.color_png(table.frame.color))
    (tmp_path / "d.png").write_bytes(frame_files.depth_png(table.frame.depth))
    lens = frame_files.format_intrinsics(table.frame.intrinsics)
    return ["look", "--color", "c.png", "--depth", "d.png", "--intrinsics", lens]


def test_a_phrase_gives_all_that_it_fits_or_nothing(table, namer):
    meant = {"mug": {0, 1}, "The Mugs": {0, 1}, "banana": {2}, "can of soup": {3}, "red apple": {4}}
    meant |= {phrase: set() for phrase in ("green mug", "hammer", "laptop", "teddy bear", "lemon")}
    found = namer.find(list(meant), table.glimpses)
    assert {p: {table.ids.index(i) for i in ids} for p, ids in found.items()} == meant


def test_a_glimpse_is_encoded_once(table, namer, monkeypatch):
    namer.find(["mug"], table.glimpses)
    monkeypatch.delattr(Siglip, "see")
    assert namer.find(["ripe banana"], table.glimpses) == {"ripe banana": (table.ids[2],)}


def test_a_saved_name_finds_its_thing_elsewhere_and_nothing_else(table, namer):
    Namer().remember(table.ids[2], "the Widget", table.glimpses)
    Namer().remember(table.ids[3], "../lunch", table.glimpses)
    assert saved_names() == ["lunch", "widget"]
    later = Table(AFTER)
    found = namer.find(["widget", "lunch"], later.glimpses)
    assert found == {"widget": (later.ids[1],), "lunch": ()}


@pytest.mark.parametrize("damage", [("1,", "2,"), ('picture": "', 'picture": "AAAA'), ("{", "")])
def test_a_faulty_name_file_is_named(table, namer, tmp_path, damage):
    namer.remember(table.ids[0], "widget", table.glimpses)
    path = tmp_path / "share/ta/names/widget.json"
    path.write_text(path.read_text().replace(*damage))
    with pytest.raises(TaskError, match=r"widget\.json"):
        namer.find(["widget"], table.glimpses)


@pytest.mark.parametrize(
    ("name", "known", "code"),
    [("?!", True, ErrorCode.BAD_INPUT), ("x" * 61, True, 1), ("it", False, 3)],
)
def test_a_bad_name_is_not_saved(table, name, known, code):
    with pytest.raises(TaskError) as refusal:
        Namer().remember(table.ids[0] if known else 99, name, table.glimpses)
    assert (refusal.value.code, saved_names()) == (code, [])


def test_the_shipped_vocabulary_is_that_of_the_list(namer):
    model = namer._model
    assert model.vocabulary.nouns == everyday_nouns()
    assert model.read(model.vocabulary.nouns[:1])[0] @ model.vocabulary.vectors[0] > 0.995


def test_look_prints_one_line_of_json_for_each_phrase(table, files, capfd, tmp_path):
    assert main([*files, "--find", "the banana", "--find", "a drill", "--json"]) == 0
    banana, drill = map(json.loads, capfd.readouterr().out.splitlines())
    assert drill == {"phrase": "a drill", "pixel": None}
    u, v = banana.pop("pixel")
    assert banana == {"phrase": "the banana"}
    around = table.frame.color[v - 3 : v + 4, u - 3 : u + 4].astype(int)
    assert (around[..., 1] - around[..., 2] > 50).all()
    assert cv2.imread(str(tmp_path / "runs/look/001-overlay.png")).shape[1] == 640


def test_a_saved_frame_replays_and_nothing_is_overwritten(files, tmp_path):
    mine = tmp_path / "001-overlay.png"
    mine.write_text("mine")
    assert main([*files, "--save-frame", "--out", "."]) == 0
    assert main([*shlex.split((tmp_path / "002-command.txt").read_text())[1:], "--out", "."]) == 0
    first, second = ((tmp_path / f"00{k}-overlay.png").read_bytes() for k in (2, 3))
    assert (first, mine.read_text()) == (second, "mine")


def test_an_overlay_that_cannot_be_saved_fails_nothing(files, capfd):
    assert main([*files, "--out", "c.png/pictures"]) == 0
    assert "Cannot save" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (["--color", "none.png"], "none.png: No such file"),
        (["--color", "empty.png"], "not an image"),
        (["--depth", "c.png"], "16 bits"),
        (["--depth", "small.png"], "aligned"),
        (["--intrinsics", "600,600,320"], "four numbers"),
        (["--intrinsics", "600,nan,320,240"], "focal lengths"),
        (["--intrinsics", "900,900,960,540"], "outside the 640x480 image"),
        (["--find", " "], "needs a word"),
    ],
)
def test_bad_input_gets_one_line(files, change, complaint, tmp_path, capfd):
    (tmp_path / "empty.png").touch()
    cv2.imwrite("small.png", np.full((240, 320), 900, np.uint16))
    assert main([*files, *change, "--json"]) != 0
    out, error = capfd.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert complaint in error
