# SPDX-License-Identifier: GPL-2.0
"""Show outcomes as they come, keep their logs, and add them up."""
import threading
from collections import Counter, defaultdict
from pathlib import Path

from . import formats
from .discover import Test
from .execute import Outcome
from .results import Case, Verdict

CASES_SHOWN = 10
LINES_SHOWN = 25


def tally(cases: list[Case]) -> str:
    counts = Counter(case.verdict for case in cases)
    return ", ".join(f"{counts[verdict]} {verdict.value}" for verdict in Verdict)


def failures(outcome: Outcome) -> list[str]:
    return [": ".join(filter(None, (case.name, case.note)))
            for case in outcome.cases if case.verdict == Verdict.FAILED]


def fail_what_never_ran(outcomes: list[Outcome], left_out: list[Test]) -> None:
    """One machine may lack a feature, but a case that is skipped on all of them tests nothing."""
    verdicts = defaultdict(set)
    for outcome in outcomes:
        for case in outcome.cases:
            verdicts[outcome.test.program, case.name].add(case.verdict)

    partly_run = {test.program for test in left_out}
    for outcome in outcomes:
        program = outcome.test.program
        if program not in partly_run:
            outcome.cases = [
                Case(case.name, Verdict.FAILED, f"skipped on every machine ({case.note})")
                if verdicts[program, case.name] == {Verdict.SKIPPED} else case
                for case in outcome.cases]


class Report:
    def __init__(self, directory: Path, verbose: bool) -> None:
        # A run that dies early must not leave the results of an older one.
        directory.mkdir(parents=True, exist_ok=True)
        for stale in ("results.ktap", "results.xml"):
            (directory / stale).unlink(missing_ok=True)
        self.directory = directory
        self.verbose = verbose
        self.outcomes: list[Outcome] = []
        self.lock = threading.Lock()

    def log(self, test: Test) -> Path:
        return self.directory / f"{test.name}.log"

    def add(self, outcome: Outcome) -> None:
        log = self.log(outcome.test)
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(outcome.output)

        failed = bool(failures(outcome))
        lines = [f"{'FAIL' if failed else 'ok':4} {outcome.test.name:58} "
                 f"{outcome.seconds:4.0f} s  {tally(outcome.cases)}"]
        if failed or self.verbose:
            output = outcome.output.splitlines()
            lines += [f"     | {line}" for line in output[0 if self.verbose else -LINES_SHOWN:]]
        with self.lock:
            self.outcomes.append(outcome)
            print("\n".join(lines), flush=True)

    def finish(self, left_out: list[Test]) -> bool:
        """Return whether all is well."""
        outcomes = sorted(self.outcomes, key=lambda outcome: outcome.test.name)
        fail_what_never_ran(outcomes, left_out)
        summary = self.directory / "results.ktap"
        summary.write_text(formats.ktap(outcomes))
        summary.with_suffix(".xml").write_text(formats.junit(outcomes))

        print()
        for outcome in filter(failures, outcomes):
            found = failures(outcome)
            print(f"Failed: {outcome.test.name} (log: {self.log(outcome.test)})")
            print("".join(f"    {line}\n" for line in found[:CASES_SHOWN]), end="")
            if len(found) > CASES_SHOWN:
                print(f"    and {len(found) - CASES_SHOWN} more")
        print(f"Every result is in {summary}, and as JUnit in results.xml")
        print(tally([case for outcome in outcomes for case in outcome.cases]))
        return not any(map(failures, outcomes))
