import json
import re

import numpy as np
import pytest
import yaml
from ta_bringup.data import scene_path
from ta_core.documents import DocumentError
from ta_sim.scenes import load_scene, parse_scene

CUBE = {"name": "a", "shape": "cube", "color": "red", "position": [0.5, 0.0, 0.02]}
BOWL = {"name": "b", "shape": "bowl", "color": "blue", "position": [0.5, 0.0, 0.0]}


def cube(**changes):
    return {**CUBE, **changes}


@pytest.mark.parametrize("name", ["default", "bowls", "stacks", "household"])
def test_shipped_scenes_load(name):
    assert len(load_scene(scene_path(name)).objects) >= 5


def test_an_unknown_scene_lists_the_shipped_ones():
    with pytest.raises(FileNotFoundError, match="bowls, default, household, stacks"):
        scene_path("defualt")


def test_a_bowl_is_given_by_its_base_and_may_hold_things():
    bowl, inside = parse_scene({"objects": [BOWL, cube(position=[0.52, 0, 0.024])]}).as_scene()
    assert (bowl.position, bowl.extents) == ((0.5, 0, 0.02), (0.16, 0.16, 0.04))
    assert inside.is_inside(bowl)


def test_sizes_yaws_and_touching_neighbours():
    plank = cube(name="p", size=[0.08, 0.02, 0.02], yaw=np.pi / 2, position=[0.53, 0, 0.01])
    small = cube(name="s", size=0.03, position=[0.51, 0, 0.055])
    scene = parse_scene({"objects": [CUBE, plank, small]}).as_scene()
    assert [o.extents for o in scene] == [(0.04,) * 3, (0.08, 0.02, 0.02), (0.03,) * 3]
    assert scene.support(scene[2]) == scene[0]


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ([cube(shape="cone")], "objects[0].shape: 'cone' is not one of cube"),
        ([cube(color="teal")], "objects[0].color: 'teal' is not one of red"),
        ([{"name": "a", "colour": "red"}], "objects[0].colour: unknown key"),
        ([{"name": "a", "shape": "cube", "color": "red"}], "objects[0].position: missing"),
        ([cube(position=[0.5, float("nan"), 0.02])], "objects[0].position: expected [x, y, z]"),
        ([cube(position=[0.5, 0])], "objects[0].position: expected [x, y, z]"),
        ([cube(position=[0.5, False, 0.02])], "objects[0].position: expected [x, y, z]"),
        ([cube(position=[50, 0, 2])], "objects[0].position: 'a' is off the table"),
        ([cube(position=[0.5, 0, 0])], "'a' is sunk into the table; standing on it, its z is 0.02"),
        ([cube(position=[0.5, 0, 0.1])], "'a' floats; resting on what is under it, its z is 0.02"),
        ([cube(size=4)], "objects[0].size: must be from 0.01 to 0.3, in metres"),
        ([cube(shape="sphere", size=[0.04, 0.04, 0.05])], "objects[0].size: a sphere is round"),
        ([cube(yaw=45)], "objects[0].yaw: 45 is over a full turn"),
        ([CUBE, cube(position=[0.6, 0, 0.02])], "objects[1].name: 'a' is used twice"),
        ([CUBE, cube(name="b", position=[0.53, 0, 0.02])], "objects[1].position: 'b' overlaps 'a'"),
        ([CUBE, cube(name="b", position=[0.5, 0, 0.055])], "'b' overlaps 'a'"),
        ([CUBE, cube(name="b", position=[0.53, 0, 0.06])], "'b' floats"),
        ([cube(shape="sphere"), cube(name="b", position=[0.5, 0, 0.06])], "'b' is on a sphere"),
        ([BOWL, cube(position=[0.58, 0, 0.02])], "'a' overlaps 'b'"),
        ([BOWL, {**BOWL, "name": "c", "size": 0.06}], "'c' overlaps 'b'"),
        ([{**BOWL, "position": [0.5, 0, 0.02]}], "a bowl stands on the table, at z 0"),
        ([CUBE] * 13, "objects: there are 13; a scene holds at most 12"),
        (CUBE, "objects: expected a list"),
    ],
)
def test_a_broken_scene_names_the_field(objects, message):
    with pytest.raises(DocumentError, match=re.escape(message)):
        parse_scene({"objects": objects})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("suffix", "dump"), [("yaml", yaml.dump), ("json", json.dumps)])
def test_files_from_windows_read_the_same(tmp_path, encoding, suffix, dump):
    path = tmp_path / f"scene.{suffix}"
    path.write_text(dump({"objects": [CUBE]}, indent=2), encoding, newline="\r\n")
    assert load_scene(path) == parse_scene({"objects": [CUBE]})


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "expected a mapping"), ("objects: [", "not valid YAML"), ("version: 2", "version")],
)
def test_a_broken_file_is_named(tmp_path, text, message):
    path = tmp_path / "scene.yaml"
    path.write_text(text)
    with pytest.raises(DocumentError, match=f"scene.yaml: {message}"):
        load_scene(path)


def test_any_junk_is_read_or_refused_in_one_line():
    junk = [None, True, -1, 1e308, 10**400, "", "x\ny", [], {}, [[]], [1, "a", None], [0.04] * 3]
    rng = np.random.default_rng(0)
    for _ in range(500):
        keys = rng.choice([*CUBE, "size", "yaw"], 2).tolist()
        broken = cube(**{key: junk[rng.integers(len(junk))] for key in keys})
        try:
            parse_scene({"objects": [broken]})
        except DocumentError as error:
            assert re.fullmatch(r"objects\[0\]\.\w+: .+", str(error))
