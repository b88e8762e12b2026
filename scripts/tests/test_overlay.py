# SPDX-License-Identifier: GPL-2.0
"""Assembling, refreshing and exporting: on a base of three files, and on the real series."""
import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from overlay import builds, cache, series, sources, tree
from overlay.cover import dependencies
from overlay.export import export
from overlay.refresh import refresh
from overlay.steps import Failure, step
from overlay.text import read, write

LINES = "".join(f"line {n}\n" for n in range(1, 41))
GIT = ["git", "-c", "user.name=A Test", "-c", "user.email=test@example.org"]


class Scratch(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.said = self.enterContext(contextlib.redirect_stderr(io.StringIO()))

    def applied(self, source, names, mails):
        """What `git am` makes of these files of the base."""
        repo = Path(tempfile.mkdtemp(dir=self.dir))
        for name in (name for name in names if (source.base / name).exists()):
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source.base / name, repo / name)
        for command in (["init"], ["add", "-Af"], ["commit", "-m", "base"], ["am", *mails]):
            done = subprocess.run([*GIT, *command], cwd=repo, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout[-300:] + done.stderr)
        return {name: read(repo / name) for name in names if (repo / name).exists()}


class SmallOverlay(Scratch):
    def setUp(self):
        super().setUp()
        self.repo = self.dir / "repo"
        for name in ("a.c", "b.c", "kernel/c.c"):
            write(self.dir / "base" / name, LINES)
        write(self.dir / "base/Makefile", "VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = 0\n")
        write(self.repo / "kernel/ours.c", "ours\n")
        write(self.repo / "patches/cover-letter", "Subject: The cover\n\nWhy.\n")
        self.enterContext(mock.patch("overlay.cover.recipients", lambda *_: ["A Test"]))
        self.tree = tree.Tree("linux", self.repo, ("kernel",), self.dir / "base", "LINUX_SRC",
                              self.dir / "work")
        self.tree.work.mkdir()
        self.tree.assemble()
        self.edit("a.c", "line 5\n", "line 5\nfirst\n", "first")
        self.edit("a.c", "line 30\n", "line 30\nsecond\n", "second")

    def change(self, name, old, new):
        path = self.tree.path / name
        self.assertIn(old, read(path))
        write(path, read(path).replace(old, new))

    def edit(self, name, old, new, patch=None):
        self.change(name, old, new)
        refresh(self.tree, self.tree.edits(), patch, False)

    def patch(self, name):
        return read(self.repo / "patches" / f"{name}.patch")

    def test_an_edit_goes_to_the_patch_beside_it(self):
        second = self.patch("second")
        self.edit("a.c", "first\n", "first\nmore\n")
        self.assertIn("+first\n+more\n", self.patch("first"))
        self.assertEqual(self.patch("second"), second)
        self.assertEqual(self.tree.edits(), [])

    def test_an_edit_without_an_owner_is_refused_and_kept(self):
        with self.assertRaisesRegex(Failure, "PATCH=name FILES=a.c.*first, second"):
            self.edit("a.c", "line 18\n", "changed\n")
        self.tree.assemble()
        self.assertIn("changed\n", read(self.tree.path / "a.c"))

    def test_an_edit_to_our_own_file_goes_back_to_the_overlay(self):
        self.edit("kernel/ours.c", "ours", "edited")
        self.assertEqual(read(self.repo / "kernel/ours.c"), "edited\n")

    def test_an_edit_is_not_overwritten_when_the_repository_changes_too(self):
        self.change("a.c", "second\n", "second, edited\n")
        write(self.repo / "patches/first.patch", self.patch("first").replace("+first", "+1st"))
        with self.assertRaisesRegex(Failure, "make refresh"):
            self.tree.assemble()
        refresh(self.tree, self.tree.edits(), None, False)
        self.assertRegex(read(self.tree.path / "a.c"), r"(?s)\n1st\n.*\nsecond, edited\n")

    def test_what_leaves_the_repository_leaves_the_tree(self):
        write(self.repo / "patches/series", "")
        (self.repo / "kernel/ours.c").unlink()
        self.tree.assemble()
        self.assertEqual(read(self.tree.path / "a.c"), LINES)
        self.assertFalse((self.tree.path / "kernel/ours.c").exists())

    def retire_the_middle(self):
        self.change("b.c", "line 10\n", "#ifdef PERF_RETIRED\nline 10\n")
        self.edit("b.c", "line 29\n", "line 29\n#endif\n", "second")

    def test_retired_code_is_neither_assembled_nor_quoted(self):
        self.retire_the_middle()
        self.edit("b.c", "line 9\nline 30\n", "line 9\ninstead\nline 30\n")
        self.assertIn("line 9\ninstead\nline 30\n", read(self.tree.path / "b.c"))
        self.assertNotIn("line 20", self.patch("second"))

    def test_a_change_in_retired_code_fails_and_is_named_until_it_is_accepted(self):
        for path in (self.tree.base / "b.c", self.tree.path / "b.c"):
            write(path, LINES.replace("line 2\n", "static int *drain(void)\n{\n")
                  .replace("line ", "\tline "))
        self.change("b.c", "\tline 10\n", "#ifdef PERF_RETIRED\n\tline 10\n")
        self.edit("b.c", "line 29\n", "line 29\n#endif\n", "second")
        write(self.tree.base / "b.c", read(self.tree.base / "b.c").replace("line 20", "a fix"))
        with self.assertRaisesRegex(Failure, "second.patch retires: drain in b.c"):
            self.tree.wanted()
        refresh(self.tree, [], None, True)
        self.assertNotIn("a fix", self.tree.wanted()["b.c"])

    def test_a_hunk_needs_all_of_its_context(self):
        write(self.tree.base / "a.c", LINES.replace("line 3\n", "another line\n"))
        with self.assertRaisesRegex(Failure, "first.patch does not fit"):
            self.tree.wanted()

    def test_a_base_that_does_not_fit_is_named(self):
        write(self.tree.base / "a.c", "something else\n")
        with self.assertRaisesRegex(Failure, r"(?s)first.patch does not fit.*a\.c.*LINUX_SRC="):
            self.tree.assemble()

    def test_export_wants_an_owner_for_each_file(self):
        with self.assertRaisesRegex(Failure, "kernel/ours.c"):
            export(self.tree, self.dir / "series")

    def test_a_new_patch_goes_last_in_its_series(self):
        for name, directory in (("first", "fixes"), ("second", "features")):
            (self.repo / "patches" / directory).mkdir()
            (self.repo / f"patches/{name}.patch").rename(
                self.repo / f"patches/{directory}/{name}.patch")
        write(self.repo / "patches/series", "fixes/first.patch\n\nfeatures/second.patch\n")
        with self.assertRaisesRegex(Failure, "PATCH=SERIES/third.*features, fixes"):
            self.edit("b.c", "line 18\n", "changed\n", "third")
        refresh(self.tree, self.tree.edits(), "fixes/third", False)
        self.edit("b.c", "line 2\n", "also\n", "third")
        self.assertEqual(series.listed(self.repo / "patches"),
                         ["fixes/first.patch", "fixes/third.patch", "features/second.patch"])
        self.assertRegex(self.patch("fixes/third"), r"(?s)\+also.*\+changed")

    def test_a_list_of_objects_grows_with_its_directory(self):
        write(self.repo / "kernel/more.c", "more\n")
        write(self.repo / "kernel/Build", "obj-y += more.o\nobj-y += ours.o\n")
        for name, adds in (("first", "kernel/Build kernel/ours.c"), ("second", "kernel/")):
            path = self.repo / f"patches/{name}.patch"
            write(path, f"Subject: {name}\n\nAdds: {adds}\n\n" + series.Patch.load(path).diff)
        self.enterContext(mock.patch("overlay.export.identity", lambda _: ("A Test", "a@b.org")))
        first, second = map(read, export(self.tree, self.dir / "series"))
        self.assertIn("+obj-y += ours.o", first)
        self.assertNotIn("more.o", first)
        self.assertIn("+obj-y += more.o", second)

        # A part's objects wait for the patch that hooks it in.
        path = self.repo / "patches/first.patch"
        write(path, read(path).replace("Adds:", "Part-of: second\nAdds:"))
        first, second = map(read, export(self.tree, self.dir / "series"))
        self.assertNotIn("ours.o", first)
        self.assertIn("+obj-y += ours.o", second)

    def test_a_file_grows_with_a_later_patch(self):
        write(self.repo / "kernel/ours.c", "early();\nlate();\n")
        for name, line in (("first", "Adds: kernel/"), ("second", "Grows: kernel/ours.c /late/d")):
            path = self.repo / f"patches/{name}.patch"
            write(path, f"Subject: {name}\n\n{line}\n\n" + series.Patch.load(path).diff)
        self.enterContext(mock.patch("overlay.export.identity", lambda _: ("A Test", "a@b.org")))
        first, second = map(read, export(self.tree, self.dir / "series"))
        self.assertIn("+early();", first)
        self.assertNotIn("late", first)
        self.assertIn(" early();\n+late();", second)
        self.assertNotIn("Grows", second)

        write(self.repo / "kernel/ours.c", "early();\nrenamed();\n")
        with self.assertRaisesRegex(Failure, "ours.c no longer has what second.patch grows"):
            export(self.tree, self.dir / "series")

    def test_only_the_poster_signs_off(self):
        first = self.repo / "patches/first.patch"
        write(first, "Subject: First\n\nAdds: kernel/\n\n" + series.Patch.load(first).diff)
        self.enterContext(mock.patch.dict(os.environ, GIT_CONFIG_GLOBAL=os.devnull))
        subprocess.run(["git", "init", "-q"], cwd=self.repo, check=True)
        with self.assertRaisesRegex(Failure, "git config user.name"):
            export(self.tree, self.dir / "series", True)

        for setting in (["user.name", "A Test"], ["user.email", "test@example.org"]):
            subprocess.run(["git", "config", *setting], cwd=self.repo, check=True)
        for signoff in (False, True):
            mails = export(self.tree, self.dir / "series", signoff)
            self.assertEqual([read(mail).count("\nSigned-off-by: A Test <")
                              for mail in mails], [signoff] * 2)


class RealSeries(Scratch):
    @classmethod
    def setUpClass(cls):
        cls.linux = tree.linux()
        cls.wanted = cls.linux.wanted()
        cls.mails = export(cls.linux, Path(cls.enterClassContext(tempfile.TemporaryDirectory())))

    def test_git_am_gives_the_assembled_tree_less_what_is_not_posted(self):
        applied = self.applied(self.linux, self.wanted, self.mails)
        ours = ("tools/testing/pmuvm/", "Documentation/tools/", "MAINTAINERS")
        self.assertEqual([name for name, text in self.wanted.items()
                          if applied.get(name) != text and not name.startswith(ours)], [])
        self.assertEqual([name for name in applied if "pmuvm/" in name], [])

    def test_each_series_applies_on_what_it_depends_on(self):
        for directory in dict.fromkeys(patch.path.parent for patch in self.mails.values()):
            with self.subTest(directory.name):
                needed = [*dependencies(series.Patch.load(directory / "cover-letter")),
                          directory.name]
                self.applied(self.linux, self.wanted, [mail for mail, patch in self.mails.items()
                                                       if patch.path.parent.name in needed])

    def test_each_cover_letter_goes_to_a_list(self):
        covers = {mail.with_name("0000-cover-letter.txt") for mail in self.mails}
        self.assertEqual(len(covers), 7)
        for cover in covers:
            self.assertRegex(read(cover), r"(?s)\nTo: .*linux-kernel@")
            self.assertNotIn("***", read(cover))
            self.assertRegex(read(cover), r"It applies to Linux 7\.3\.\d+,")
        self.assertEqual(sorted(cover.parent.name[0] for cover in covers
                                if "pmuvm, which" not in read(cover)), ["1", "3", "6"])

    def test_a_mail_that_nothing_builds_yet_names_the_one_that_will(self):
        self.assertEqual([mail.name for mail, patch in self.mails.items()
                          if bool(patch.field("Part-of")) != ("first used by" in read(mail))], [])

    def test_no_mail_adds_more_than_700_lines(self):
        self.assertEqual([mail.name for mail in self.mails
                          if len(re.findall(r"^\+(?!\+\+ )", read(mail), re.M)) > 700], [])


class Base(Scratch):
    def choose(self, *versions):
        return sources.choose_linux("".join(f"Package: linux\nVersion: {version}-1~bpo13+1\n\n"
                                            for version in versions))

    def test_the_pin_comes_before_a_newer_version(self):
        pin = sources.LINUX_PIN
        self.assertEqual(self.choose("7.2.12", pin, "7.3.99", "7.4.1"), f"{pin}-1~bpo13+1")
        self.assertEqual(self.said.getvalue(), "")

    def test_without_the_pin_the_newest_of_its_series_is_taken_with_a_warning(self):
        self.assertEqual(self.choose("7.3", "7.3.100", "7.3.99", "7.30.200"), "7.3.100-1~bpo13+1")
        self.assertRegex(self.said.getvalue(), "warning: .*Taking 7.3.100")

    def test_another_series_is_never_taken(self):
        with self.assertRaisesRegex(Failure, "snapshot archive.*LINUX_SRC="):
            self.choose("7.2.12", "7.4.1")

    def test_a_tarball_with_another_hash_is_refused(self):
        tarball = self.dir / f"linux_{sources.LINUX_PIN}.orig.tar.xz"
        write(tarball, "something else")
        with self.assertRaisesRegex(Failure, sources.LINUX_SHA256):
            sources.check_pin(tarball)

    def test_a_refused_option_is_named(self):
        write(self.dir / "fragment", "CONFIG_PROC_FS=y\nCONFIG_PROC_SYSCTL=y\n")
        self.addCleanup(shutil.rmtree, builds.objects(sources.linux(), "refused-option"))
        with self.assertRaisesRegex(Failure, "refused CONFIG_PROC_SYSCTL=y\\."):
            builds.kbuild(sources.linux(), "refused-option", [self.dir / "fragment"],
                          ["outputmakefile"])


class Errors(Scratch):
    def overlay(self, **variables):
        """Run a command from a copy of the scripts, so that it has a cache of its own."""
        shutil.copytree(cache.REPO / "scripts", self.dir / "repo/scripts", dirs_exist_ok=True)
        done = subprocess.run([sys.executable, "-m", "overlay", "check-series"], text=True,
                              cwd=self.dir / "repo/scripts", capture_output=True, check=False,
                              env={"PATH": os.environ["PATH"], "NO_INSTALL": "1",
                                   "PERF_PRECISE_CACHE": str(self.dir / "cache"), **variables})
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual(done.stderr.count("error: "), 1, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done.stderr

    def test_a_source_that_does_not_exist(self):
        self.assertIn("neither a directory nor a tarball", self.overlay(LINUX_SRC="/no/such"))

    def test_another_version_as_a_directory_and_as_a_tarball(self):
        write(self.dir / "linux/Makefile", "VERSION = 6\nPATCHLEVEL = 1\nSUBLEVEL = 20\n")
        tarball = shutil.make_archive(self.dir / "linux", "gztar", self.dir, "linux")
        for source in (str(self.dir / "linux"), tarball):
            self.assertIn("the base is Linux 6.1.20", self.overlay(LINUX_SRC=source))
        self.assertEqual(os.listdir(self.dir / "linux"), ["Makefile"])

    def test_a_missing_tool(self):
        self.assertIn("'find' is needed", self.overlay(LINUX_SRC=str(self.dir), PATH="/no/such"))

    def test_a_failed_step_shows_its_log(self):
        log = self.dir / "log"
        with self.assertRaisesRegex(Failure, f"(?s)\n100\n.*{log}") as caught:
            with step("Counting", log) as job:
                job.run(["sh", "-c", "seq 100; false"])
        self.assertNotIn("\n50\n", str(caught.exception))
