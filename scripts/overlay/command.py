# SPDX-License-Identifier: GPL-2.0
"""How the script behind a make target starts and ends."""
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from . import cache
from .steps import Failure, say


def switch(variable: str) -> bool:
    """Whether a make variable such as STOCK=1 is on."""
    return os.environ.get(variable, "") not in ("", "0")


def number(variable: str, default: int, low: int, high: int) -> int:
    """The value of a make variable such as MINUTES=5."""
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal() or not low <= int(text) <= high:
        raise Failure(f"{variable}={text} is not a number from {low} to {high}.")
    return int(text)


def choice(variable: str, known: Sequence[str]) -> list[str]:
    """The words of a make variable such as CPUS="zen2 zen4"; by default, all of them."""
    words = os.environ.get(variable, "").replace(",", " ").split() or list(known)
    if unknown := [word for word in words if word not in known]:
        raise Failure(f"{variable}: there is no '{unknown[0]}'. Choose from {', '.join(known)}.")
    return words


def run_target(work: Callable[[], object]) -> NoReturn:
    """Exit with 1 if `work` raises a Failure, or returns False having said why."""
    try:
        cache.prepare()
        sys.exit(work() is False)
    except (Failure, OSError) as error:
        say(f"error: {error}")
        sys.exit(1)
    except KeyboardInterrupt:
        say("Interrupted; what has been built is kept.")
        sys.exit(130)
