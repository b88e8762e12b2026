# SPDX-License-Identifier: GPL-2.0
"""Find the PMU model's complaints in what the emulator prints.

The model reports a use of the PMU that the vendor leaves undefined, and goes on running.
"""
from collections import Counter

PREFIX = b"pmu: error:"
LINES_SHOWN = 10


class ModelErrors:
    """They are held back until the command has ended, since a driver may repeat one endlessly."""

    def __init__(self) -> None:
        self.counts: Counter[bytes] = Counter()
        self.unfinished = b""

    def __bool__(self) -> bool:
        return bool(self.counts)

    def sift(self, text: bytes) -> bytes:
        """Return the other lines that `text` completes. An empty text marks the end."""
        lines = (self.unfinished + text).splitlines(keepends=True)
        self.unfinished = lines.pop() if text and not text.endswith(b"\n") else b""
        self.counts.update(line.rstrip() for line in lines if line.startswith(PREFIX))
        return b"".join(line for line in lines if not line.startswith(PREFIX))

    def __str__(self) -> str:
        lines = [line.decode(errors="replace") + f" ({count} times)" * (count > 1)
                 for line, count in self.counts.items()]
        if len(lines) > LINES_SHOWN:
            lines[LINES_SHOWN:] = [f"and {len(lines) - LINES_SHOWN} more"]
        return "\n  ".join(["the guest did what the PMU's vendor leaves undefined:", *lines])
