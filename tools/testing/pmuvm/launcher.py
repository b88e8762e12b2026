#!/usr/bin/python3 -IS
# SPDX-License-Identifier: GPL-2.0
"""Installed as build/bin/pmuvm; everything else is found from there."""
import sys
from pathlib import Path

if __name__ == "__main__":
    build = Path(__file__).resolve().parents[1]
    sys.pycache_prefix = str(build / "obj" / "pycache")
    sys.path.insert(0, str(build / "checkout" / "tools" / "testing" / "pmuvm"))

    from pmuvm.cli import main
    sys.exit(main(build, sys.argv[1:]))
