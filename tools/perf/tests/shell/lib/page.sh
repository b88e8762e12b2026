#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# For the tests of pages and exports: ./prog, from a source in an awkwardly named directory, and
# walk.data, a recording of it with the timer.

lib=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck source=expect.sh
. "$lib/expect.sh"
export PYTHONDONTWRITEBYTECODE=1

[ "$(uname -m)" = x86_64 ] && perf check feature -q libzydis && type g++ >/dev/null || exit 2
mkdir "<u>'"
cp "$lib/page_workload.cpp" "<u>'"
g++ -O2 -g -fno-omit-frame-pointer -o prog "<u>'/page_workload.cpp" || exit 1

# must COMMAND...: its output is in the file "said"
must() {
	"$@" >said 2>&1 || expect "$*" "" "$(cat said)"
}

must perf mem record --timer -F 4000 --allocs --call-graph dwarf,1024 -m 512 -o walk.data \
	./prog 10000000
