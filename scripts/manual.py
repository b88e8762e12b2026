# SPDX-License-Identifier: GPL-2.0
"""`make docs`: our pages and ABI entries alone, with the kernel's own settings for Sphinx."""
import shutil
import sys

from overlay import builds, cache, packages
from overlay.command import run_target
from overlay.steps import Failure, output, say
from overlay.text import write

ABI_PAGE = ":orphan:\n\n===\nABI\n===\n\n"


def docs() -> None:
    """Any warning is a Failure."""
    packages.install("base", "docs")
    linux = builds.assembled_linux().path
    pages = cache.WORK / "obj/manual"
    shutil.rmtree(pages, ignore_errors=True)
    shutil.copytree(cache.REPO / "Documentation", pages)

    # It passes over a path with a hidden directory in it, as the cache's is.
    entries = output(["perl", linux / "scripts/get_abi.pl", "--dir", "Documentation/ABI",
                      "--rst-source", "rest"], cache.REPO)
    if not entries.strip():
        raise Failure("get_abi.pl found no entry in Documentation/ABI.")
    write(pages / "abi.rst", ABI_PAGE + entries)
    output(["env", f"srctree={linux}", f"SPHINX_CONF={cache.REPO}/scripts/docs/conf.py",
            sys.executable, "-B", "-m", "sphinx", "-q", "-W", "--keep-going",
            "-c", linux / "Documentation", "-d", pages / ".doctrees", pages, cache.WORK / "docs"])
    say("  Wrote build/docs/tools/perf-precise/index.html and build/docs/abi.html")


if __name__ == "__main__":
    run_target(docs)
