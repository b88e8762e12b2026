# SPDX-License-Identifier: GPL-2.0
"""A run's results in the formats that CI systems read."""
import re
from xml.etree import ElementTree

from .execute import Outcome
from .results import Case, Verdict

# XML has no way to write these, not even as references.
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
OUTPUT_KEPT = 16384
JUNIT_TAGS = {Verdict.FAILED: "failure", Verdict.SKIPPED: "skipped"}


def count(cases: list[Case], verdict: Verdict) -> int:
    return sum(case.verdict == verdict for case in cases)


def ktap(outcomes: list[Outcome]) -> str:
    def result(number: int, name: str, verdict: Verdict, note: str = "") -> str:
        directive = f"SKIP {note}" if verdict == Verdict.SKIPPED else note
        return (f"{'not ok' if verdict == Verdict.FAILED else 'ok'} {number} {name}"
                + (f" # {directive}" if directive else ""))

    lines = ["KTAP version 1", f"1..{len(outcomes)}"]
    for number, outcome in enumerate(outcomes, 1):
        inner = ["KTAP version 1", f"# Subtest: {outcome.test.name}", f"1..{len(outcome.cases)}"]
        inner += [result(index, case.name or outcome.test.stem, case.verdict, case.note)
                  for index, case in enumerate(outcome.cases, 1)]
        lines += [f"    {line}" for line in inner]
        failed = count(outcome.cases, Verdict.FAILED)
        lines.append(result(number, outcome.test.name,
                            Verdict.FAILED if failed else Verdict.PASSED))
    return "\n".join(lines) + "\n"


def junit(outcomes: list[Outcome]) -> str:
    """One suite for each program on each machine. A failure holds the end of its output."""
    def totals(cases: list[Case]) -> dict[str, str]:
        return {"tests": str(len(cases)), "failures": str(count(cases, Verdict.FAILED)),
                "skipped": str(count(cases, Verdict.SKIPPED))}

    root = ElementTree.Element("testsuites",
                               totals([case for outcome in outcomes for case in outcome.cases]))
    for outcome in outcomes:
        suite = ElementTree.SubElement(root, "testsuite", totals(outcome.cases),
                                       name=outcome.test.name, time=f"{outcome.seconds:.1f}")
        for case in outcome.cases:
            entry = ElementTree.SubElement(suite, "testcase", classname=outcome.test.name,
                                           name=case.name or outcome.test.stem)
            if tag := JUNIT_TAGS.get(case.verdict):
                detail = ElementTree.SubElement(entry, tag, message=case.note)
                if case.verdict == Verdict.FAILED:
                    detail.text = outcome.output[-OUTPUT_KEPT:]
    ElementTree.indent(root)
    return NOT_XML.sub("?", ElementTree.tostring(root, "unicode")) + "\n"
