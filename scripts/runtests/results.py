# SPDX-License-Identifier: GPL-2.0
"""Turn what a test program printed into results. Whatever is missing is a failure."""
import enum
import re
from dataclasses import dataclass


class Verdict(enum.Enum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Case:
    name: str           # empty for the program as a whole
    verdict: Verdict
    note: str = ""


TAP_PLAN = re.compile(r"1\.\.(\d+)")
TAP_RESULT = re.compile(r"(ok|not ok) (\d+) ?(?:- )?([^#]*)(?:# *(.*))?")
PERF_RESULT = re.compile(r" *\d+(?:\.\d+)?: (.*?) *: (Ok|FAILED!|Skip)(.*)")
PERF_VERDICTS = {"Ok": Verdict.PASSED, "FAILED!": Verdict.FAILED, "Skip": Verdict.SKIPPED}
SHELL_SKIP = 2


def failure(note: str) -> Case:
    return Case("", Verdict.FAILED, note)


def agree(cases: list[Case], status: int) -> list[Case]:
    if not cases:
        return [failure(f"reported no result (exit status {status})")]
    if status and all(case.verdict != Verdict.FAILED for case in cases):
        return [*cases, failure(f"exit status {status}")]
    return cases


def tap(output: str, status: int) -> list[Case]:
    """The outermost level of TAP or KTAP."""
    cases, planned = [], None
    for line in output.splitlines():
        if plan := TAP_PLAN.match(line):
            planned = int(plan[1])
        elif result := TAP_RESULT.fullmatch(line):
            name, note = result[3].strip() or result[2], result[4] or ""
            if result[1] != "ok":
                cases.append(Case(name, Verdict.FAILED, note))
            elif note.upper().startswith(("SKIP", "XFAIL")):
                cases.append(Case(name, Verdict.SKIPPED, note.partition(" ")[2]))
            else:
                cases.append(Case(name, Verdict.PASSED))
    if cases and planned != len(cases):
        cases.append(failure(f"{len(cases)} results for a plan of {planned}"))
    return agree(cases, status)


def kunit(suite: str, log: str, status: int) -> list[Case]:
    """One suite's part of the kernel's log."""
    name = re.escape(suite)
    part = re.search(rf"^    # Subtest: {name}$(.*?)^(ok|not ok) \d+ {name}\b", log, re.M | re.S)
    if not part:
        return [failure("the suite did not run; is its option in configs/ours.config?")]
    inner = "\n".join(line[4:] for line in part[1].splitlines() if line.startswith("    "))
    return tap(inner, status or int(part[2] != "ok"))


def perf_test(output: str, status: int) -> list[Case]:
    found = filter(None, map(PERF_RESULT.fullmatch, output.splitlines()))
    return agree([Case(result[1], PERF_VERDICTS[result[2]], result[3].strip(" ()"))
                  for result in found], status)


def script(output: str, status: int) -> list[Case]:
    if status == SHELL_SKIP:
        return [failure("skipped itself on a machine that it asked for")]
    # After such an error bash drops the function that it is in, and the script may end well.
    if error := re.search(r": line \d+: .*(error token|command not found)", output):
        return [failure(f"the shell's error: {error[1]}")]
    return [failure(f"exit status {status}") if status else Case("", Verdict.PASSED)]
