# SPDX-License-Identifier: GPL-2.0
"""How the script behind a make target starts and ends."""
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from . import cache
from .steps import Failure, say


def switch(variable: str) -> bool:
    """Whether a make variable such as STOCK=1 is on."""
    return os.environ.get(variable, "") not in ("", "0")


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
