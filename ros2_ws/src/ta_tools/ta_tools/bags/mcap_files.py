"""Reads an MCAP file in the order of time, with or without its index, and around damage."""

import heapq
import os
import struct
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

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
_THREADS, _AHEAD = 3, 6
"""So many chunks are unpacked beside the reader's own work, since that takes as long."""

_Records = list[records.McapRecord] | None
"""None if they are damaged."""


class _Span(NamedTuple):
    """Where the body of a record lies in the file."""

    opcode: int
    offset: int
    length: int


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
        for span in self._layout():
            if span.opcode == Opcode.CHUNK:
                chunks.append((int.from_bytes(self._file.read(8), "little"), span))
            elif span.opcode in (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE):
                yield from self._take(span, self._unpack(span))
        # Chunks may overlap in time. The first in the file declares topics that others use.
        chunks[1:] = sorted(chunks[1:])
        waiting: list[tuple[int, int, Message]] = []
        order, unpacked = count(), self._unpack_ahead([span for _, span in chunks])
        for (start, span), found in zip(chunks, unpacked, strict=True):
            while waiting and waiting[0][0] <= start:
                yield heapq.heappop(waiting)[2]
            for message in self._take(span, found):
                heapq.heappush(waiting, (message.nanoseconds, next(order), message))
        yield from (message for _, _, message in sorted(waiting))
        if self._orphans:
            self._lose(f"has {self._orphans} messages whose topic's declaration is lost")

    def _layout(self) -> Iterator[_Span]:
        """Each whole record, with the file placed at it."""
        offset = len(MAGIC)
        while offset + _PREFIX.size <= self._size:
            self._file.seek(offset)
            opcode, length = _PREFIX.unpack(self._file.read(_PREFIX.size))
            body = offset + _PREFIX.size
            if not opcode or body + length > self._size:
                break
            if opcode == Opcode.FOOTER:
                return
            yield _Span(opcode, body, length)
            offset = body + length
        self._lose(
            f"is cut off or damaged at byte {offset:,}: its last {self._size - offset:,} bytes, "
            "and whatever followed, are lost"
        )

    def _unpack_ahead(self, spans: list[_Span]) -> Iterator[_Records]:
        with ThreadPoolExecutor(_THREADS) as pool:
            begun: deque[Future[_Records]] = deque()
            for span in spans:
                begun.append(pool.submit(self._unpack, span))
                if len(begun) > _AHEAD:
                    yield begun.popleft().result()
            while begun:
                yield begun.popleft().result()

    def _unpack(self, span: _Span) -> _Records:
        """Any thread may call it."""
        stream = ReadDataStream(BytesIO(os.pread(self._file.fileno(), span.length, span.offset)))
        try:
            if span.opcode == Opcode.CHUNK:
                return breakup_chunk(records.Chunk.read(stream), validate_crc=True)
            if span.opcode == Opcode.MESSAGE:
                return [records.Message.read(stream, span.length)]
            kind = records.Schema if span.opcode == Opcode.SCHEMA else records.Channel
            return [kind.read(stream)]
        except _DAMAGE:
            return None

    def _take(self, span: _Span, found: _Records) -> list[Message]:
        if found is None:
            self._lose(
                f"has {span.length:,} damaged bytes at byte {span.offset:,}, which were skipped"
            )
        return [message for record in found or () if (message := self._note(record))]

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
