# SPDX-License-Identifier: GPL-2.0
"""The initramfs: the guest's init, and the list of operations that it carries out."""
import os
import stat
from pathlib import Path


class Request:
    """Operations and their arguments as NUL-terminated strings; guest/init.c has the table."""

    def __init__(self) -> None:
        self.words: list[bytes] = []

    def add(self, operation: str, *arguments: str | bytes | int | Path) -> None:
        self.words += [word if isinstance(word, bytes) else os.fsencode(str(word))
                       for word in (operation, *arguments)]

    def initramfs(self, init: Path) -> bytes:
        return b"".join([
            member("init", stat.S_IFREG | 0o755, init.read_bytes()),
            member("request", stat.S_IFREG | 0o600, b"".join(w + b"\0" for w in self.words)),
            member("TRAILER!!!", 0, b""),
        ])


def member(name: str, mode: int, data: bytes) -> bytes:
    """One file of a "newc" cpio archive."""
    def padded(part: bytes) -> bytes:
        return part + bytes(-len(part) % 4)

    # inode, mode, uid, gid, links, time, size, two device numbers, name's size, checksum
    fields = (0, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0)
    header = "070701" + "".join(f"{value:08x}" for value in fields)
    return padded(f"{header}{name}\0".encode()) + padded(data)
