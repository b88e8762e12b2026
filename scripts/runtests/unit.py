# SPDX-License-Identifier: GPL-2.0
"""Run one file of unittest cases, and report in KTAP."""
import sys
import unittest
from pathlib import Path


class KtapResult(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.count = 0

    def report(self, test: unittest.TestCase) -> None:
        problems = self.errors + self.failures
        for failed, text in problems:
            print("".join(f"# {line}\n" for line in [str(failed), *text.splitlines()]), end="")
        self.count += 1
        good = not problems and not self.unexpectedSuccesses
        skip = f" # SKIP {self.skipped[0][1]}" if self.skipped and good else ""
        name = test.id().partition(".")[2] or test.id()
        print(f"{'ok' if good else 'not ok'} {self.count} {name}{skip}", flush=True)
        self.errors, self.failures, self.skipped, self.unexpectedSuccesses = [], [], [], []

    def report_fixtures(self) -> None:
        """What went wrong between two tests, in setUpClass() and the like."""
        if between := self.errors + self.skipped:
            self.report(between[0][0])

    def startTest(self, test: unittest.TestCase) -> None:
        self.report_fixtures()
        super().startTest(test)

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        self.report(test)


def main(source: Path) -> None:
    print("KTAP version 1", flush=True)
    result = KtapResult()
    unittest.defaultTestLoader.discover(str(source.parent), source.name).run(result)
    result.report_fixtures()
    print(f"1..{result.count}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
