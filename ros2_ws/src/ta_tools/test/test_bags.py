"""Writing bags, and reading those of other recorders, whole or damaged."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message
from rosbags import rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from ta_core.instruction import Progress
from ta_interfaces.msg import TaskProgress
from ta_ros.conversions import progress_to_msg
from ta_ros.qos import LATCHED
from ta_tools.bags.messages import BagError
from ta_tools.bags.reading import Bag, payload
from ta_tools.bags.writing import BagWriter
from ta_tools.cli import main
from ta_tools.client import Client
from ta_tools.processes import private_domain

STRING = "std_msgs/msg/String"
PLUGINS, MODES = rosbag2.StoragePlugin, rosbag2.CompressionMode


def texts(count, size):
    rng = np.random.default_rng(0)
    return [serialize_message(String(data=rng.bytes(size // 2).hex())) for _ in range(count)]


def foreign_bag(folder, messages, plugin, mode=MODES.NONE):
    writer = rosbag2.Writer(folder, version=9, storage_plugin=plugin)
    writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    with writer:
        topic = writer.add_connection("/words", STRING, typestore=get_typestore(Stores.LATEST))
        for time, data in enumerate(messages):
            writer.write(topic, time * 10**8, data)
    return next(path for path in folder.iterdir() if path.name != "metadata.yaml")


@pytest.mark.parametrize("plugin", PLUGINS)
@pytest.mark.parametrize("mode", [MODES.NONE, MODES.FILE, MODES.MESSAGE])
def test_another_recorders_bag_is_read_as_a_folder_or_as_a_file(tmp_path, plugin, mode):
    messages = texts(20, 100)
    file = foreign_bag(tmp_path / "bag", messages, plugin, mode)
    file = file.parent.rename(tmp_path / "a #1?") / file.name
    for path in (file, file.parent, file.with_name("metadata.yaml")):
        bag = Bag(path)
        assert list(map(payload, bag)) == messages
        assert (bag.contents.kinds, bag.contents.losses) == ({"/words": STRING}, [])


@pytest.mark.parametrize(
    ("plugin", "mode", "count", "size"),
    [
        (PLUGINS.MCAP, MODES.STORAGE, 100, 100_000),
        (PLUGINS.MCAP, MODES.FILE, 100, 100_000),
        (PLUGINS.SQLITE3, MODES.NONE, 100, 30_000),
        (PLUGINS.SQLITE3, MODES.NONE, 3000, 700),
    ],
)
def test_a_cut_off_bag_yields_its_beginning_and_says_what_is_lost(
    tmp_path, plugin, mode, count, size
):
    messages = texts(count, size)
    file = foreign_bag(tmp_path / "bag", messages, plugin, mode)
    whole = file.read_bytes()
    for share in (0.83, 0.4):
        file.write_bytes(whole[: int(share * len(whole))])
        bag = Bag(file.parent)
        read = list(map(payload, bag))
        assert read == messages[: len(read)] and share - 0.13 < len(read) / count < share + 0.03
        assert "cut off" in bag.contents.losses[0]
        assert f"Read {len(read):,} of {count:,} messages" in bag.contents.losses[1]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_no_damage_does_worse_than_lose_messages(tmp_path, plugin):
    file, rng = foreign_bag(tmp_path / "bag", texts(40, 600), plugin), np.random.default_rng(1)
    whole = np.fromfile(file, np.uint8)
    for _ in range(150):
        damaged = whole[: rng.choice([len(whole), rng.integers(len(whole))])].copy()
        damaged[rng.integers(len(damaged), size=30)] = rng.integers(256, size=30)
        damaged.tofile(file)
        try:
            assert all(isinstance(message.data, bytes) for message in Bag(file))
        except BagError as error:
            assert "no readable message" in str(error)


def test_chunks_are_merged_by_time_and_a_damaged_one_is_skipped(tmp_path):
    with (path := tmp_path / "by-topic.mcap").open("wb") as file:
        writer = Writer(file, chunk_size=300, compression=CompressionType.NONE)
        writer.start()
        schema = writer.register_schema(STRING, "", b"")
        for offset, channel in enumerate([writer.register_channel(t, "cdr", schema) for t in "ab"]):
            for time in range(offset, 60, 2):
                writer.add_message(channel, time, f"<{time}>".encode(), time)
        writer.finish()
    assert [message.nanoseconds for message in Bag(path)] == list(range(60))
    path.write_bytes(path.read_bytes().replace(b"<30>", b"<03>"))
    bag = Bag(path)
    times = [message.nanoseconds for message in bag]
    assert 30 not in times and len(times) > 48 and times[-1] == 59
    assert "damaged bytes" in bag.contents.losses[0]


def test_the_files_of_a_split_bag_come_in_order_and_a_missing_one_is_named(tmp_path):
    messages = texts(3, 10)
    for number, message in zip((2, 9, 10), messages, strict=True):
        part = foreign_bag(tmp_path / str(number), [message], PLUGINS.MCAP)
        part.rename(tmp_path / f"bag_{number}.mcap")
    told = {"relative_file_paths": ["bag_2.mcap", "bag_3.mcap"], "message_count": 3}
    (tmp_path / "metadata.yaml").write_text(yaml.safe_dump({"rosbag2_bagfile_information": told}))
    assert list(map(payload, bag := Bag(tmp_path))) == messages
    assert bag.contents.losses == ["bag_3.mcap is missing."]


def test_a_bag_is_whole_after_every_flush_and_carries_its_definitions(tmp_path):
    def read():
        with AnyReader([tmp_path / "bag"]) as reader:
            return [reader.deserialize(raw, c.msgtype).task for c, _, raw in reader.messages()]

    with BagWriter(tmp_path / "bag") as writer:
        writer.add_topic("/progress", "ta_interfaces/msg/TaskProgress", [LATCHED])
        for time, task in ((5, "one"), (3, "two")):
            writer.write("/progress", serialize_message(progress_to_msg(Progress(task))), time)
            writer.flush()
            with (tmp_path / "bag/bag_0.mcap").open("rb") as file:
                *_, (_, _, last) = make_reader(file, validate_crcs=True).iter_messages()
            assert task.encode() in last.data
    assert read() == ["one", "two"]


@contextmanager
def recording(folder, *options):
    """A recorder in a process of its own, and a node that is on its domain."""
    with private_domain() as domain, Client("/arm", domain) as client:
        command = [sys.executable, "-m", "ta_tools.cli", "record", folder, "--namespace=arm"]
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        with subprocess.Popen([*command, *options], env=environment) as process:
            try:
                yield process, client
            finally:
                process.kill()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_recording_keeps_what_it_had_however_it_ends(tmp_path, ending):
    def told():
        path = tmp_path / "bag/metadata.yaml"
        described = yaml.safe_load(path.read_text()) if path.exists() else {}
        topics = described.get("rosbag2_bagfile_information", {}).get("topics_with_message_count")
        return {t["topic_metadata"]["name"]: t["message_count"] for t in topics or ()}

    with recording(tmp_path / "bag", "--task", "tidy up") as (process, client):
        lossy = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
        joints = client.node.create_publisher(JointState, "joint_states", lossy)
        client.node.create_publisher(TaskProgress, "progress", LATCHED).publish(TaskProgress())
        client.node.create_timer(0.02, lambda: joints.publish(JointState(name=["elbow"])))
        assert client.spin_until(
            lambda: told().get("/arm/joint_states", 0) > 10 and "/arm/progress" in told(), 120
        )
        had = told()
        process.send_signal(ending)
        assert process.wait(60) == (0 if ending == signal.SIGINT else -ending)
    list(bag := Bag(tmp_path / "bag"))
    assert bag.contents.counts["/arm/joint_states"] >= had["/arm/joint_states"]
    assert bag.contents.counts["/arm/shown_task"] == bag.contents.counts["/arm/progress"] == 1


def test_a_recording_never_overwrites_and_leaves_no_empty_bag(tmp_path, capfd):
    (tmp_path / "mine").write_text("keep")
    assert main(["record", str(tmp_path)]) == 1 and "never overwrites" in capfd.readouterr().err
    with recording(tmp_path / "bag", "--wait=0.3") as (process, _):
        assert process.wait(120) == 1
    assert "nothing came on /arm/joint_states" in capfd.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
