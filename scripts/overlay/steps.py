# SPDX-License-Identifier: GPL-2.0
"""Run long commands with one line of progress each, and explain failures."""
import os
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

Command = Sequence[str | Path]
TAIL_LINES = 25


class Failure(Exception):
    """Something that the user can put right; the text says what and how."""


def say(text: str) -> None:
    """Print a line, over the running clock if there is one."""
    print("\033[K" * sys.stderr.isatty() + text + "\n", end="", file=sys.stderr, flush=True)


def require(tool: str) -> None:
    if not shutil.which(tool):
        raise Failure(f"'{tool}' is needed but is not on PATH. Install it and run make again.")


def output(command: Command, cwd: Path | None = None, stdin: str = "",
           good: Sequence[int] = (0,)) -> str:
    """Run a quick command and return what it printed."""
    require(str(command[0]))
    done = subprocess.run(command, cwd=cwd, input=stdin.encode(errors="surrogateescape"),
                          capture_output=True, check=False)
    if done.returncode not in good:
        said = (done.stdout + done.stderr).decode(errors="replace").rstrip()
        raise Failure(f"{shlex.join(map(str, command))} failed:\n{said}")
    return done.stdout.decode(errors="surrogateescape")


class Step:
    """The commands of one long step, whose output goes to one log."""

    # Set to end the steps that other threads are running.
    abandoned = threading.Event()

    def __init__(self, title: str, log: Path) -> None:
        self.title = title
        self.log = log
        self.start = time.monotonic()

    def elapsed(self) -> str:
        minutes, seconds = divmod(int(time.monotonic() - self.start), 60)
        return f"{minutes}:{seconds:02}"

    def run(self, command: Command, cwd: Path | None = None,
            env: Mapping[str, str] | None = None) -> None:
        require(str(command[0]))
        with self.log.open("a") as log:
            print("$", shlex.join(map(str, command)), file=log, flush=True)
            with subprocess.Popen(command, cwd=cwd, env={**os.environ, **(env or {})},
                                  stdin=subprocess.DEVNULL, stdout=log, stderr=log) as child:
                status = self._wait(child)
        if status:
            tail = self.log.read_text(errors="replace").splitlines()[-TAIL_LINES:]
            raise Failure("\n".join([f"{self.title} failed:", *tail,
                                     f"The whole log is {self.log}"]))

    def _wait(self, child: "subprocess.Popen[bytes]") -> int:
        while True:
            try:
                return child.wait(timeout=1)
            except subprocess.TimeoutExpired:
                if self.abandoned.is_set():
                    child.terminate()
                elif sys.stderr.isatty():
                    print(f"  {self.title[:68]}: {self.elapsed()}\033[K", end="\r",
                          file=sys.stderr, flush=True)


@contextmanager
def step(title: str, log: Path) -> Iterator[Step]:
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text("")
    say(f"  {title} ...")
    running = Step(title, log)
    yield running
    say(f"  {title.partition(':')[0]}: done in {running.elapsed()}")
