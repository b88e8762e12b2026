# SPDX-License-Identifier: GPL-2.0
"""Files of earlier releases open whole: today's perf reads in them what their own perf did."""
import lzma
import re
import shutil
import unittest
from collections import Counter
from pathlib import Path

from old_files import FILES, RECORDINGS, SITES, SUMMARY, ask

PERF = Path(shutil.which("perf") or "perf")
# What has no site was called a small block, which nothing in the file proves.
RELABELLED = "[heap] (below --allocs size)", "[anon] (in no recorded block)"


def lines(text):
    return [" ".join(line.split()) for line in text.replace(*RELABELLED).splitlines()
            if line.strip()]


def facts(summary):
    """Its counts, and the words that only a stored summary can supply, in any layout."""
    return Counter(re.findall(r"\b\d+\b(?![.%])|PEBS|IBS|asked|derived|exact samples only|"
                              r"call chains|inexact|in the kernel", summary))


class OldFiles(unittest.TestCase):
    def test_each_says_what_it_said(self):
        notes = sorted(FILES.glob("*/*.txt"))
        self.assertLessEqual({each.name for each in RECORDINGS}, {note.stem for note in notes})
        for note in notes:
            data = lzma.decompress(note.with_suffix(".xz").read_bytes())
            command, *answers = re.split(r"^\$ perf ", note.read_text(), flags=re.M)
            for question, _, then in (answer.partition("\n") for answer in answers):
                with self.subTest(file=f"{note.parent.name}/{note.stem}", question=question):
                    # A release without the option kept those samples.
                    whole = " --show-recorder" * (question == SITES)
                    now = ask(PERF, question + whole, data, " -o - " in command)
                    self.assertGreater(len(lines(then)), 4)
                    if question == SUMMARY:
                        self.assertEqual(facts(then) - facts(now), Counter(), now)
                    elif question.startswith("report"):
                        # The order of the rows goes by their overhead.
                        self.assertCountEqual(lines(now), lines(then))
                    else:
                        self.assertEqual(lines(now), lines(then))
