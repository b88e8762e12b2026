# SPDX-License-Identifier: GPL-2.0
"""The commands behind the targets of scripts/make/buildcheck.mk."""
import sys

from overlay.command import run_target

from . import commits, configs

if __name__ == "__main__":
    run_target({"check-commits": commits.check, "check-configs": configs.check}[sys.argv[1]])
