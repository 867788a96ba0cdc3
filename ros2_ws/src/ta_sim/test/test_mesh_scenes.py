import re

import numpy as np
import pytest
import trimesh
import yaml
from PIL import Image
from ta_bringup.data import robot_path
from ta_core.documents import DocumentError
from ta_core.profile import load_profile
from ta_sim.household import THINGS, household_mesh
from ta_sim.scenes import load_scene, parse_scene
from ta_sim.simulator import Simulator

PROFILE = load_profile(robot_path("panda"))
THING = {"name": "a", "shape": "mesh", "position": [0.5, 0, 0]}
CUBE = {"name": "c", "shape": "cube", "color": "red"}
WEDGE = """mtllib wedge.mtl
v 0 0 0\nv 60 0 0\nv 60 40 0\nv 0 40 0\nv 0 0 30\nv 0 40 30
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl paint
f 1/1 4/4 3/3 2/2\nf 5/1 2/2 3/3 6/4\nf 1/1 5/1 6/4 4/4\nf 1/1 2/2 5/1\nf 4/4 6/4 3/3
"""


def scene(folder, *more, **keys):
    path = folder / "scene.yaml"
    path.write_text(yaml.dump({"objects": [THING | keys, *more]}))
    return load_scene(path)


def seen_at(frame, point):
    x, y, z = (np.linalg.inv(PROFILE.camera.pose) @ (*point, 1))[:3]
    focal = frame.color.shape[0] / 2 / np.tan(np.radians(PROFILE.camera.fov) / 2)
    return frame.color[round(240 + focal * y / z), round(320 + focal * x / z)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wedge.obj").write_text(WEDGE)
    (tmp_path / "wedge.mtl").write_text("newmtl paint\nmap_Kd halves.png\n")
    halves = np.zeros((16, 16, 3), np.uint8)
    halves[:8, :, 0] = halves[8:, :, 2] = 255
    Image.fromarray(halves).save(tmp_path / "halves.png")
    Image.new("RGBA", (4, 4), "lime").save(tmp_path / "green.png")
    trimesh.creation.box((0.05, 0.03, 0.02)).export(tmp_path / "block.stl")
    return tmp_path


@pytest.mark.parametrize(
    ("keys", "channels"),
    [({}, [2, 0]), ({"texture": "green.png"}, [1, 1]), ({"color": "navy"}, [2, 2])],
)
def test_the_camera_sees_a_meshes_own_picture_or_what_replaces_it(folder, keys, channels):
    simulator = Simulator(PROFILE, scene(folder, mesh="wedge.obj", scale=0.001, **keys))
    frame = simulator.frame()
    assert [seen_at(frame, (0.5, y, 0.015)).argmax() for y in (-0.01, 0.01)] == channels
    assert simulator.truth()[0].position == pytest.approx((0.5, 0, 0.015), abs=3e-4)
    simulator.close()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_meshes_from_windows_read_the_same(folder, encoding):
    (folder / "w.OBJ").write_text(WEDGE.partition("\n")[2], encoding, newline="\r\n")
    text = trimesh.creation.box((0.05, 0.03, 0.02)).export(file_type="stl_ascii")
    (folder / "w.stl").write_text(text, encoding, newline="\r\n")
    assert scene(folder, mesh="w.OBJ", scale=0.001).objects[0].extents == (0.06, 0.04, 0.03)
    assert scene(folder, mesh=".\\w.stl", up="y").objects[0].extents == (0.05, 0.02, 0.03)


def test_a_cube_falls_to_the_floor_of_a_concave_mesh(tmp_path):
    profile = [(0, 0), (50, 0), (60, 50), (55, 50), (46, 6), (0, 6)]
    trimesh.creation.revolve(profile, sections=24).export(tmp_path / "cup.stl")
    cube = CUBE | {"position": [0.51, 0, 0.029]}
    simulator = Simulator(PROFILE, scene(tmp_path, cube, mesh="cup.stl", scale=0.001))
    simulator.advance(0.5)
    cup, cube = simulator.truth()
    assert cube.is_inside(cup)
    assert cube.bottom == pytest.approx(0.006, abs=0.003)
    assert cup.position == pytest.approx((0.5, 0, 0.025), abs=0.001)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "objects[0].mesh: missing"),
        ({"mesh": "none.obj"}, "objects[0].mesh: there is no file"),
        ({"mesh": "green.png"}, "objects[0].mesh: green.png is neither an .obj nor an .stl"),
        ({"mesh": "household/mgu"}, "objects[0].mesh: household/ has no 'mgu', only apple,"),
        ({"mesh": "wedge.obj"}, "objects[0].scale: the mesh is 60 x 40 x 30 m; it must be"),
        ({"mesh": "wedge.obj"}, "If it is in millimetres, write scale: 0.001"),
        ({"mesh": "block.stl", "scale": 0}, "objects[0].scale: "),
        ({"mesh": "block.stl", "texture": "green.png"}, "texture: block.stl has no texture co"),
        ({"mesh": "household/mug", "texture": "block.stl"}, "texture: block.stl is not a picture"),
        ({"mesh": "block.stl", "color": "reed"}, "objects[0].color: "),
        ({"mesh": "block.stl", "size": 0.04}, "objects[0].size: a mesh has a size of its own"),
        ({"mesh": "block.stl", "mass": 250}, "objects[0].mass: "),
        ({"mesh": "block.stl", "position": [0.5, 0, 0.01]}, "what is under it, its z is 0"),
        (CUBE | {"mesh": "block.stl"}, "objects[0].mesh: only `shape: mesh` takes this"),
    ],
)
def test_a_bad_entry_names_the_field(folder, keys, message):
    with pytest.raises(DocumentError, match=re.escape(message)):
        scene(folder, **keys)


@pytest.mark.parametrize(
    "content",
    ["", "v 0 0 0\nf 1 2 3", "v 0 0 0\nv .1 0 0\nv 0 .1 0\nf 1 2 3", WEDGE.replace("60", "nan")],
)
def test_a_file_that_holds_no_body_is_refused(tmp_path, content):
    (tmp_path / "bad.obj").write_text(content)
    with pytest.raises(DocumentError, match=r"objects\[0\]\.mesh: bad\.obj .+$"):
        scene(tmp_path, mesh="bad.obj")


def test_a_damaged_file_is_read_or_refused_in_one_line(folder):
    rng = np.random.default_rng(0)
    for k in range(10):
        source, scale = [("wedge.obj", 0.001), ("block.stl", 1.0)][k % 2]
        content = bytearray((folder / source).read_bytes())
        content[rng.integers(len(content))] = rng.integers(256)
        (folder / f"{k}{source}").write_bytes(content[: len(content) - 9 * (k % 3)])
        try:
            Simulator(PROFILE, scene(folder, mesh=f"{k}{source}", scale=scale))
        except DocumentError as error:
            assert re.fullmatch(r".+: objects\[0\]\.\w+: .+", str(error))


def test_things_may_start_in_and_on_meshes_but_not_through_them():
    def pair(name, position):
        return {"objects": [THING | {"mesh": f"household/{name}"}, CUBE | {"position": position}]}

    tray, cube = parse_scene(pair("tray", [0.55, 0, 0.025])).as_scene()
    assert cube.is_inside(tray)
    book, cube = parse_scene(pair("book", [0.52, 0.04, 0.0445])).as_scene()
    assert cube.rests_on(book)
    for name, position in ("tray", [0.5, 0.07, 0.025]), ("book", [0.5, 0, 0.02]):
        with pytest.raises(DocumentError, match="'c' overlaps 'a'"):
            parse_scene(pair(name, position))


def test_every_household_object_is_small_and_cheap():
    for name in THINGS:
        mesh = household_mesh(name)
        assert 0.05 < max(mesh.extents) < 0.25
        assert sum(len(surface.faces) for surface in mesh.surfaces) < 6000
        assert len(mesh.pieces) <= 20
