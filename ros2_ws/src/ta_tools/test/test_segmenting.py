"""`./ta segment`, `teach` and `train --data`, on a demonstration in the simulator."""

import json
import re
import shutil
from contextlib import closing
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from rosbags import rosbag2
from rosbags.typesys import Stores, get_typestore
from std_msgs.msg import String
from ta_bringup.data import robot_path
from ta_core.binding import bind
from ta_core.checker import unmet
from ta_core.grounding import Grounder
from ta_core.profile import load_profile
from ta_core.routines import find_routine
from ta_core.scene import Scene, SceneObject
from ta_core.selection import Resolver
from ta_low_level.hir.policy import SHIPPED, LearnedChooser
from ta_ros.frames.messages import compressed_color, compressed_depth
from ta_ros.frames.pixels import read_color, read_depth
from ta_sim.scenes import MIXED, ObjectSpec, SceneSpec, random_scene
from ta_sim.simulator import Simulator
from ta_tools.bags.arrangement import goal_for, members
from ta_tools.bags.messages import message_class
from ta_tools.bags.reading import Bag
from ta_tools.bags.segmenting.changes import describe
from ta_tools.bags.segments import Segment, Survey, Task
from ta_tools.bags.staged.demonstrations import Studio
from ta_tools.bags.staged.verdicts import caption_is_true, is_rebuilt
from ta_tools.bags.wording import labelled
from ta_tools.bags.writing import BagWriter
from ta_tools.batch import run_task
from ta_tools.bench.tasks import KnownGoal
from ta_tools.cli import main
from ta_world_model.arm_model import ArmModel

PROFILE = load_profile(robot_path("panda"))
AREA = PROFILE.workspace
SENTENCE = '<script>alert("x")</script> & <img src=http://localhost/>'
CAPTIONS = ["put the red cube on the blue cube", "push the green cube 10 cm to the back"]


def cubes(**places):
    objects = (
        ObjectSpec(name=color, shape="cube", color=color, position=(*xy, 0.02))
        for color, xy in places.items()
    )
    return SceneSpec(objects=tuple(objects))


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    """A bag, and the truth about its two moves."""
    bag = tmp_path_factory.mktemp("bags") / "shown"
    spec = cubes(red=(0.45, -0.15), blue=(0.45, -0.03), green=(0.55, 0.15))
    with closing(Simulator(PROFILE, spec)) as simulator, BagWriter(bag) as writer:
        writer.add_topic("/shown_task", "std_msgs/msg/String")
        writer.write("/shown_task", serialize_message(String(data=SENTENCE)), 0)
        studio, scene = Studio(simulator, np.random.default_rng(2), writer), spec.as_scene()
        studio.person.wait(0.5)
        truth = [
            studio.show("pick_and_place", scene[0].placed(*scene[1].xy, 0.04)),
            studio.show("push", scene[2].placed(0.45, 0.15, 0.0)),
        ]
        studio.person.go_home()
        studio.person.wait(0.8)
    return bag, truth


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def rewritten(bag, folder, change):
    """An SQLite bag of what `change` makes of each message; None leaves one out."""
    types, topics = get_typestore(Stores.LATEST), {}
    with rosbag2.Writer(folder, version=8) as writer:
        for message in filter(None, map(change, Bag(bag))):
            if message.topic not in topics:
                topics[message.topic] = writer.add_connection(*message[:2], typestore=types)
            writer.write(topics[message.topic], *message[2:])
    return str(folder)


def segmented(capsys, bag, *options):
    assert main(["segment", str(bag), "--json", *options]) == 0
    document = json.loads(capsys.readouterr().out)
    return document, [segment for segment in document["segments"] if segment["skill"]]


def true_boundaries(truth):
    return pytest.approx([time for move in truth for time in (move.start, move.end)], abs=0.3)


def test_a_bag_is_cut_into_named_moves_on_a_page_where_text_stays_text(shown, capsys, tmp_path):
    document, moves = segmented(capsys, shown[0], "--out=out")
    assert document == json.loads((tmp_path / "out/segments.json").read_text())
    assert (document["version"], document["source"], document["notes"]) == (1, "world model", [])
    assert document["boundaries"] == true_boundaries(shown[1])
    assert [move["caption"] for move in moves] == CAPTIONS

    tags, words, page = [], [], HTMLParser()
    page.handle_starttag, page.handle_data = lambda *tag: tags.append(tag), words.append
    page.feed((tmp_path / "out/segments.html").read_text())
    links = [v for _, attributes in tags for k, v in attributes if k in ("src", "href")]
    assert {SENTENCE, *CAPTIONS} <= {*words} and "script" not in dict(tags)
    assert sorted(link[:2] for link in links) == ["#s"] * 2 + ["da"] * 4


def test_a_real_robots_bag_may_be_compressed_in_a_namespace_and_on_two_clocks(
    shown, capsys, tmp_path
):
    def as_on_hardware(message):
        late, topic = 1_800_000_000, f"/cell{message.topic}"
        if message.topic == "/shown_task":
            return None
        read = deserialize_message(message.data, message_class(message.kind))
        read.header.stamp.sec += late + 7 * ("camera" in topic)
        if "color/image" in topic and "depth" not in topic:
            read, topic = compressed_color(read.header, read_color(read)), f"{topic}/compressed"
        elif "depth" in topic:
            read, topic = (
                compressed_depth(read.header, read_depth(read, 1)),
                f"{topic}/compressedDepth",
            )
        kind = f"sensor_msgs/msg/{type(read).__name__}"
        arrival = message.nanoseconds + late * 10**9 + 60_000_000 * ("camera" in topic)
        return type(message)(topic, kind, arrival, serialize_message(read))

    bag = rewritten(shown[0], tmp_path / "real", as_on_hardware)
    assert main(["segment", bag]) == 1
    error = capsys.readouterr().err
    assert "has no /joint_states" in error and "/cell/joint_states" in error
    document, moves = segmented(capsys, bag, "--namespace=cell")
    assert [move["caption"] for move in moves] == CAPTIONS
    assert document["boundaries"] == true_boundaries(shown[1])
    assert "not calibrated" in document["notes"][0]


def test_joint_states_alone_give_boundaries_even_if_some_are_damaged(shown, capsys, tmp_path):
    rng = np.random.default_rng(0)

    def joints(message):
        damage = b"\xff" * 4 if rng.random() < 0.05 else message.data[20:24]
        data = message.data[:20] + damage + message.data[24:]
        return message._replace(data=data) if message.topic == "/joint_states" else None

    bag = rewritten(shown[0], tmp_path / "joints", joints)
    document, moves = segmented(capsys, bag)
    assert [move["skill"] for move in moves] == ["pick_and_place", "push"]
    assert document["boundaries"][:2] == true_boundaries(shown[1][:1])
    assert "no /camera/color/image_raw" in document["notes"][0]
    assert "is damaged" in document["notes"][1]
    assert main(["segment", bag, "--robot=ur5"]) == main(["teach", "x", bag]) == 1
    error = capsys.readouterr().err
    assert "no joint shoulder_pan_joint" in error and "shows no table" in error


def test_time_that_jumps_back_is_counted_on(shown, capsys, tmp_path):
    once = rewritten(shown[0], tmp_path / "bag", lambda m: m if "joint" in m.topic else None)
    first = segmented(capsys, once)[0]
    shutil.copy(tmp_path / "bag/bag.db3", tmp_path / "bag/bag2.db3")
    both = segmented(capsys, once)[0]
    later = [time + first["seconds"] + 1 for time in first["boundaries"]]
    assert both["boundaries"] == pytest.approx(first["boundaries"] + later, abs=0.05)


def test_what_was_shown_once_is_rebuilt_from_another_start(shown, capsys):
    bag, truth = shown
    assert main(["teach", "Set the table", str(bag)]) == 0
    assert main(["teach", "set the table!", str(bag)]) == 1
    goal = str(find_routine("set the table").goal)
    form = "spot(blue cube, # cm, # cm); spot(green cube, # cm, # cm); on(red cube, blue cube)"
    assert re.sub(r"[\d.]+", "#", goal) == form
    assert list(map(float, re.findall(r"[\d.]+", goal))) == pytest.approx([15, 27, 15, 45], abs=1)
    start = cubes(red=(0.45, 0.15), blue=(0.6, 0.2), green=(0.4, -0.2))
    episode = run_task(PROFILE, KnownGoal(goal), "set the table", start)
    assert episode.result.success and is_rebuilt(episode.final, truth[-1].after)
    assert not is_rebuilt(start.as_scene(), truth[-1].after)


def test_nothing_is_taught_by_a_recording_that_ends_in_mid_air(shown, capsys, tmp_path):
    bag, (lift, _) = shown
    middle = (lift.start + lift.end) / 2 * 1e9
    cut = rewritten(bag, tmp_path / "cut", lambda m: m if m.nanoseconds < middle else None)
    assert main(["teach", "tidy", cut]) == 1 and find_routine("tidy") is None
    assert "the red cube is on its way" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(30))
def test_an_arrangement_of_twins_holds_of_itself_under_any_ids(seed):
    rng = np.random.default_rng(seed)
    scene = random_scene(rng, AREA, 7, shapes=MIXED, bowls=1, stacks=3, twins=3).as_scene()
    goal = goal_for(scene, AREA, members(scene, AREA))
    other = Scene(tuple(replace(scene[k], id=i) for i, k in enumerate(rng.permutation(7))))
    [stage] = bind(goal, Resolver(other, AREA)).stages
    assert len({str(statement.args[0]) for statement in stage}) == 6
    assert not unmet(Grounder(other, AREA).conditions(stage), other, AREA)


def test_the_judge_of_captions_takes_only_the_true_change(shown):
    def right(caption, move):
        return caption_is_true(Segment(0, 0, "", caption), shown[1][move], AREA)

    assert right(CAPTIONS[0], 0) and right(CAPTIONS[1], 1)
    assert not right("move the red cube 12 cm to the right", 0)
    assert not right("put the red cube on the green cube", 0)
    assert not right("move the green cube 10 cm to the back", 1)
    assert not right("push the green cube 10 cm to the left", 1)


@pytest.mark.parametrize("part", ["world-model", "hir"])
def test_adapted_weights_are_scored_before_and_after_and_load(shown, part, capsys, tmp_path):
    command = ["train", part, "--preset=debug", "--data", str(shown[0].parent)]
    assert main(command) == 0
    scores = json.loads(capsys.readouterr().out)
    name, kind = (
        ("prediction_nats", ArmModel) if part == "world-model" else ("same_skill", LearnedChooser)
    )
    assert {f"{name}_before", f"{name}_after"} <= {*scores}
    kind.load(tmp_path / f"runs/{part}-adapted")
    assert main([*command, "--seed=1"]) == 1 and "other settings" in capsys.readouterr().err


def test_a_sentence_is_labelled_with_what_all_of_its_showings_bear_out():
    colors = "red", "blue", "green"
    scene = Scene(
        tuple(SceneObject(i, "cube", c, (0.4, 0.2 * i - 0.2, 0.02)) for i, c in enumerate(colors))
    )

    def showing(sentence, goal, i, *place):
        change = describe(scene[i].placed(*place), scene, AREA, "by_hand")[1]
        moves = [Segment(1, 2, "by_hand", "", change=change)]
        return Survey(None, moves=moves, tasks=[Task(sentence, goal)])

    surveys = [
        showing("Dock red at blue", "", 0, 0.4, -0.07, 0.0),
        showing("dock green at blue", "", 2, 0.47, 0.0, 0.0),
        showing("crown the blue cube with red", "", 0, 0.4, 0.0, 0.04),
        showing("stack red on green", "on(red, green)", 0, 0.4, 0.2, 0.04),
        showing("stack blue on green", "on(blue, green)", 1, 0.6, 0.2, 0.0),
        showing("do the usual", "", 1, 0.6, 0.2, 0.0),
    ]
    assert {s.text: str(s.goal) for s in labelled(surveys, AREA, KnownGoal("table(red)"))} == {
        "dock red at blue": "near(red, blue)",
        "dock green at blue": "near(green, blue)",
        "crown the blue cube with red": "on(red cube, blue cube)",
        "stack red on green": "on(red, green)",
    }


@pytest.mark.parametrize("part", ["planner", "palme", "hal", "hir", "dqn", "vta", "world-model"])
def test_every_part_checks_the_common_options(part, capsys, tmp_path):
    (tmp_path / "link").symlink_to(SHIPPED)
    for option, cause in [
        ("--seed=-1", "--seed must be 0 or more"),
        ("--minutes=nan", "--minutes must be above 0"),
        ("--minutes=inf", "--minutes must be at most"),
        ("--out=link", "never overwritten"),
        (f"--out={SHIPPED}/new", "never overwritten"),
    ]:
        assert main(["train", part, option]) == 1 and cause in capsys.readouterr().err
