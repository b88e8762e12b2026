#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the tests of data addresses and objects share.

testlib=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=expect.sh
. "$testlib/expect.sh"

# build OUTPUT SOURCE [FLAGS...]
build() {
	"${CC:-cc}" -O1 -g -pthread -o "$1" "$testlib/$2" "${@:3}" || exit 1
}

# faults [OPTIONS...] -- COMMAND...: record every page fault, with its address
faults() {
	perf record -e page-faults -c1 -d -m 256 -o perf.data "$@" >record.out 2>record.err
}

# rows KEYS [OPTIONS...]: the memory report, as lines of SAMPLES|COLUMN|...
rows() {
	perf mem report -i perf.data --stdio -q -x '|' -s "$@" 2>report.err |
		sed -E '/^\s*$/d; s/ *\| */|/g; s/^[^|]*\|//; s/ +$//'
}

# samples REGEX: the sum over those rows on standard input whose columns match
samples() {
	re=$1 awk -F '|' '{ n = $1; sub(/^[^|]*\|/, "") } $0 ~ ENVIRON["re"] { all += n }
			  END { print all + 0 }'
}
