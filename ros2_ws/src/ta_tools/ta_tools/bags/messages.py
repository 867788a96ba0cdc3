"""What the readers of both storage formats yield, and the types that messages name."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from ament_index_python.packages import get_package_share_path
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

SHOWN_TASK = "shown_task"
"""The topic on which `./ta record --task` keeps its sentence."""


class BagError(Exception):
    """A bag cannot be used. The message is one line, and says why."""


class Message(NamedTuple):
    topic: str
    kind: str
    """As in "sensor_msgs/msg/Image"."""
    nanoseconds: int
    """When it was recorded."""
    data: bytes


@dataclass
class Contents:
    """What has turned up in a bag so far, and what has not."""

    kinds: dict[str, str] = field(default_factory=dict)
    """The type of each topic."""
    counts: Counter[str] = field(default_factory=Counter)
    losses: list[str] = field(default_factory=list)
    """A sentence for each thing that could not be read."""

    def listing(self) -> str:
        return ", ".join(sorted(+self.counts)) or "no messages"


def message_class(kind: str) -> Any:
    """Raises ImportError or AttributeError if the type is not installed."""
    module, _, name = kind.rpartition("/")
    return getattr(import_module(module.replace("/", ".")), name)


def definition(kind: str) -> str:
    """The type's .msg file, and after it those of all the types within it."""
    names, texts = [kind.replace("/msg/", "/")], list[str]()
    for name in names:
        package, short = name.split("/")
        text = (get_package_share_path(package) / "msg" / f"{short}.msg").read_text("utf-8")
        texts.append(f"{'=' * 80}\nMSG: {name}\n{text}" if texts else text)
        fields = message_class(f"{package}/msg/{short}").get_fields_and_field_types()
        inner = re.findall(r"\w+/\w+", " ".join(fields.values()))
        names += [found for found in dict.fromkeys(inner) if found not in names]
    return "\n".join(texts)


def decoded(message: Message) -> Any:
    """By the standard types and ours, so a bag need not carry definitions.

    Raises ValueError or struct.error. rclpy would believe a damaged length, and ask for gigabytes;
    rosbags' own `deserialize_cdr` refuses the spare bytes that Fast DDS can leave at the end.
    """
    types = _types(message.kind)
    layout = types.get_msgdef(message.kind)
    read = layout.deserialize_cdr_le if is_little_endian(message) else layout.deserialize_cdr_be
    return read(message.data[4:], 0, layout.cls, types)[0]


def is_little_endian(message: Message) -> bool:
    return message.data[1:2] == b"\1"


@cache
def _types(kind: str) -> Typestore:
    if kind.startswith("ta_interfaces/"):
        ours = get_typestore(Stores.EMPTY)
        ours.register(get_types_from_msg(definition(kind), kind))
        return ours
    return _standard_types()


@cache
def _standard_types() -> Typestore:
    return get_typestore(Stores.ROS2_JAZZY)
