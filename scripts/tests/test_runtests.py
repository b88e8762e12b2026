# SPDX-License-Identifier: GPL-2.0
"""`make test` must not call anything a pass that it did not see pass."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from runtests import discover, formats, report, results
from runtests.execute import Executor, Outcome
from runtests.results import Case, Verdict

PASSED, FAILED, SKIPPED = Verdict


def verdicts(cases):
    return [case.verdict for case in cases]


def program(stem, script="", machine=None, parse=results.script):
    return discover.Test("shell", stem, Path(stem), machine, ("sh", "-c", script), parse)


class Parsing(unittest.TestCase):
    def test_tap_gives_each_case(self):
        cases = results.tap("1..3\nok 1 a.b\n# ok 9 comment\nnot ok 2 c\nok 3 d # SKIP no IBS\n", 1)
        self.assertEqual(cases, [Case("a.b", PASSED), Case("c", FAILED),
                                 Case("d", SKIPPED, "no IBS")])

    def test_tap_that_is_incomplete_fails(self):
        for output, status in [("1..2\nok 1 a\n", 0), ("ok 1 a\n", 0), ("1..1\nok 1 a\n", 139),
                               ("1..0 # SKIP nothing\n", 4), ("", 0)]:
            with self.subTest(output=output):
                self.assertIn(FAILED, verdicts(results.tap(output, status)))

    def test_kunit_reads_only_its_own_suite(self):
        log = ("KTAP version 1\n1..2\n"
               "    # Subtest: regs_x86\n    1..1\n    not ok 1 bad\nnot ok 1 regs_x86\n"
               "    # Subtest: regs\n    1..1\n        ok 1 row\n    ok 1 good\nok 2 regs\n")
        self.assertEqual(results.kunit("regs", log, 0), [Case("good", PASSED)])
        self.assertEqual(results.kunit("regs_x86", log, 0), [Case("bad", FAILED)])
        self.assertEqual(verdicts(results.kunit("absent", log, 0)), [FAILED])

    def test_perf_test_is_judged_by_its_output(self):
        output = " 7: Suite   :\n 7.1: One: a  : Ok\n 7.2: Two     : FAILED!\n"
        self.assertEqual(results.perf_test(output, 0), [Case("One: a", PASSED),
                                                        Case("Two", FAILED)])
        self.assertEqual(verdicts(results.perf_test("", 0)), [FAILED])

    def test_an_error_that_bash_goes_on_after_is_a_failure(self):
        done = subprocess.run(["bash", "-c", "f() { echo $((1 +)); exit 1; }\nf\nexit 0"],
                              capture_output=True, text=True, env={"LC_ALL": "C"})
        self.assertEqual(done.returncode, 0)
        self.assertEqual(verdicts(results.script(done.stderr, 0)), [FAILED])

    def test_a_script_may_not_skip(self):
        self.assertEqual([results.script("", status)[0].verdict for status in (0, 1, 2)],
                         [PASSED, FAILED, FAILED])

    def test_a_case_must_run_somewhere(self):
        def outcomes():
            return [Outcome(program("t", machine=(cpu,)),
                            [Case("never", SKIPPED), Case("once", verdict)], "", 0)
                    for cpu, verdict in (("intel", PASSED), ("amd", SKIPPED))]

        report.fail_what_never_ran(whole := outcomes(), [])
        self.assertEqual([verdicts(each.cases) for each in whole],
                         [[FAILED, PASSED], [FAILED, SKIPPED]])
        report.fail_what_never_ran(part := outcomes(), [program("t", machine=("third",))])
        self.assertEqual(part, outcomes())


class Formats(unittest.TestCase):
    OUTCOMES = [Outcome(program("good"), [Case("", PASSED)], "quiet", 1.5),
                Outcome(program("bad", machine=("--cpu", "zen4")),
                        [Case("a<b", FAILED, '"x" & y'), Case("c", SKIPPED, "no PEBS")],
                        "\x1b[31mred\0]]>", 2)]

    def test_ktap_reads_back(self):
        self.assertEqual(results.tap(formats.ktap(self.OUTCOMES), 1),
                         [Case("shell/good@host", PASSED), Case("shell/bad@zen4", FAILED)])

    def test_junit_is_well_formed_whatever_a_test_printed(self):
        root = ElementTree.fromstring(formats.junit(self.OUTCOMES))
        self.assertEqual([root.get(name) for name in ("tests", "failures", "skipped")],
                         ["3", "1", "1"])
        self.assertEqual([(case.get("classname"), case.get("name"), [part.tag for part in case])
                          for case in root.iter("testcase")],
                         [("shell/good@host", "good", []), ("shell/bad@zen4", "a<b", ["failure"]),
                          ("shell/bad@zen4", "c", ["skipped"])])
        self.assertEqual(root.find(".//failure").get("message"), '"x" & y')
        self.assertEqual(root.find(".//failure").text, "?[31mred?]]>")


class Running(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def execute(self, *tests, patience=600):
        executor = Executor(Path("pmuvm"), self.directory, os.environ, False, patience)
        return list(executor.run(list(tests)))

    def test_machine_lines(self):
        source = self.directory / "t.c"
        marker = "pmuvm" + ":"
        source.write_text(f"// {marker} --cpu zen4 --truth\n# {marker} host\nx; // {marker} no\n")
        self.assertEqual(discover.machines(source, ()), [("--cpu", "zen4", "--truth"), None])

    def test_each_gets_its_own_output_status_and_empty_directory(self):
        first, second = self.execute(program("a", "touch file; printf one; exit 3"),
                                     program("b", "ls; echo two >&2"))
        self.assertEqual((first.output, verdicts(first.cases)), ("one", [FAILED]))
        self.assertEqual((second.output, verdicts(second.cases)), ("two\n", [PASSED]))

    def test_the_rest_run_after_one_takes_the_machine_down(self):
        outcomes = self.execute(program("a"), program("b", "kill -KILL $PPID"), program("c"))
        self.assertEqual([(each.test.stem, *verdicts(each.cases)) for each in outcomes],
                         [("a", PASSED), ("b", FAILED), ("c", PASSED)])

    def test_a_hang_is_a_failure(self):
        [outcome] = self.execute(program("a", "sleep 1000"), patience=1)
        self.assertEqual(verdicts(outcome.cases), [FAILED])
        self.assertIn("without output", outcome.output)

    def test_unittest_results(self):
        source = self.directory / "test_sample.py"
        source.write_text("import unittest\n"
                          "class A(unittest.TestCase):\n"
                          "    def test_a(self): pass\n"
                          "    def test_b(self):\n"
                          "        with self.subTest(): self.fail()\n"
                          "    def test_c(self): self.skipTest('why')\n"
                          "class B(unittest.TestCase):\n"
                          "    @classmethod\n"
                          "    def setUpClass(cls): raise OSError\n"
                          "    def test_d(self): pass\n")
        [outcome] = self.execute(program("a", f"{sys.executable} -m runtests.unit {source}",
                                         parse=results.tap))
        self.assertEqual(verdicts(outcome.cases), [PASSED, FAILED, SKIPPED, FAILED])
