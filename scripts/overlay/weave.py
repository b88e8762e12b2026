# SPDX-License-Identifier: GPL-2.0
"""Every version of one file through the series, in one list of lines.

Each line knows which patch brought it and which took it away. An edit to the last
version can then be given to any patch, and all the versions read out again, with no
rebase that could conflict.
"""
import sys
from dataclasses import dataclass

from . import retire
from .text import changes, lines

BASE = -1
NEVER = sys.maxsize


@dataclass(eq=False)
class Line:
    text: str
    added: int
    removed: int = NEVER


class Weave:
    def __init__(self, base: str) -> None:
        self.lines = [Line(text, BASE) for text in lines(base)]

    def after(self, patch: int) -> str:
        return "".join(line.text for line in self.lines if line.added <= patch < line.removed)

    def last(self) -> list[Line]:
        return [line for line in self.lines if line.removed == NEVER]

    def assembled(self) -> list[Line]:
        """The lines that the user sees and edits: the last version, less retired code."""
        last = self.last()
        kept = retire.kept("".join(line.text for line in last))
        return [line for line, keep in zip(last, kept) if keep]

    def edit(self, view: list[Line], text: str, patch: int | None) -> set[int | None]:
        """Turn `view` into `text`, and return the patches that this changes.

        Without a `patch`, each hunk goes to the one that wrote the lines at or beside it,
        or to the only one in this file. None in the result says that there was no telling.
        """
        new = lines(text)
        authors = {n for line in self.lines for n in (line.added, line.removed)} - {BASE, NEVER}
        owners: set[int | None] = set()
        for going, coming in reversed(changes("".join(line.text for line in view), text)):
            gone = view[going.start:going.stop]
            beside = view[max(going.start - 1, 0):going.stop + 1]
            candidates = ({line.added for line in gone} - {BASE} or
                          {line.added for line in beside} - {BASE} or authors)
            owner = patch if patch is not None or len(candidates) != 1 else min(candidates)
            owners.add(owner)
            if owner is None:
                continue
            place = self.lines.index(view[going.stop - 1]) + 1 if going.stop else 0
            self.lines[place:place] = [Line(new[i], owner) for i in coming]
            for line in gone:
                line.removed = max(owner, line.added)
                owners.add(line.removed)
        return owners
