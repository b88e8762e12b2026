#!/bin/bash
# perf stat report reads a file from perf stat record
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

# round_trip WRITER READER
round_trip() {
	local counted

	"$1" stat record -o stat.data -e page-faults:u true >/dev/null 2>said
	counted=$(awk '/page-faults/ { print $1 }' said)
	expect_that "$1 counts" "$counted > 0"
	"$2" stat report -i stat.data >said 2>&1
	expect_text "$2 reads the same" "^ *$counted +page-faults" said
}

round_trip "perf" "perf"
if [ -n "${STOCK_PERF:-}" ]; then
	round_trip "$STOCK_PERF" perf
	round_trip perf "$STOCK_PERF"
fi
finish
