#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the tests of data addresses and objects share: a scratch directory, and a tally.

export LC_ALL=C DEBUGINFOD_URLS='' PERF_CONFIG=/dev/null
testlib=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
export PERF_BUILDID_DIR=$scratch/buildid HOME=$scratch
failures=0

# expect WHAT WANT GOT
expect() {
	if [ "$2" = "$3" ]; then
		echo "ok: $1"
	else
		echo "FAILED: $1: expected '$2', got '$3'"
		failures=$((failures + 1))
	fi
}

# expect_text WHAT REGEX FILE
expect_text() {
	if grep -Eq -- "$2" "$3"; then
		expect "$1" found found
	else
		expect "$1" "$2" "$(head -n 20 "$3")"
	fi
}

# build OUTPUT SOURCE [FLAGS...]
build() {
	"${CC:-cc}" -O1 -g -pthread -o "$1" "$testlib/$2" "${@:3}" || exit 1
}

# faults [OPTIONS...] -- COMMAND...: record every page fault, with its address
faults() {
	perf record -e page-faults -c1 -d -m 1024 -o perf.data "$@" >record.out 2>record.err
}

# rows KEYS [OPTIONS...]: the memory report, as lines of SAMPLES|COLUMN|...
rows() {
	perf mem report -i perf.data --stdio -q -x '|' -s "$@" 2>report.err |
		sed -E '/^\s*$/d; s/ *\| */|/g; s/^[^|]*\|//; s/ +$//'
}

# samples REGEX: how many samples the rows on standard input have whose columns match
samples() {
	re=$1 awk -F '|' '{ n = $1; sub(/^[^|]*\|/, "") } $0 ~ ENVIRON["re"] { all += n }
			  END { print all + 0 }'
}

finish() {
	exit $((failures > 0))
}
