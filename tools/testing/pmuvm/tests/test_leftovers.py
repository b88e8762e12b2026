# SPDX-License-Identifier: GPL-2.0
"""What becomes of the files that a command leaves in the guest's memory."""
import os
import re
import resource
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from test_pmuvm import PATIENCE, shell, start

# Run on the host and in a guest, it must leave the same behind.
BEFORE = """
mkdir -p emptied/deep renamed/deep replaced into-file
for name in appended removed moved touched into-directory emptied/deep/a renamed/a renamed/deep/b \\
    replaced/stale into-file/a untouched; do echo "old $name" > $name; done
ln -s untouched relinked
"""
CHANGES = r"""
echo more >> appended; rm removed; mv moved moved-to; chmod 600 touched; chmod 700 emptied
: >> untouched
rm -r emptied/deep; rm into-directory; mkdir into-directory; rm -r into-file; echo new > into-file
perl -e 'rename "renamed", "renamed-to" or die $!'; echo new > renamed-to/deep/c; rm renamed-to/a
rm -r replaced; mkdir replaced; echo new > replaced/fresh
ln -sf appended relinked; ln -s /nowhere dangling
mkdir -p new/empty new/shut; echo new > new/shut/a; chmod 555 new/shut; : > new/nothing
printf 'echo' > "$(printf 'odd \n\377')"; chmod 751 odd*
seq 100000 > long; truncate -s 1G sparse; echo end >> sparse; touch -d @1000000000 long
echo passing > gone; rm gone
"""


def contents(top):
    """Of a large file, only its size and its end."""
    def describe(path):
        status = path.lstat()
        if path.is_symlink():
            return os.readlink(path)
        if path.is_dir():
            return status.st_mode
        with path.open("rb") as file:
            file.seek(max(0, status.st_size - (1 << 20)))
            return status.st_mode, status.st_size, hash(file.read())

    return {path.relative_to(top): describe(path) for path in top.rglob("*")}


class Leftovers(unittest.TestCase):
    def make_directory(self, parent):
        return Path(self.enterContext(tempfile.TemporaryDirectory(dir=parent)))

    def setUp(self):
        self.tmp = self.make_directory("/tmp")
        # Under none of the usual places, so that it counts only for being named.
        self.tmpdir = self.make_directory(Path.home())
        self.options = {"cwd": self.make_directory("/tmp"),
                        "env": os.environ | {"TMPDIR": str(self.tmpdir)}}

    def waiting_guest(self, script, *arguments):
        process = self.enterContext(start(*arguments, "--", "sh", "-c", script, **self.options))
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), b"ready\n")
        return process

    def test_a_failing_command_leaves_what_it_would_on_the_host(self):
        places = [self.tmp, self.make_directory("/var/tmp"), self.tmpdir / "inner"]
        places[-1].mkdir()
        on_host = self.make_directory("/tmp")
        for place in *places, on_host:
            subprocess.run(["sh", "-ec", BEFORE], cwd=place, check=True)
        subprocess.run(["sh", "-ec", CHANGES], cwd=on_host, check=True)
        untouched = (self.tmp / "untouched").stat()

        script = "set -e\n" + "".join(f"cd {place}\n{CHANGES}" for place in places) + "exit 7"
        self.assertEqual(shell(script, **self.options), (7, "", ""))
        for place in places:
            self.assertEqual(contents(place), contents(on_host))
        self.assertEqual((self.tmp / "long").stat().st_mtime, 1000000000)
        self.assertLess((self.tmp / "sparse").stat().st_blocks, 10000)
        self.assertEqual((self.tmp / "untouched").stat().st_ctime_ns, untouched.st_ctime_ns)
        self.assertEqual(list(self.tmpdir.iterdir()), places[-1:])

    def test_a_file_that_is_changed_stays_the_same_file(self):
        for name in "log", "replaced", "linked":
            (self.tmp / name).write_text("old\n")
        os.link(self.tmp / "linked", self.tmp / "other name")
        with (self.tmp / "log").open("a") as log, (self.tmp / "replaced").open() as replaced:
            status, _, err = shell(f"cd {self.tmp}; echo guest | tee -a log linked > new; "
                                   "mv new replaced", **self.options)
            log.write("host\n")
            self.assertEqual(replaced.read(), "old\n")
        self.assertEqual([(self.tmp / name).read_text() for name in ("log", "replaced", "linked")],
                         ["old\nguest\nhost\n", "guest\n", "old\n"])
        self.assertEqual(status, 0)
        self.assertIn("linked (the host's has other hard links)", err)

    def test_the_host_reads_each_recording_in_turn(self):
        # With --threads a recording is a directory, and perf renames the last one.
        for program in "true", "id":
            status, _, err = shell(f"perf record -q -N --threads -e page-faults:u -c1 "
                                   f"-o {self.tmp}/p.data {program}", "--user", "nobody",
                                   **self.options)
            self.assertEqual((status, err), (0, ""))
        for name, program in ("p.data.old", "true"), ("p.data", "id"):
            comms = subprocess.check_output(["perf", "script", "-F", "comm", "-i", self.tmp / name],
                                            stdin=subprocess.DEVNULL, text=True)
            self.assertEqual(set(comms.split()), {program})

    def test_what_has_no_place_on_the_host_is_kept_and_named(self):
        names = [f"{place}/{self.tmp.name}" for place in ("/dev", "/dev/shm", "/run")]
        script = "".join(f"echo {name} > {name}; : > {name}.lock; " for name in names)
        status, _, err = shell(script, **self.options)
        [kept] = self.tmpdir.iterdir()
        self.assertEqual((status, re.findall(r"/[\w/.-]+", err)), (0, [str(kept), *sorted(
            names, key=Path)]))
        for name in names:
            self.assertEqual(Path(f"{kept}{name}").read_text(), f"{name}\n")
            self.assertFalse(Path(name).exists())

    def test_the_host_keeps_what_its_own_programs_may_be_using(self):
        for name in self.tmp / "both", self.tmp / "renewed", self.tmpdir / "lock":
            name.write_text("old\n")
        server = self.enterContext(socket.socket(socket.AF_UNIX))
        server.bind(str(self.tmp / "socket"))
        process = self.waiting_guest(
            f"cd {self.tmp}; echo guest > both; rm renewed socket $TMPDIR/lock; "
            "mkdir shared; echo guest > shared/guests; echo ready; read go")
        (self.tmp / "shared").mkdir()
        for name in "both", "renewed", "shared/hosts":
            (self.tmp / name).write_text("host\n")
        err = process.communicate(b"\n", PATIENCE)[1].decode()

        [kept] = self.tmpdir.glob("pmuvm-*")
        self.assertEqual((process.returncode, re.findall(r"^  (\S+)", err, re.M)), (0, [
            f"{self.tmp}/both", *map(str, sorted([self.tmp / "socket", self.tmpdir / "lock"]))]))
        self.assertEqual(Path(f"{kept}{self.tmp}/both").read_text(), "guest\n")
        self.assertEqual([(self.tmp / name).read_text().strip()
                          for name in ("both", "renewed", "shared/hosts", "shared/guests")],
                         ["host", "host", "host", "guest"])
        self.assertTrue((self.tmp / "socket").is_socket() and (self.tmpdir / "lock").exists())

    def test_files_outlast_a_second_ctrl_c(self):
        process = self.waiting_guest(f"exec 3> {self.tmp}/made; echo kept >&3; trap 'echo no' INT; "
                                     "echo ready; while :; do sleep 1; done")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.stdout.readline(), b"no\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(PATIENCE), process.stderr.read()), (-signal.SIGINT, b""))
        self.assertEqual((self.tmp / "made").read_text(), "kept\n")

    def test_files_outlast_the_timeout_though_nobody_reads_the_output(self):
        process = self.waiting_guest(f"echo kept > {self.tmp}/made; exec yes ready",
                                     "--timeout", PATIENCE)
        # The timer's own signal, so that the test need not guess how long a boot takes.
        process.send_signal(signal.SIGALRM)
        self.assertEqual(process.wait(PATIENCE), 125)
        self.assertRegex(process.stderr.read(), rb"^pmuvm: the command did not end")
        self.assertEqual((self.tmp / "made").read_text(), "kept\n")

    def test_a_file_that_the_host_has_no_room_for_fails_the_run(self):
        (self.tmp / "source").write_text("the only copy\n")
        room = 1 << 24
        status, _, err = shell(
            f"cd {self.tmp}; mv source large; truncate -s {2 * room} large; echo fits > small",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
            **self.options)
        self.assertEqual(status, 125)
        self.assertIn(f"are lost:\n  {self.tmp}/large (File too large)", err)
        self.assertEqual({path.name for path in self.tmp.iterdir()}, {"source", "small"})
