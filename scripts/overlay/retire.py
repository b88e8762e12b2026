# SPDX-License-Identifier: GPL-2.0
"""Strip the base's code that a patch has wrapped in `#ifdef PERF_RETIRED`."""
import functools
from itertools import groupby
from pathlib import Path

from . import cache, sources
from .steps import output
from .text import lines

MARKER = "PERF_RETIRED"


@functools.cache
def unifdef() -> Path:
    source = sources.linux() / "scripts" / "unifdef.c"

    def fill(directory: Path) -> None:
        output(["cc", "-o", directory / "unifdef", source])

    home = cache.ROOT / "products" / f"unifdef-{cache.digest(source.read_bytes())}"
    return cache.create(home, fill) / "unifdef"


def kept(text: str) -> list[bool]:
    """For each line, whether it stays."""
    if MARKER not in text:
        return [True] * len(lines(text))
    # With -l a dropped line comes back empty, so no line may go in empty.
    padded = "".join(f" {line}" if line == "\n" else line for line in lines(text))
    result = output([unifdef(), "-t", "-l", f"-U{MARKER}"], stdin=padded, good=(0, 1))
    return [line != "\n" for line in lines(result)]


def strip(text: str) -> str:
    return "".join(line for line, keep in zip(lines(text), kept(text)) if keep)


def passages(text: str) -> set[str]:
    """A hash of each retired passage."""
    runs = groupby(zip(lines(text), kept(text)), key=lambda pair: pair[1])
    return {cache.digest(*(line for line, _ in run)) for keep, run in runs if not keep}
