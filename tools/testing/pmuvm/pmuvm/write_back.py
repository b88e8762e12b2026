# SPDX-License-Identifier: GPL-2.0
"""Do to the host's temporary directories what the command did to the guest's.

Removals are carried out too, or a directory would hold a mixture of two states, such as a
database with a journal that has already been applied. But these directories are shared with
the host's own programs and with other guests, so the host keeps:

- whatever it has changed since the guest started, for the guest has not seen that;
- sockets, and what was removed directly from /tmp and its like. The guest cannot see the
  host's processes, so it takes a running server's socket and lock file for stale ones.

A file that the guest has changed is changed in place, since the host may have it open. It also
keeps its owner and its extended attributes that way.

A file that cannot have its own place stays where it was gathered, and is named.
"""
import filecmp
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .leftovers import Entry, Kind, Leftovers

NAMES_SHOWN = 10


def tree(path: Path) -> Iterator[os.stat_result]:
    yield (status := path.lstat())
    if stat.S_ISDIR(status.st_mode):
        for child in path.iterdir():
            yield from tree(child)


def is_directory(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def is_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def overwrite(path: Path, source: Path) -> None:
    with source.open("rb") as new, path.open("r+b") as old:
        shutil.copyfileobj(new, old)
        old.truncate()
    source.unlink()


def put_in_place(path: Path, source: Path) -> None:
    """The move may be a copy, and fail half way; what has the name goes only after that."""
    with tempfile.TemporaryDirectory(prefix=".pmuvm-", dir=path.parent) as beside:
        moved = Path(shutil.move(source, beside))
        try:
            if is_directory(path):
                remove(path)
            moved.replace(path)
        except OSError:
            shutil.move(moved, source)
            raise


def remove(path: Path) -> None:
    if is_directory(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def stamp(path: Path, entry: Entry) -> None:
    """Give it the entry's mode and time. A file that has them is not touched."""
    status = path.lstat()
    if entry.kind != Kind.LINK and status.st_mode & 0o1777 != entry.mode:
        path.chmod(entry.mode)
    if status.st_mtime_ns != entry.mtime_ns:
        os.utime(path, ns=(status.st_atime_ns, entry.mtime_ns), follow_symlinks=False)


def listing(title: str, reasons: Mapping[Path, str]) -> list[str]:
    lines = [f"  {path} ({reason})" for path, reason in sorted(reasons.items())]
    if len(lines) > NAMES_SHOWN:
        lines[NAMES_SHOWN:] = [f"  and {len(lines) - NAMES_SHOWN} more"]
    return [f"pmuvm: {title}:", *lines] if lines else []


class WriteBack:
    """Made before the guest starts. `temporary` are the directories that may be changed."""

    def __init__(self, temporary: list[Path], cwd: Path, umask: int) -> None:
        self.temporary = temporary
        self.cwd = cwd
        self.umask = umask
        self.start_ns = time.time_ns()
        self.leftovers = Leftovers()
        self.aside: dict[Path, str] = {}        # the guest's that do not get their place, and why
        self.spared: dict[Path, str] = {}       # the host's that only the guest has lost, and why
        self.doomed: list[Path] = []
        self.placed: dict[Path, Entry] = {}
        self.alike: list[Entry] = []            # the host has these, but for mode and time

    def is_newer(self, path: Path) -> bool:
        return path.lstat().st_ctime_ns >= self.start_ns

    def is_alike(self, entry: Entry) -> bool:
        path = entry.path
        if path.is_symlink():
            return entry.kind == Kind.LINK and os.readlink(path) == entry.target
        return (entry.kind == Kind.FILE and path.is_file() and
                filecmp.cmp(self.leftovers.copy_of(path), path, shallow=False))

    def objection(self, path: Path) -> str | None:
        """Why the host's file or directory of this name must stay."""
        if self.cwd.is_relative_to(path):
            return "the current directory is in it"
        for status in tree(path):
            if status.st_ctime_ns >= self.start_ns:
                return "the host changed its own meanwhile"
            if stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
                return "the host has a socket, FIFO or device there"
        return None

    def plan_removal(self, path: Path) -> None:
        if not os.path.lexists(path) or (self.is_newer(path) and not is_directory(path)):
            return
        if self.leftovers.lost:
            self.spared[path] = "it may be the only copy"
        elif path.parent in self.temporary:
            self.spared[path] = f"nothing is removed directly from {path.parent}"
        elif objection := self.objection(path):
            self.spared[path] = objection
        else:
            self.doomed.append(path)

    def plan_entry(self, entry: Entry) -> None:
        path = entry.path
        if path in self.temporary:
            return
        if not any(map(path.is_relative_to, self.temporary)):
            self.aside[path] = "only the guest has that directory"
        elif path.parent in self.aside and path.parent not in self.temporary:
            self.aside[path] = self.aside[path.parent]
        elif path.parent in self.placed or not os.path.lexists(path):
            if entry.kind != Kind.REMOVED:
                self.placed[path] = entry
        elif entry.kind == Kind.REMOVED:
            self.plan_removal(path)
        else:
            self.plan_replacement(entry)

    def plan_replacement(self, entry: Entry) -> None:
        path = entry.path
        # In a kernel without ACLs, overlayfs ignores the umask where a removed name is used again.
        allowed = 0 if path.is_symlink() else path.stat().st_mode
        entry = replace(entry, mode=entry.mode & (allowed | ~self.umask))
        if entry.is_directory and is_directory(path):
            for child in path.iterdir() if entry.kind == Kind.WHOLE_DIRECTORY else ():
                if child not in self.leftovers.entries and not self.is_newer(child):
                    self.plan_removal(child)
        elif not self.is_alike(entry):
            if objection := self.objection(path):
                self.aside[path] = objection
            elif entry.kind == Kind.FILE and is_file(path) and path.stat().st_nlink > 1:
                # There is no telling whether the guest meant its other names to change too.
                self.aside[path] = "the host's has other hard links"
            else:
                self.placed[path] = entry
            return
        # Opening a file for writing is enough to copy it, and the host may have it open too.
        if not self.is_newer(path):
            self.alike.append(entry)

    def place(self, entry: Entry) -> None:
        if entry.path.parent in self.aside and entry.path.parent in self.placed:
            self.aside[entry.path] = self.aside[entry.path.parent]
            return
        if entry.began_on_host and is_file(entry.path) and os.access(entry.path, os.W_OK):
            overwrite(entry.path, self.leftovers.copy_of(entry.path))
        elif entry.kind == Kind.FILE:
            put_in_place(entry.path, self.leftovers.copy_of(entry.path))
        else:
            remove(entry.path)
            if entry.is_directory:
                entry.path.mkdir(0o700)
            else:
                entry.path.symlink_to(entry.target)

    def carry_out(self) -> None:
        # All is decided first, since our own changes would look like the host's.
        for entry in self.leftovers.entries.values():
            try:
                self.plan_entry(entry)
            except OSError as error:
                failed = self.spared if entry.kind == Kind.REMOVED else self.aside
                failed[entry.path] = str(error.strerror)
        for entry in self.placed.values():
            try:
                self.place(entry)
            except OSError as error:
                self.aside[entry.path] = str(error.strerror)
        for path in self.doomed:
            try:
                remove(path)
            except OSError as error:
                self.spared[path] = str(error.strerror)
        # The inner ones first, since a directory's mode may shut us out.
        for entry in reversed([*self.alike, *self.placed.values()]):
            if entry.path not in self.aside:
                with suppress(OSError):
                    stamp(entry.path, entry)

    def finish(self, complete: bool) -> list[str]:
        """Return what the user has to be told. `complete` is whether the guest sent everything."""
        gathered = self.leftovers
        if complete:
            self.carry_out()
        else:
            self.aside = dict.fromkeys(gathered.entries, "the guest stopped while sending")
            if gathered.current in gathered.entries:
                self.aside[gathered.current] = "it may be cut short"

        # Empty files and links are locks and the like, and worth no message.
        kept = {path: reason for path, reason in self.aside.items()
                if gathered.entries[path].kind == Kind.FILE and gathered.entries[path].size}
        if gathered.directory and not kept:
            shutil.rmtree(gathered.directory)
        return [*listing(f"these files of the guest's are kept under {gathered.directory}", kept),
                *listing("these were removed in the guest, but not on the host", self.spared),
                *listing("these files of the guest's are lost", gathered.lost)]
