# SPDX-License-Identifier: GPL-2.0
"""Carry the command's input, output, signals and exit status over one virtio port."""
import enum
import fcntl
import os
import select
import signal
import socket
import stat
import struct
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import FrameType

from .files import is_visible
from .leftovers import Leftovers
from .model_errors import ModelErrors
from .request import Request

HEADER = struct.Struct("<II")   # kind, length
CHUNK = 16384                   # guest/relay.h has the same limit

# A quiet guest is asked for a sign of life, but seldom: that is an interrupt in its profile.
QUIET_SECONDS = 20
HUNG_SECONDS = 60
# How long a guest that was told to stop may be quiet before its files are given up.
STOP_SECONDS = 15

FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
CTRL_C = b"\x03"


class Kind(enum.IntEnum):
    """The messages; guest/relay.h describes them."""

    STDIN = 0
    STDOUT = 1
    STDERR = 2
    READY = 3
    EXIT = 4
    SIGNAL = 5
    RESIZE = 6
    CLOSE = 7
    PING = 8
    FATAL = 9
    STOP = 10
    ENTRY = 11
    DATA = 12


class GuestLost(Exception):
    """The command's exit status will never come."""


class Interrupted(Exception):
    """A signal ended the run."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def in_background() -> bool:
    """Would reading from the terminal stop us?"""
    try:
        return os.tcgetpgrp(0) != os.getpgrp()
    except OSError:
        return False


def window_size() -> bytes:
    return fcntl.ioctl(1, termios.TIOCGWINSZ, bytes(8))


def input_file() -> Path | None:
    """Our stdin, if the guest can open it for itself."""
    path = Path(os.readlink("/proc/self/fd/0"))
    if path == Path(os.devnull):
        return path
    if is_visible(path) and os.path.samestat(path.stat(), os.fstat(0)):
        return path
    return None


class Streams:
    """What our standard streams are, so that the command's can be the same."""

    def __init__(self) -> None:
        self.terminal = os.isatty(0) and os.isatty(1) and not in_background()
        self.input_file = input_file()
        # One stream in the guest too, or the two would lose their order.
        self.merged = os.path.sameopenfile(1, 2)

    def describe(self, request: Request) -> None:
        if self.terminal:
            request.add("terminal", *struct.unpack("HH4x", window_size()))
        if self.merged:
            request.add("merge")
        if self.input_file:
            request.add("input", self.input_file, os.lseek(0, 0, os.SEEK_CUR))
        # Given a pipe, perf reads or writes its data there instead of in perf.data.
        for descriptor in (0, 1):
            if not stat.S_ISFIFO(os.fstat(descriptor).st_mode):
                request.add("socket", descriptor)

    @contextmanager
    def raw(self) -> Iterator[None]:
        """Leave echo, editing and Ctrl-C to the guest's terminal."""
        saved = termios.tcgetattr(0)
        tty.setraw(0, termios.TCSADRAIN)
        try:
            yield
        finally:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSADRAIN, saved)


class Relay:
    def __init__(self, port: socket.socket, emulator_messages: int, streams: Streams,
                 leftovers: Leftovers) -> None:
        self.port = port
        self.leftovers = leftovers
        self.emulator_messages: int | None = emulator_messages
        self.model_errors = ModelErrors()
        self.streams = streams
        self.cleanup = ExitStack()
        self.received = bytearray()
        self.started = False
        self.wants_input = False
        self.quiet = 0.0
        self.unanswered_interrupts = 0
        self.signalled: int | None = None
        self.status: int | None = None
        self.stopping: Exception | None = None  # what run() will raise

    def run(self, timeout: float | None) -> int:
        """Return the command's exit status, as a shell would give it."""
        def expire(*_: object) -> None:
            # Once files come, the command has ended.
            if not self.stopping and not self.leftovers.entries:
                self.stop(GuestLost(f"the command did not end within {timeout:g} seconds "
                                    "(--timeout)"))

        with self.cleanup:
            for number in FORWARDED:
                if signal.getsignal(number) != signal.SIG_IGN:
                    self.handle(number, self.forward)
            if timeout:
                self.handle(signal.SIGALRM, expire)
                signal.setitimer(signal.ITIMER_REAL, timeout)
                self.cleanup.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            while self.status is None:
                self.wait()

        if self.stopping:
            raise self.stopping
        assert self.status is not None
        code = os.waitstatus_to_exitcode(self.status)
        if -code == self.signalled:
            raise Interrupted(-code)
        return code if code >= 0 else 128 - code

    def handle(self, number: int, handler: Callable[[int, FrameType | None], None]) -> None:
        self.cleanup.callback(signal.signal, number, signal.signal(number, handler))

    def forward(self, number: int, _: FrameType | None) -> None:
        """The first signal is the command's, so perf can finish its file; a second is ours."""
        if not self.started or self.signalled or self.stopping:
            self.stop(Interrupted(number))
        else:
            self.signalled = number
            self.send(Kind.SIGNAL, bytes([number]))

    def stop(self, reason: Exception) -> None:
        """Kill the command, but wait for its files. Asked again, give up those too."""
        if not self.started or self.stopping:
            raise reason
        self.stopping = reason
        self.quiet = 0
        self.send(Kind.STOP)

    def write(self, descriptor: int, data: bytes) -> None:
        """In pieces that cannot block, so that a reader who has stalled does not prevent a stop."""
        while data:
            if select.select([], [descriptor], [], 0 if self.stopping else 1)[1]:
                with suppress(BlockingIOError):
                    data = data[os.write(descriptor, data[:select.PIPE_BUF]):]
            elif self.stopping:
                return

    def send(self, kind: Kind, data: bytes = b"") -> None:
        # At most one chunk of input is under way, so this neither blocks nor is split.
        with suppress(ConnectionError):
            self.port.sendall(HEADER.pack(kind, len(data)) + data)

    def wait(self) -> None:
        sources = [self.port.fileno()]
        if self.emulator_messages is not None:
            sources.append(self.emulator_messages)
        if self.wants_input and not in_background():
            sources.append(0)

        # Counting time-outs leaves out the time that we spend stopped or blocked.
        ready = select.select(sources, [], [], 1)[0]
        if not ready:
            self.check_for_life()
        elif self.emulator_messages in ready:
            self.copy_emulator_messages()
        else:
            if 0 in ready:
                self.copy_input()
            if self.port.fileno() in ready:
                self.receive()

    def check_for_life(self) -> None:
        # On an overloaded host, the guest gets only a part of each second.
        share = min(1, len(os.sched_getaffinity(0)) / max(1, os.getloadavg()[0]))
        before, self.quiet = self.quiet, self.quiet + share
        if self.stopping and self.quiet >= STOP_SECONDS:
            raise self.stopping
        if before < QUIET_SECONDS <= self.quiet and self.started:
            self.send(Kind.PING)
        if self.quiet >= QUIET_SECONDS + HUNG_SECONDS:
            raise GuestLost(f"the guest hangs: no answer for {HUNG_SECONDS} seconds"
                            if self.started else "the guest hangs while booting")

    def copy_emulator_messages(self) -> None:
        assert self.emulator_messages is not None
        text = os.read(self.emulator_messages, CHUNK)
        if not text:
            self.emulator_messages = None
        text = self.model_errors.sift(text)
        if self.streams.terminal and self.started and self.streams.merged:
            text = text.replace(b"\n", b"\r\n")
        with suppress(OSError):
            self.write(2, text)

    def copy_input(self) -> None:
        try:
            data = os.read(0, CHUNK)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if self.streams.terminal and CTRL_C in data:
            self.unanswered_interrupts += 1
            if self.unanswered_interrupts >= 3:
                self.stop(Interrupted(signal.SIGINT))
        # The guest queues a terminal's input, so that we still see Ctrl-C when it hangs.
        self.wants_input = self.streams.terminal and 0 < len(data) <= len(CTRL_C)
        self.send(Kind.STDIN, data)

    def receive(self) -> None:
        try:
            data = self.port.recv(16 * CHUNK)
        except ConnectionError:
            data = b""
        if not data:
            raise GuestLost("the guest stopped before the command had ended")
        self.quiet = self.unanswered_interrupts = 0
        self.received += data
        while len(self.received) >= HEADER.size:
            kind, length = HEADER.unpack_from(self.received)
            end = HEADER.size + length
            if len(self.received) < end:
                break
            self.act(Kind(kind), bytes(self.received[HEADER.size:end]))
            del self.received[:end]

    def act(self, kind: Kind, data: bytes) -> None:
        if kind in (Kind.STDOUT, Kind.STDERR):
            try:
                self.write(kind, data)
            except BrokenPipeError:
                self.send(Kind.CLOSE, bytes([kind]))
        elif kind == Kind.READY:
            if not self.started and self.streams.terminal:
                self.cleanup.enter_context(self.streams.raw())
                self.handle(signal.SIGWINCH, lambda *_: self.send(
                    Kind.RESIZE, struct.pack("<HH", *struct.unpack("HH4x", window_size()))))
            self.started = True
            self.wants_input = not self.streams.input_file
        elif kind == Kind.ENTRY:
            self.leftovers.add_entry(data)
        elif kind == Kind.DATA:
            self.leftovers.add_data(data)
        elif kind == Kind.EXIT:
            self.status = int.from_bytes(data, "little")
        elif kind == Kind.FATAL:
            raise GuestLost(f"in the guest, {data.decode(errors='replace')}")
