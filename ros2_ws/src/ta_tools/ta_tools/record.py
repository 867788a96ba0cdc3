"""`./ta record`: the robot's topics and the stack's, into a bag that `ros2 bag` opens."""

import argparse
import math
import shutil
import sys
import time
from pathlib import Path

from rclpy.exceptions import InvalidTopicNameException
from rclpy.serialization import serialize_message
from rclpy.validate_full_topic_name import validate_full_topic_name
from std_msgs.msg import String
from ta_ros.stop_request import StopRequest

from ta_tools.bags import topics
from ta_tools.bags.messages import SHOWN_TASK, BagError
from ta_tools.bags.options import Source, refusing
from ta_tools.bags.recorder import Recorder
from ta_tools.bags.writing import BagWriter
from ta_tools.client import Client
from ta_tools.launch_arguments import add_launch_arguments

_OURS = (
    *("scene", "instruction", "progress", "abstract_state", "boundary", "surprise"),
    "/diagnostics",
)
_SHARED = ("clock", "tf", "tf_static")
"""The stack moves these into its namespace, and drivers seldom do."""
_DISCOVERY = 3.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bag", type=Path, nargs="?", help="a new folder; by default runs/bags/DATE-TIME"
    )
    parser.add_argument(
        "--seconds", type=float, default=math.inf, help="stop this long after the first message"
    )
    parser.add_argument("--task", help="a sentence for what you will show, to train the planner")
    parser.add_argument("--topic", action="append", default=[], help="one more topic to record")
    parser.add_argument(
        "--commands",
        action="store_true",
        help="the controllers' topics too; `ros2 bag play` of such a bag moves the arm",
    )
    parser.add_argument("--wait", type=float, default=60, help="seconds to wait for a message")
    add_launch_arguments(parser, ("robot", "namespace", "discovery", "peers"))


@refusing
def main(args: argparse.Namespace) -> int:
    source = Source.of(args)
    if not (args.seconds > 0 and args.wait > 0):
        raise BagError("--seconds and --wait must be above 0")
    needed, wanted = _topics(source, args)
    folder = args.bag or Path("runs/bags", time.strftime("%Y%m%d-%H%M%S"))
    if folder.exists():
        raise BagError(f"{folder} exists, and a recording never overwrites. Name a new folder")
    stop = StopRequest()
    with (
        Client(source.namespace, discovery=args.discovery, peers=args.peers) as client,
        BagWriter(folder) as writer,
    ):
        recorder = Recorder(client.node, wanted, writer)
        client.spin_until(lambda: writer.counts or stop.made, args.wait)
        if writer.counts:
            print(f"Recording in {folder}. Ctrl-C ends it.", file=sys.stderr)
            if args.task:
                _write_task(writer, topics.absolute(SHOWN_TASK, source.namespace), args.task)
            if not client.spin_until(lambda: stop.made, min(_DISCOVERY, args.seconds)):
                _warn(recorder, [" or ".join(g) for g in needed if not any(t in writer for t in g)])
            client.spin_until(lambda: stop.made, args.seconds - _DISCOVERY)
            recorder.write()
        there = ", ".join(sorted(name for name, _ in client.node.get_topic_names_and_types()))
    if not writer.counts:
        shutil.rmtree(folder)
        names = ", ".join(topic for group in needed for topic in group)
        raise BagError(f"nothing came on {names}. There are {there}. Is the robot up?")
    print(f"{folder}: {writer.seconds:.1f} s")
    print("\n".join(f"{count:8}  {topic}" for topic, count in sorted(writer.counts.items())))
    return 0


def _topics(source: Source, args: argparse.Namespace) -> tuple[list[list[str]], list[str]]:
    """Groups of which one each should be heard, and all that are recorded."""

    def named(*names: str) -> list[str]:
        return [topics.absolute(name, source.namespace) for name in names]

    profile = source.profile
    needed = [
        named(*topics.joint_topics(profile)),
        *map(named, (*profile.camera.topics, *args.topic)),
    ]
    wanted = [topic for group in needed for topic in group]
    wanted += named(
        *_OURS, profile.arm.description_topic, *_SHARED, *(f"/{name}" for name in _SHARED)
    )
    wanted += named(*topics.command_topics(profile)) if args.commands else []
    for topic in wanted:
        try:
            validate_full_topic_name(topic)
        except InvalidTopicNameException:
            raise BagError(f"{topic!r} is not a valid name for a topic") from None
    return needed, wanted


def _write_task(writer: BagWriter, topic: str, sentence: str) -> None:
    writer.add_topic(topic, "std_msgs/msg/String")
    text = String(data=sentence.encode(errors="replace").decode())
    writer.write(topic, serialize_message(text), time.time_ns())


def _warn(recorder: Recorder, silent: list[str]) -> None:
    for topic, kind in recorder.unknown.items():
        print(f"{topic} is left out: its type {kind} is not installed here.", file=sys.stderr)
    if silent := [topic for topic in silent if topic not in recorder.unknown]:
        print(f"Nothing has come yet on {', '.join(silent)}.", file=sys.stderr)
