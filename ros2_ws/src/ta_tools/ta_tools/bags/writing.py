"""Writes a rosbag2 folder in MCAP that is a whole bag at every moment but during a write."""

import struct
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import yaml
from mcap.writer import MCAP0_MAGIC, Writer
from rclpy.duration import Duration
from rclpy.qos import QoSProfile
from ta_core.documents import write_document

from ta_tools.bags.messages import definition

FLUSH_SECONDS = 0.5
_CHUNK_BYTES = 2**20
_METADATA_VERSION = 8
"""Of rosbag2. Later ones spell QoS in words, which Humble cannot read."""
_ENDING = struct.pack("<BQI", 0x0F, 4, 0) + struct.pack("<BQQQI", 0x02, 20, 0, 0, 0) + MCAP0_MAGIC
"""MCAP's DataEnd and Footer records, for a file that has no index yet."""


class BagWriter:
    def __init__(self, folder: Path) -> None:
        """Raises FileExistsError rather than touch what is there."""
        folder.mkdir(parents=True)
        self.counts: Counter[str] = Counter()
        self._path = folder / f"{folder.name}_0.mcap"
        self._file = self._path.open("xb")
        # Only `flush` ends a chunk, so that an ending always follows one.
        self._mcap = Writer(self._file, chunk_size=2**62)
        self._mcap.start("ros2")
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._topics: dict[str, dict[str, str]] = {}
        self._first = self._last = self._pending = 0
        self._described = -FLUSH_SECONDS
        self.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            self._mcap.finish()
            self._file.truncate()
        self._describe()

    def __contains__(self, topic: str) -> bool:
        return topic in self._channels

    @property
    def seconds(self) -> float:
        return (self._last - self._first) / 1e9

    def add_topic(self, topic: str, kind: str, offered: Sequence[QoSProfile] = ()) -> None:
        """`kind` is as in "sensor_msgs/msg/Image"."""
        if kind not in self._schemas:
            self._schemas[kind] = self._mcap.register_schema(
                kind, "ros2msg", definition(kind).encode()
            )
        qos = yaml.safe_dump(list(map(_qos, offered)), sort_keys=False) if offered else ""
        self._channels[topic] = self._mcap.register_channel(
            topic, "cdr", self._schemas[kind], {"offered_qos_profiles": qos}
        )
        self._topics[topic] = {
            "name": topic,
            "type": kind,
            "serialization_format": "cdr",
            "offered_qos_profiles": qos,
            "type_description_hash": "",
        }

    def write(self, topic: str, data: bytes, nanoseconds: int) -> None:
        # A reader with no index needs rising times, even if the computer's clock is set back.
        self._last = max(nanoseconds, self._last)
        self._first = self._first if self.counts else self._last
        self._mcap.add_message(self._channels[topic], self._last, data, self._last)
        self.counts[topic] += 1
        self._pending += len(data)
        if self._pending > _CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        """What was written so far now outlives the process. The next chunk replaces the ending."""
        self._mcap.flush()
        self._file.write(_ENDING)
        self._file.flush()
        self._file.seek(-len(_ENDING), 1)
        self._pending = 0
        if time.monotonic() - self._described >= FLUSH_SECONDS / 2:
            self._describe()

    def _describe(self) -> None:
        def span() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": self.counts.total(),
            }

        information = {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            **span(),
            "topics_with_message_count": [
                {"topic_metadata": described, "message_count": self.counts[topic]}
                for topic, described in self._topics.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **span()}],
            "custom_data": {},
            "ros_distro": "",
        }
        fields = {"rosbag2_bagfile_information": information}
        write_document(self._path.with_name("metadata.yaml"), fields, inline_lists=False)
        self._described = time.monotonic()


def _qos(qos: QoSProfile) -> dict[str, Any]:
    def span(duration: Duration) -> dict[str, int]:
        return dict(zip(("sec", "nsec"), divmod(duration.nanoseconds, 10**9), strict=True))

    return {
        "history": int(qos.history),
        "depth": qos.depth,
        "reliability": int(qos.reliability),
        "durability": int(qos.durability),
        "deadline": span(qos.deadline),
        "lifespan": span(qos.lifespan),
        "liveliness": int(qos.liveliness),
        "liveliness_lease_duration": span(qos.liveliness_lease_duration),
        "avoid_ros_namespace_conventions": qos.avoid_ros_namespace_conventions,
    }
