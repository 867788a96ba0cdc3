"""Reads an MCAP file in the order of time, with or without its index, and around damage."""

import heapq
import struct
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.stream_reader import breakup_chunk
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

from ta_tools.bags.messages import Contents, Message

MAGIC = MCAP0_MAGIC
_PREFIX = struct.Struct("<BQ")
"""Every record begins with its opcode and its length."""
_DAMAGE = (McapError, ZstdError, RuntimeError, ValueError, OverflowError, MemoryError, struct.error)


def read_mcap(path: Path, name: str, contents: Contents) -> Iterator[Message]:
    with path.open("rb") as file:
        yield from _Reader(file, name, contents).messages()


class _Reader:
    def __init__(self, file: BinaryIO, name: str, contents: Contents) -> None:
        self._file, self._name, self._contents = file, name, contents
        self._size = file.seek(0, 2)
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, tuple[str, str]] = {}
        self._orphans = 0

    def messages(self) -> Iterator[Message]:
        chunks = []
        for opcode, offset, length in self._layout():
            if opcode == Opcode.CHUNK:
                chunks.append((int.from_bytes(self._file.read(8), "little"), offset, length))
            elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE):
                yield from self._take(opcode, offset, length)
        # Chunks may overlap in time. The first in the file declares topics that others use.
        waiting: list[tuple[int, int, Message]] = []
        order = count()
        for start, offset, length in chunks[:1] + sorted(chunks[1:]):
            while waiting and waiting[0][0] <= start:
                yield heapq.heappop(waiting)[2]
            for message in self._take(Opcode.CHUNK, offset, length):
                heapq.heappush(waiting, (message.nanoseconds, next(order), message))
        yield from (message for _, _, message in sorted(waiting))
        if self._orphans:
            self._lose(f"has {self._orphans} messages whose topic's declaration is lost")

    def _layout(self) -> Iterator[tuple[int, int, int]]:
        """The opcode, offset and length of each whole record, with the file placed at it."""
        offset = len(MAGIC)
        while offset + _PREFIX.size <= self._size:
            self._file.seek(offset)
            opcode, length = _PREFIX.unpack(self._file.read(_PREFIX.size))
            body = offset + _PREFIX.size
            if not opcode or body + length > self._size:
                break
            if opcode == Opcode.FOOTER:
                return
            yield opcode, body, length
            offset = body + length
        self._lose(
            f"is cut off or damaged at byte {offset:,}: its last {self._size - offset:,} bytes, "
            "and whatever followed, are lost"
        )

    def _take(self, opcode: int, offset: int, length: int) -> list[Message]:
        self._file.seek(offset)
        stream = ReadDataStream(BytesIO(self._file.read(length)))
        try:
            if opcode == Opcode.CHUNK:
                found = breakup_chunk(records.Chunk.read(stream), validate_crc=True)
            elif opcode == Opcode.MESSAGE:
                found = [records.Message.read(stream, length)]
            else:
                kind = records.Schema if opcode == Opcode.SCHEMA else records.Channel
                found = [kind.read(stream)]
        except _DAMAGE:
            self._lose(f"has {length:,} damaged bytes at byte {offset:,}, which were skipped")
            return []
        return [message for record in found if (message := self._note(record))]

    def _note(self, record: records.McapRecord) -> Message | None:
        if isinstance(record, records.Schema):
            self._schemas[record.id] = record.name
        elif isinstance(record, records.Channel):
            self._channels[record.id] = record.topic, self._schemas.get(record.schema_id, "")
        elif isinstance(record, records.Message):
            if record.channel_id in self._channels:
                return Message(*self._channels[record.channel_id], record.log_time, record.data)
            self._orphans += 1
        return None

    def _lose(self, what: str) -> None:
        self._contents.losses.append(f"{self._name} {what}.")
