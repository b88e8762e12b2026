# SPDX-License-Identifier: GPL-2.0
"""A series' cover letter: its text, what it depends on, and whom to send it to."""
from pathlib import Path

from .series import Patch
from .sources import linux_version
from .steps import output
from .text import read, write

ABOUT_PMUVM = """\
pmuvm, which some patches name, runs a command in a guest on a model of PEBS
and IBS for QEMU. It is not part of this posting. The "pmuvm:" comments of a
test name the emulated machines that it has run on, and have no other effect."""


def dependencies(letter: Patch) -> list[str]:
    return [name for value in letter.field("Depends") for name in value.split()]


def recipients(mails: list[Path], base: Path) -> list[str]:
    """By the base's MAINTAINERS alone, since a tarball has no history."""
    files = {name for mail in mails for name in Patch.load(mail).files}
    # It goes by the names in a diff, and reading every line of the real ones takes minutes.
    listing = "".join(f"diff --git a/{name} b/{name}\n" for name in sorted(files))
    return output(["perl", "scripts/get_maintainer.pl", "--nogit", "--nogit-fallback",
                   "--norolestats", "--nokeywords", "--nofixes"], base, listing).splitlines()


def finish_cover(directory: Path, letter: Patch, base: Path) -> None:
    """Fill in the one that git has written. `git am *.patch` would stop at it, so it is renamed."""
    template = directory / "0000-cover-letter.patch"
    text = read(template)
    template.unlink()

    subject, body = letter.message.split("\n", 1)
    needed = [Patch.load(letter.path.parents[1] / name / "cover-letter").message.split("\n")[0]
              for name in dependencies(letter)]
    mails = sorted(directory.glob("*.patch"))
    needs = (", on top of these series in this order:\n" + "".join(f"\n  {s}" for s in needed)
             if needed else ", and depends on no other series.")
    about = [ABOUT_PMUVM] if any("pmuvm" in read(mail) for mail in mails) else []
    body = "\n\n".join([body.strip(), *about, f"It applies to Linux {linux_version(base)}{needs}"])
    to = ",\n    ".join(recipients(mails, base))
    write(template.with_suffix(".txt"),
          text.replace("*** SUBJECT HERE ***", f"{subject}\nTo: {to}")
          .replace("*** BLURB HERE ***", body))
