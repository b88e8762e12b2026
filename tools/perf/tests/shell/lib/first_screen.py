# SPDX-License-Identifier: GPL-2.0
"""Run a browser of perf's on a terminal, and print what it draws up to the column headings."""
import os
import pty
import signal
import sys


def main() -> None:
    pid, terminal = pty.fork()
    if not pid:
        os.execvpe(sys.argv[1], sys.argv[1:],
                   {**os.environ, "TERM": "vt100", "LINES": "24", "COLUMNS": "80"})

    drawn = b""
    try:
        while b"Overhead" not in drawn and (more := os.read(terminal, 4096)):
            drawn += more
    except OSError:
        pass    # It has exited, and what it said will show why.
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    sys.stdout.buffer.write(drawn + b"\n")


if __name__ == "__main__":
    main()
