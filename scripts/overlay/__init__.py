# SPDX-License-Identifier: GPL-2.0
"""Fetch the base sources, lay the repository over them, and build the result."""
