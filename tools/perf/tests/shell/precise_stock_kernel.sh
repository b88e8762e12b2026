#!/bin/bash
# The summary and exact samples on a kernel without attr.exact_only or a ledger
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --cpu zen4 --stock

# shellcheck source=lib/precise.sh
. "$(dirname "$0")/lib/precise.sh"

need_model
[ "$PMUVM_KERNEL" = stock ] && [ -d /sys/bus/event_source/devices/ibs_op ] || exit 2
# The stock perf comes with the stock kernel.
PATH=$PERF_BUILD/bin:$PATH

for options in "-e cycles:ppp" "-e cycles:pp --exact-only -z"; do
	# shellcheck disable=SC2086
	record $options -c 65536
	expect_that "$options: perf drops the inexact samples" \
		"$(number filtered " inexact \(by perf\)" log) > 0"
	expect "and the file has only exact ones" "$(number samples , log) exact" \
		"$(perf script -F exact | sort | uniq -c | xargs)"
done
expect "what this kernel cannot tell" "not told by the kernel" "$(line batching log)"

record -k mono -e cycles:pp -c 65536
expect_that "-k mono records" "$? == 0 && $(number samples , log) > 0"

refused :u "This kernel's IBS cannot filter" perf record -e cycles:upp true
record -e cycles:uP
expect_text ":uP says why it is not precise" "^Warning: cycles:uP is not precise .*IBS cannot" log
finish
