"""Streams the messages of a bag from any recorder: a folder or one file, MCAP or SQLite."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import zstandard
from ta_core.documents import DocumentError, read_document

from ta_tools.bags import mcap_files, sqlite_files
from ta_tools.bags.messages import BagError, Contents, Message

_READERS = {mcap_files.MAGIC: mcap_files.read_mcap, sqlite_files.MAGIC: sqlite_files.read_sqlite}
_STORAGE = re.compile(r"[^.].*\.(mcap|db3)(\.zstd)?", re.IGNORECASE)
_METADATA = "metadata.yaml"


class Bag:
    """Iterate over it once. `contents` is complete after that."""

    def __init__(self, path: Path) -> None:
        """Raises BagError if there is nothing to read."""
        self.path = path.parent if path.name == _METADATA else path
        self.contents = Contents()
        if not path.exists():
            raise BagError(f"{path}: no such file or folder")
        self._files = storage_files(self.path) if self.path.is_dir() else [path]
        if not self._files:
            raise BagError(f"{self.path} holds no .mcap or .db3 file. Name a bag's own folder")

    def __iter__(self) -> Iterator[Message]:
        contents, first, last = self.contents, 0, 0
        for file in self._files:
            for message in self._read(file):
                first, last = first if contents.counts else message.nanoseconds, message.nanoseconds
                contents.kinds[message.topic] = message.kind
                contents.counts[message.topic] += 1
                yield message
        self._compare_with_metadata((last - first) / 1e9)
        if not contents.counts:
            raise BagError(" ".join([f"{self.path} holds no readable message.", *contents.losses]))

    def _read(self, file: Path, name: str = "") -> Iterator[Message]:
        try:
            with file.open("rb") as stream:
                head = stream.read(16)
        except OSError as error:
            self.contents.losses.append(f"{file.name} cannot be read: {error.strerror}.")
            return
        if head.startswith(zstandard.FRAME_HEADER) and not name:
            # Both formats are read out of order, so they cannot be unpacked on the fly.
            with tempfile.NamedTemporaryFile() as unpacked, file.open("rb") as packed:
                with suppress(zstandard.ZstdError):  # The reader will find it cut off.
                    zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
                unpacked.flush()
                yield from self._read(Path(unpacked.name), file.name)
            return
        for magic, read in _READERS.items():
            if head.startswith(magic):
                yield from read(file, name or file.name, self.contents)
                return
        fault = "is empty" if not head else "is neither an MCAP nor an SQLite file"
        if head.startswith(b"#ROSBAG"):
            fault = "is a ROS 1 bag, which `rosbags-convert` can turn into a ROS 2 one"
        self.contents.losses.append(f"{name or file.name} {fault}.")

    def _compare_with_metadata(self, seconds: float) -> None:
        """The files say all that is needed. The metadata only tells what else there once was."""
        with suppress(DocumentError, KeyError, TypeError, OSError):
            told: Any = read_document(self.path / _METADATA)["rosbag2_bagfile_information"]
            names = {file.name.removesuffix(".zstd") for file in self._files}
            for name in (Path(listed).name for listed in told["relative_file_paths"]):
                if name.removesuffix(".zstd") not in names:
                    self.contents.losses.append(f"{name} is missing.")
            if (read := self.contents.counts.total()) < told["message_count"]:
                self.contents.losses.append(
                    f"Read {read:,} of {told['message_count']:,} messages, which span "
                    f"{seconds:.1f} of {told['duration']['nanoseconds'] / 1e9:.1f} s."
                )


def payload(message: Message) -> bytes:
    """Its CDR bytes, which a recorder may have compressed one by one. Raises ZstdError."""
    if message.data.startswith(zstandard.FRAME_HEADER):
        return bytes(zstandard.ZstdDecompressor().decompressobj().decompress(message.data))
    return message.data


def storage_files(folder: Path) -> list[Path]:
    """In the order of their numbers. A recorder that died while compressing leaves both forms."""
    files = [path for path in folder.iterdir() if _STORAGE.fullmatch(path.name)]
    files = [path for path in files if path.with_suffix("") not in files]
    return sorted(files, key=lambda p: re.sub(r"\d+", lambda m: m[0].zfill(20), p.name))
