#!/usr/bin/python3 -IS
# SPDX-License-Identifier: GPL-2.0
"""Copied to bin/pmuvm of a build or an installation; everything else is found from there."""
import sys
from pathlib import Path

if __name__ == "__main__":
    build = Path(__file__).resolve().parents[1]
    if (build / "python").exists():
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(build / "python"))
    else:
        sys.pycache_prefix = str(build / "obj" / "pycache")
        sys.path.insert(0, str(build / "checkout" / "tools" / "testing" / "pmuvm"))

    from pmuvm.cli import main
    sys.exit(main(build, sys.argv[1:]))
