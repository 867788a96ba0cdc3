"""The shipped arms against their makers' figures, and what a profile may and may not say."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation
from ta_bringup.data import robot_path
from ta_core.documents import DocumentError
from ta_core.fingers import Fingers
from ta_core.kinematics import Kinematics
from ta_core.links import Joint, rigid
from ta_core.profile import load_profile, with_driver_urdf
from ta_core.urdf import robot_description

ROBOTS = ("panda", "fr3", "ur5", "ur5e", "so101")
UR_TABLES = {
    "ur5": ([0, -0.425, -0.39225, 0, 0, 0], [0.089159, 0, 0, 0.10915, 0.09465, 0.0823]),
    "ur5e": ([0, -0.425, -0.3922, 0, 0, 0], [0.1625, 0, 0, 0.1333, 0.0997, 0.0996]),
}


def shipped(name):
    return load_profile(robot_path(name))


def edited(folder, name, **changes):
    """A copy of a shipped profile, in which `arm__home` stands for `arm: {home: ...}`."""
    data = yaml.safe_load(robot_path(name).read_text())
    for key, value in changes.items():
        *sections, field = key.split("__")
        (data[sections[0]] if sections else data)[field] = value
    (folder / "robot.yaml").write_text(yaml.dump(data))
    return load_profile(folder / "robot.yaml")


def postures(kinematics, count=10):
    size = (count, len(kinematics.lower))
    return np.random.default_rng(0).uniform(kinematics.lower, kinematics.upper, size)


@pytest.mark.parametrize("name", UR_TABLES)
def test_a_ur_agrees_with_its_denavit_hartenberg_table(name):
    kinematics, twists = Kinematics(shipped(name)), np.pi / 2 * np.array([1, 0, 0, 1, -1, 0])
    for positions in postures(kinematics):
        pose = rigid((0, 0, 0), (0, 0, np.pi))
        for angle, a, d, twist in zip(positions, *UR_TABLES[name], twists, strict=True):
            pose = pose @ rigid((0, 0, d), (0, 0, angle)) @ rigid((a, 0, 0), (twist, 0, 0))
        tool = pose @ rigid((0, 0, 0.164), (0, 0, np.pi / 2))
        assert kinematics.forward(positions) == pytest.approx(tool, abs=1e-6)


def test_the_fr3_has_the_pandas_chain_and_its_own_ranges():
    fr3, panda = Kinematics(shipped("fr3")), Kinematics(shipped("panda"))
    for positions in postures(fr3):
        assert fr3.forward(positions) == pytest.approx(panda.forward(positions), abs=1e-6)
    assert (fr3.lower[5], fr3.upper[5]) == (0.5445, 4.5169)


def test_the_so101_agrees_with_its_makers_urdf():
    makers = shipped("panda").urdf.parents[2] / "so_arm_description/urdf/so101.urdf"
    ours, theirs = map(Kinematics, (p := shipped("so101"), with_driver_urdf(p, makers.read_text())))
    for positions in postures(ours):
        assert ours.forward(positions) == pytest.approx(theirs.forward(positions), abs=5e-5)


@pytest.mark.parametrize("name", ROBOTS)
def test_an_opening_maps_to_joints_and_back(name):
    profile = shipped(name)
    fingers = Fingers(profile)
    for opening in np.linspace(0, profile.hand.max_opening, 23):
        assert fingers.opening(fingers.positions(opening)) == pytest.approx(opening, abs=1e-9)
    assert np.isnan(fingers.opening({}))
    assert np.isnan(fingers.opening({fingers.joints[0]: np.inf}))


@pytest.mark.parametrize("name", ["ur5", "so101"])
def test_the_pads_are_the_opening_apart_about_the_middle(name):
    profile = shipped(name)
    kinematics, fingers = Kinematics(profile), Fingers(profile)
    for opening in (0.02, 0.04, 0.06):
        links = kinematics.link_poses(
            dict(zip(fingers.joints, fingers.command(opening), strict=True))
        )
        middle = np.linalg.inv(links[profile.arm.tool] @ fingers.middle(opening))
        sides = [(middle @ links[pad.link] @ pad.pose)[1, 3] for pad in profile.gripper.pads]
        assert sorted(sides) == pytest.approx([-opening / 2, opening / 2], abs=1e-4)


def test_a_robotiq_opens_85_mm_and_shuts_at_its_drivers_value():
    fingers, joint = Fingers(shipped("ur5")), "robotiq_85_left_knuckle_joint"
    assert fingers.opening({joint: 0.0}) == pytest.approx(0.085, abs=2e-4)
    assert fingers.opening({joint: 0.7929}) == pytest.approx(0.0, abs=1e-3)


def test_five_joints_lean_only_where_they_must():
    profile = shipped("so101")
    kinematics, seed = Kinematics(profile), np.array([0, -0.2, 0.6, 1.1, 0])
    low, high = (rigid((0.22, 0.05, z), (np.pi, 0, 1.5)) for z in (0.03, 0.15))
    assert kinematics.forward(kinematics.inverse(low, seed, 1.0)) == pytest.approx(low, abs=2e-3)
    assert kinematics.inverse(high, seed) is None
    leaning = kinematics.forward(kinematics.inverse(high, seed, 1.0))
    assert leaning[:3, 3] == pytest.approx(high[:3, 3], abs=5e-4)
    assert 0.2 < np.arccos(-leaning[2, 2]) < 0.7


def test_the_table_places_the_work_frame(tmp_path):
    plain = Kinematics(shipped("ur5"))
    profile = edited(tmp_path, "ur5", base_frame="base", table={"height": -0.1, "heading": 180})
    for positions in postures(plain, 3):
        raised = rigid((0, 0, 0.1)) @ plain.forward(positions)
        assert Kinematics(profile).forward(positions) == pytest.approx(raised, abs=1e-6)
    assert profile.frame == "work_frame"


def test_a_driver_may_use_other_names(tmp_path):
    numbers = list("12345")
    names = dict(zip(shipped("so101").arm.joints, numbers, strict=True))
    profile = edited(tmp_path, "so101", rename=names, arm__joints=[1, 2, 3, 4, 5])
    assert Kinematics(profile).upper[2] == 1.69
    assert '<joint name="3"' in robot_description(profile)


def test_an_origin_survives_being_written():
    joint = Joint(ElementTree.Element("joint"))
    upright = [(r, p, 1.0) for r in (0.0, 2.0) for p in (np.pi / 2, -np.pi / 2)]
    for rpy in (*upright, *Rotation.random(50, 0).as_euler("xyz")):
        joint.set_origin(rigid((1, 2, 3), rpy))
        assert joint.origin == pytest.approx(rigid((1, 2, 3), rpy), abs=1e-9)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_from_windows_reads_the_same(tmp_path, encoding):
    text = robot_path("ur5").read_text().replace("robots/urdf/", "robots\\urdf\\")
    (tmp_path / "robot.yaml").write_text(text, encoding, newline="\r\n")
    assert load_profile(tmp_path / "robot.yaml") == shipped("ur5")


def test_a_profile_with_none_of_the_optional_fields_loads(tmp_path):
    data = yaml.safe_load(robot_path("panda").read_text())
    del data["table"], data["driver"], data["safety"], data["camera"]["simulated"]
    (tmp_path / "robot.yaml").write_text(yaml.dump(data))
    profile = load_profile(tmp_path / "robot.yaml")
    assert (profile.frame, profile.workspace.scale, profile.workspace.spread) == (
        "panda_link0",
        1,
        1,
    )
    assert (profile.workspace.table.x, profile.workspace.table.y) == ((0.15, 0.85), (-0.5, 0.5))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"workspace__x": [300, 700]}, "workspace: 700 is over 3; give it in metres"),
        ({"workspace__x": [0.9, 1.6]}, r"workspace: its corner \(1.6, -0.3\) is out of reach"),
        ({"workspace__scale": 25}, "workspace: scale must be"),
        ({"table__height": -120}, "table.height: .* in metres"),
        ({"hand__max_opening": 85}, "hand.max_opening: .* in metres"),
        ({"hand__max_opening": 0.14}, "hand.max_opening: .* only 0.085 m"),
        ({"arm__home": [0, -90, 90, -90, -90, 0]}, r"arm.home\[1\]: -90 .* radians"),
        ({"arm__max_velocity": [180] * 6}, r"arm.max_velocity\[0\]: .* in rad/s"),
        ({"arm__max_velocity": [3, 3, 4, 3, 3, 3]}, r"arm.max_velocity\[2\]: .* elbow_joint"),
        ({"arm__max_acceleration": [400] * 6}, r"arm.max_acceleration\[0\]"),
        ({"arm__max_position": [360] * 6}, r"arm.max_position\[0\]: 360 is outside"),
        ({"arm__min_position": [0] * 6}, r"arm.home\[0\]"),
        ({"arm__joints": list("abcdef")}, "arm.joints: .* 'a' .* only shoulder_pan_joint"),
        ({"arm__joints": ["elbow_joint"] * 6}, "arm.joints: .* each once"),
        ({"arm__tool_frame": "wrist_2_link"}, "arm.joints: those that move arm.tool_frame"),
        ({"arm__tool_offset": {"position": [0, 0, 164]}}, r"arm.tool_offset.position\[2\]"),
        (
            {"arm__tool_offset": {"rpy": [0, 0, 90]}},
            "gripper.pads: they come no closer|max_opening",
        ),
        ({"base_frame": "forearm_link"}, "base_frame: 'forearm_link' moves"),
        ({"rename": {"elbow": "e"}}, "rename: the URDF has no 'elbow'"),
        ({"gripper__pads": None}, "gripper.pads: missing"),
        ({"gripper__speed": 50}, "gripper.speed: .* in m/s"),
        ({"gripper__mount": {"link": "tool1"}}, "gripper.mount.link"),
        ({"gripper__joints": ["elbow_joint"]}, "gripper.joints"),
        ({"urdf_package": "no_such_package"}, "urdf_package"),
        ({"urdf": "robots/ur5.yaml"}, "urdf: .* not valid XML"),
    ],
)
def test_a_profile_at_odds_with_its_robot_names_the_field(tmp_path, changes, message):
    with pytest.raises(DocumentError, match=message) as refusal:
        edited(tmp_path, "ur5", **changes)
    assert "\n" not in str(refusal.value)


def test_a_mesh_that_cannot_be_read_is_refused_in_one_line(tmp_path):
    (tmp_path / "part.stl").write_text("solid part")
    text = shipped("ur5").urdf.read_text().replace("<cylinder", '<mesh filename="part.stl"', 1)
    (tmp_path / "mine.urdf").write_text(text)
    with pytest.raises(DocumentError, match=r"^urdf: .*part\.stl"):
        Kinematics(edited(tmp_path, "ur5", urdf="mine.urdf", urdf_package=None))


def drivers_urdf(profile, extra=""):
    """As UR's driver has it: no gripper, a `world` above the base, and meshes that are not here."""
    text = profile.urdf.read_text().replace('xyz="-0.425 0 0"', 'xyz="-0.4262 0 0"')
    text = text.replace("<cylinder", '<mesh filename="package://ur_description/part.stl"')
    world = """<link name="world"/><joint name="base_joint" type="fixed"><origin xyz="1 2 0.7"/>
        <parent link="world"/><child link="base_link"/></joint>
        <ros2_control name="ur"><joint name="elbow_joint"/></ros2_control>"""
    return text.replace("</robot>", f"{world}{extra}</robot>")


def rider(geometry):
    return f"""<link name="mount"><collision><geometry>{geometry}</geometry></collision></link>
        <joint name="mount" type="fixed"><parent link="flange"/><child link="mount"/></joint>"""


def test_the_drivers_calibration_moves_the_tool():
    profile = shipped("ur5e")
    nominal = Kinematics(profile)
    actual = Kinematics(with_driver_urdf(profile, drivers_urdf(profile)))
    shift = actual.forward(np.zeros(6)) - nominal.forward(np.zeros(6))
    assert shift[:3, 3] == pytest.approx([0.0012, 0, 0], abs=1e-8)
    assert actual.link_boxes({}).links == nominal.link_boxes({}).links


def test_what_the_driver_adds_to_the_arm_is_kept_and_needs_its_mesh(tmp_path, monkeypatch):
    profile = shipped("ur5e")
    text = drivers_urdf(profile, rider('<mesh filename="package://mounts/mount.stl"/>'))
    with pytest.raises(DocumentError, match=r"robot_description: .* package://mounts/mount\.stl"):
        with_driver_urdf(profile, text)
    mesh = shipped("panda").urdf.parents[1] / "meshes/collision/hand.stl"
    Path(tmp_path / "share/mounts").mkdir(parents=True)
    Path(tmp_path / "share/mounts/mount.stl").write_bytes(mesh.read_bytes())
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert "mount" in Kinematics(with_driver_urdf(profile, text)).link_boxes({}).links


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: shipped("ur5").urdf.read_text(), "shoulder_pan_joint 73 mm"),
        (lambda: shipped("so101").urdf.read_text(), "no joint 'shoulder_pan_joint'"),
        (lambda: shipped("fr3").urdf.read_text(), "no link 'base_link', which base_frame names"),
        (lambda: shipped("ur5e").urdf.read_text().replace("0.1625", "nan"), "cannot read origin"),
        (lambda: "<robot", "not valid XML"),
        (lambda: "<robot/>", "one root link"),
        (lambda: " ", "is empty"),
    ],
)
def test_another_robots_description_is_refused(text, message):
    with pytest.raises(DocumentError, match=f"robot_description: .*{message}"):
        with_driver_urdf(shipped("ur5e"), text())
