#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the tests of sampled registers, skid and call chains share.

[ "$(uname -m)" = x86_64 ] || exit 2
testlib=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=expect.sh
. "$testlib/expect.sh"

# rows KEYS [OPTIONS...]: the report on one line, as COLUMN|COLUMN=SAMPLES; ...
rows() {
	perf report --stdio -q -g none --no-children -t '|' -F "$1,sample" -s "$1" "${@:2}" |
		sed -E '/^\s*$/d; s/ *\| */|/g; s/^ +| +$//g; s/\|([0-9]+)$/=\1/' | paste -sd ';'
}

# refused WHAT REGEX COMMAND...
refused() {
	"${@:3}" >out 2>err
	expect_that "$1 fails" "$? != 0"
	expect_text "$1 is explained" "$2" err
}

# Builds ./planted, and sets $plant, $recurse and $main to the addresses of its functions.
build_planted() {
	"${CC:-cc}" -O1 -g -no-pie -fno-omit-frame-pointer -o planted "$testlib/planted_regs.c" ||
		exit 1
	eval "$(nm planted | awk '$3 ~ /^(plant|recurse|main)$/ { print $3 "=$((0x" $1 "))" }')"
}

write_samples() {
	python3 -B "$testlib/write_samples.py" "$@" || exit 1
}

# record_sample PROGRAM OPTIONS...: without the preparations that are slow under emulation
record_sample() {
	perf record -q -N -B --no-bpf-event --synth=no -o perf.data "${@:2}" "$PERF_SAMPLES/$1"
}

# precise_period N: what to ask for, to get one precise sample in N events. Below level 3,
# PEBS records the event after the overflow, which adds one to the period.
precise_period() {
	[ -d /sys/bus/event_source/devices/ibs_op ] && echo "$1" || echo $(($1 - 1))
}

# Skips the test unless there are precise events, and samples/perf has been built.
need_precise_samples() {
	[ -d "${PERF_SAMPLES-}" ] || exit 2
	[ -n "${PMUVM_CPU-}" ] && return
	perf record -q -N -B -o perf.data -e cycles:pp true && perf evlist | grep -q cycles ||
		exit 2
}
