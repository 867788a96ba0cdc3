"""Reads a rosbag2 SQLite file. Of one that is cut off, it reads the pages that are left.

The layout of pages is that of https://www.sqlite.org/fileformat2.html.
"""

import os
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from ta_tools.bags.messages import Contents, Message

MAGIC = b"SQLite format 3\0"
_TABLE_LEAF = b"\x0d"
_INTEGER_SIZES = {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}
_FIRST_BLOB = 12

_Value = int | bytes | str
_Row = tuple[int, list[_Value]]


def read_sqlite(path: Path, name: str, contents: Contents) -> Iterator[Message]:
    newest = -1
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            topics = {i: rest for i, *rest in database.execute("SELECT id, name, type FROM topics")}
            query = "SELECT topic_id, timestamp, data FROM messages ORDER BY timestamp"
            for topic, time, data in database.execute(query):
                match topics.get(topic), time, data:
                    case [str(topic), str(kind)], int(newest), bytes():
                        yield Message(topic, kind, newest, data)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        contents.losses.append(
            f"{name} is cut off or damaged ({error}): only messages on whole pages were read."
        )
        with path.open("rb") as file:
            yield from (m for m in _Pages(file).messages() if m.nanoseconds > newest)


class _Pages:
    """SQLite finds rows through pages that it may write last. These are found without them."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        size = int.from_bytes(file.read(18)[16:], "big")
        self._size = 65_536 if size == 1 else max(size, 512)
        self._count = os.fstat(file.fileno()).st_size // self._size

    def messages(self) -> Iterator[Message]:
        leaves = [n for n in range(2, self._count + 1) if self._page(n)[:1] == _TABLE_LEAF]
        topics: dict[int, tuple[str, str]] = {}
        starts = []
        for leaf in leaves:
            for key, values in self._rows(leaf):
                match values:
                    case [0, str(topic), str(kind), "cdr", *_]:
                        topics[key] = topic, kind
                    case [0, int(), int(), bytes()]:
                        starts.append((key, leaf))
                        break
        for _, leaf in sorted(starts):
            for _, values in self._rows(leaf):
                match values:
                    case [0, int(topic_id), int(time), bytes(data)] if topic_id in topics:
                        yield Message(*topics[topic_id], time, data)

    def _page(self, number: int) -> bytes:
        if not 0 < number <= self._count:
            raise IndexError(number)
        return os.pread(self._file.fileno(), self._size, (number - 1) * self._size)

    def _rows(self, leaf: int) -> Iterator[_Row]:
        page = self._page(leaf)
        for index in range(min(int.from_bytes(page[3:5], "big"), self._size // 4)):
            with suppress(IndexError, KeyError, ValueError, struct.error):
                yield self._row(page, struct.unpack_from(">H", page, 8 + 2 * index)[0])

    def _row(self, page: bytes, at: int) -> _Row:
        length, at = _varint(page, at)
        key, at = _varint(page, at)
        if length > self._size * self._count:
            raise ValueError("longer than the file")
        here, most, least = length, self._size - 35, (self._size - 12) * 32 // 255 - 23
        if length > most:
            here = least + (length - least) % (self._size - 4)
            here = here if here <= most else least
        record, following = bytearray(page[at : at + here]), page[at + here : at + here + 4]
        while len(record) < length:
            overflow = self._page(int.from_bytes(following, "big"))
            record += overflow[4:]
            following = overflow[:4]
        return key, _values(bytes(record[:length]))


def _values(record: bytes) -> list[_Value]:
    """NULL, which stands for the row's own key, is given as 0."""
    values: list[_Value] = []
    end, at = _varint(record, 0)
    start = end
    while at < end:
        kind, at = _varint(record, at)
        size = (kind - _FIRST_BLOB) // 2 if kind >= _FIRST_BLOB else _INTEGER_SIZES[kind]
        raw, start = record[start : start + size], start + size
        if kind < _FIRST_BLOB:
            values.append(1 if kind == 9 else int.from_bytes(raw, "big", signed=True))
        else:
            values.append(raw.decode() if kind % 2 else raw)
    return values


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where the next thing begins."""
    value = 0
    for index in range(at, at + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9
