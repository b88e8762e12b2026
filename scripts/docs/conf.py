# SPDX-License-Identifier: GPL-2.0
"""What the manual needs to stand alone; in a kernel tree it is part of 'make htmldocs'.

The HTML reads this after the kernel's conf.py, and the man pages read only this.
"""
# kfigure warns if graphviz is missing, and there are no figures.
extensions = [name for name in globals().get("extensions", []) if name != "kfigure"]
project = "perf-precise"
root_doc = "tools/perf-precise/index"
html_show_copyright = False
man_pages: list[tuple[str, str, str, list[str], int]] = [
    ("tools/perf-precise/pmuvm", "pmuvm", "run a command on a model of PEBS or IBS", [], 1),
    ("tools/perf-precise/hardware", "perf-precise-check", "test precise sampling here", [], 1),
]
