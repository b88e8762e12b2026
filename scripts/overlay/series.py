# SPDX-License-Identifier: GPL-2.0
"""A quilt series: read its patches, and work out what each makes of the base's files.

A patch file is a commit message, with `Subject:` before its first line, then these
fields, then a diff for `patch -p1`:

    Adds: PATH               overlay files that belong to this commit; a glob, or a directory/
    Part-of: NAME            they are built only from that later patch on, which hooks them in
    Grows: PATH SCRIPT       an earlier commit's overlay file gains lines here; `sed -E` undoes that
    Retires: PATH NAME HASH  what the patch retires of one function, as last refreshed

A cover letter has the same form, with one field and no diff:

    Depends: DIRECTORY...    the series that must be applied first
"""
import re
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from . import retire
from .steps import Failure, output
from .text import read, write

FIELD = re.compile(r"^(Adds|Part-of|Grows|Retires|Depends): *(.*)\n", re.M)


@dataclass
class Patch:
    path: Path
    header: str
    diff: str

    @classmethod
    def load(cls, path: Path) -> "Patch":
        text = read(path)
        start = re.search(r"^(---$|--- a/|diff )", text, re.M)
        cut = start.start() if start else len(text)
        return cls(path, text[:cut], text[cut:])

    def save(self) -> None:
        write(self.path, self.header.rstrip() + "\n" + (f"\n{self.diff}" if self.diff else ""))

    def field(self, name: str) -> list[str]:
        return [value.strip() for key, value in FIELD.findall(self.header) if key == name]

    def set_retired(self, entries: list[str]) -> None:
        header = re.sub(r"^Retires:.*\n", "", self.header, flags=re.M).rstrip() + "\n"
        if entries and not FIELD.search(header):
            header += "\n"
        self.header = header + "".join(f"Retires: {entry}\n" for entry in entries)

    @property
    def message(self) -> str:
        return FIELD.sub("", self.header).removeprefix("Subject:").strip() + "\n"

    @property
    def files(self) -> list[str]:
        return re.findall(r"^\+\+\+ b/(\S+)", self.diff, re.M)

    def adds(self, name: str) -> bool:
        return any(fnmatch(name, f"{pattern}*" if pattern.endswith("/") else pattern)
                   for value in self.field("Adds") for pattern in value.split())

    def apply(self, texts: dict[str, str]) -> dict[str, str]:
        """What the patch makes of the texts of its files.

        With fuzz, a hunk can land in another function and still compile, so there is none.
        """
        if not self.files:
            return {}
        with tempfile.TemporaryDirectory() as directory:
            for name in self.files:
                write(Path(directory, name), texts[name])
            output(["patch", "-p1", "--force", "--fuzz=0", "--reject-file=-"], Path(directory),
                   self.diff)
            return {name: read(Path(directory, name)) for name in self.files}


@dataclass
class Change:
    """One patch's work on one file. Retired code is still there, between its markers."""
    name: str
    before: str
    after: str

    def retired(self) -> list[str]:
        new = retire.passages(self.after) - retire.passages(self.before)
        return [f"{self.name} {name} {digest}" for name, digest in sorted(new)]


def listed(directory: Path) -> list[str]:
    series = directory / "series"
    entries = read(series).splitlines() if series.exists() else []
    return [name for line in entries if (name := line.split("#")[0].strip())]


def load(directory: Path) -> list[Patch]:
    names = listed(directory)
    for name in names:
        if not (directory / name).is_file():
            raise Failure(f"{directory}/series lists {name}, which does not exist.")
        if names.count(name) > 1:
            raise Failure(f"{directory}/series lists {name} twice.")
    return [Patch.load(directory / name) for name in names]


def replay(patches: list[Patch], base: Path, variable: str) -> list[list[Change]]:
    """The changes of each patch in turn. `variable` is how the user picks another base."""
    texts: dict[str, str] = {}
    history = []
    for patch in patches:
        try:
            for name in set(patch.files) - set(texts):
                if not (base / name).is_file():
                    raise Failure(f"\nthe base has no {name}")
                texts[name] = read(base / name)
            after = patch.apply(texts)
        except Failure as error:
            details = [f"  {line}" for line in str(error).splitlines()[1:]
                       if "succeeded" not in line]
            raise Failure("\n".join([
                f"{patch.path.name} does not fit the base in {base}:", *details,
                f"Choose another base with {variable}=, or correct {patch.path}."])) from None
        history.append([Change(name, texts[name], text) for name, text in after.items()])
        texts.update(after)
    return history
