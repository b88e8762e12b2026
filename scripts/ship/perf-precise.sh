#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# This perf, under a name that clashes with no other. A link would not do, since perf
# takes what follows "perf-" in its own name for a command.
exec "$(dirname "$(readlink -f "$0")")/perf" "$@"
