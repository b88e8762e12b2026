# SPDX-License-Identifier: GPL-2.0
"""Guests that few runs want are built by the first run that does."""
import subprocess
import sys
from pathlib import Path

from .machine import Failure


def make(build: Path, what: str, arguments: list[str], if_installed: str) -> None:
    """`if_installed` says how to get `what` when there is no checkout to build it in."""
    checkout = build / "checkout"
    if not checkout.exists():
        raise Failure(f"this installation lacks {what}. {if_installed}")
    print(f"pmuvm: building {what}, once", file=sys.stderr, flush=True)
    if subprocess.run(["make", "-s", "-C", checkout.resolve(), *arguments],
                      stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode:
        raise Failure(f"'make {' '.join(arguments)}' failed")
