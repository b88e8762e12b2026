#!/bin/bash
# perf record --skid either works or says why not
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --stock
# pmuvm: --cpu icelake --skid 7

# shellcheck source=lib/regs.sh
. "$(dirname "$0")/lib/regs.sh"

# With the unpatched kernel, pmuvm puts the unpatched perf first.
perf=${PERF_BUILD:+$PERF_BUILD/bin/}perf

if "$perf" record -N -B -o perf.data -e page-faults:u -c1 --skid true 2>err; then
	[ "${PMUVM_KERNEL-}" = stock ] && expect "an unpatched kernel refuses" refused accepted
	# Nothing is captured for a software event, so both sets are the same.
	read -r samples differ < <("$perf" script -F iregs,pmiregs |
		awk '$2 != $4 { differ++ } END { print NR, differ + 0 }')
	expect_that "both sets" "$samples > 0 && $differ == 0"
else
	expect "this kernel is not patched" stock "${PMUVM_KERNEL-stock}"
	expect_text "the reason" '--pmi-regs is not supported by this kernel' err
	expect "nothing is recorded" "" "$(ls perf.data 2>/dev/null)"
fi
finish
