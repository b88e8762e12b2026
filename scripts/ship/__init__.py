# SPDX-License-Identifier: GPL-2.0
"""Getting the tools and the kernel onto a machine: installing, and Debian packages."""
