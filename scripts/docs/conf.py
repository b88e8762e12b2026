# SPDX-License-Identifier: GPL-2.0
"""Sphinx's settings for the manual alone. In a kernel tree it is part of 'make htmldocs'."""
project = "perf-precise"
root_doc = "tools/perf-precise/index"
highlight_language = "none"
html_show_copyright = False
html_theme_options = {"page_width": "1100px"}
man_pages: list[tuple[str, str, str, list[str], int]] = [
    ("tools/perf-precise/pmuvm", "pmuvm", "run a command on a model of PEBS or IBS", [], 1),
    ("tools/perf-precise/hardware", "perf-precise-check", "test precise sampling here", [], 1),
]
