# SPDX-License-Identifier: GPL-2.0
"""Files as text that survives a round trip, and differences between texts."""
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .steps import output


def read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="surrogateescape"))


def lines(text: str) -> list[str]:
    """Unlike str.splitlines(), this does not break at form feeds, which sources have."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


@contextmanager
def as_files(*texts: str) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, str(i)) for i in range(len(texts))]
        for path, text in zip(paths, texts):
            write(path, text)
        yield paths


def diff(old: str, new: str, context: int = 3) -> str:
    """The hunks of a unified diff, without its file names."""
    with as_files(old, new) as paths:
        text = output(["git", "-c", "diff.suppressBlankEmpty=false", "diff", "--no-index",
                       "--no-color", "--no-ext-diff", "--histogram", "--inter-hunk-context=0",
                       f"-U{context}", *paths], good=(0, 1))
    return text[text.find("\n@@ ") + 1:] if text else ""


def changes(old: str, new: str) -> list[tuple[range, range]]:
    """Pairs of the lines that go and the lines that come in their place, counted from 0."""
    def span(start: str, count: str) -> range:
        size = int(count or 1)
        first = int(start) - 1 if size else int(start)
        return range(first, first + size)

    heads = re.findall(r"^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@", diff(old, new, 0), re.M)
    return [(span(a, b), span(c, d)) for a, b, c, d in heads]
