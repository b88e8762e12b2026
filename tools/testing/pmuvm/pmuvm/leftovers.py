# SPDX-License-Identifier: GPL-2.0
"""Receive the files that the command leaves in the guest's memory, from guest/leftovers.c.

They are gathered in a new directory. Nothing else on the host changes until the last has come,
because the guest may still be reading the host's files, as when it has renamed a directory.
"""
import enum
import os
import stat
import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path

ENTRY = struct.Struct("<IIQq")  # kind, mode, size, time of the last change
PIECE = struct.Struct("<Q")     # offset


class Kind(enum.IntEnum):
    """guest/leftovers.c describes these."""

    FILE = 0
    LINK = 1
    DIRECTORY = 2
    WHOLE_DIRECTORY = 3
    REMOVED = 4
    UNREADABLE = 5


@dataclass(frozen=True)
class Entry:
    path: Path
    kind: Kind
    mode: int
    size: int
    mtime_ns: int
    target: str     # of a link

    @property
    def began_on_host(self) -> bool:
        return self.kind == Kind.FILE and self.target == "copied"

    @property
    def is_directory(self) -> bool:
        return self.kind in (Kind.DIRECTORY, Kind.WHOLE_DIRECTORY)


class Leftovers:
    def __init__(self) -> None:
        self.entries: dict[Path, Entry] = {}    # a directory comes before what it holds
        self.lost: dict[Path, str] = {}         # each with the reason
        self.directory: Path | None = None      # made for the first file
        self.current = Path()

    def copy_of(self, path: Path) -> Path:
        self.directory = self.directory or Path(tempfile.mkdtemp(prefix="pmuvm-"))
        return self.directory / path.relative_to("/")

    def lose(self, path: Path, reason: str | None) -> None:
        self.lost[path] = reason or "unknown error"
        entry = self.entries.pop(path, None)
        if entry and self.directory and os.path.isfile(self.copy_of(path)):
            self.copy_of(path).unlink()

    def add_entry(self, data: bytes) -> None:
        kind, mode, size, mtime_ns = ENTRY.unpack_from(data)
        name, text = map(os.fsdecode, data[ENTRY.size:].split(b"\0"))
        path = self.current = Path(name)
        if kind == Kind.UNREADABLE:
            self.lose(path, text)
            return
        # The owner changes to the caller, who has not agreed to a setuid program.
        mode = stat.S_IMODE(mode) & ~(stat.S_ISUID | stat.S_ISGID)
        self.entries[path] = Entry(path, Kind(kind), mode, size, mtime_ns, text)
        if kind != Kind.FILE:
            return
        try:
            copy = self.copy_of(path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            with copy.open("wb") as file:
                file.truncate(size)
        except OSError as error:
            self.lose(path, error.strerror)

    def add_data(self, data: bytes) -> None:
        """A piece of the last file that was announced."""
        if self.current in self.lost:
            return
        try:
            with self.copy_of(self.current).open("r+b") as file:
                file.seek(*PIECE.unpack_from(data))
                file.write(data[PIECE.size:])
        except OSError as error:
            self.lose(self.current, error.strerror)
