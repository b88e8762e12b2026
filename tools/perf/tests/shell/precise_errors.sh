#!/bin/bash
# An event that does not open is explained by what is really in the way
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --cpu haswell --truth
# pmuvm: --cpu zen4 --truth
# pmuvm: --cpu zen4 --user nobody
# pmuvm: --cpu icelake-guest

# shellcheck source=lib/precise.sh
. "$(dirname "$0")/lib/precise.sh"

need_model

try() {
	perf record -B -N --no-bpf-event --synth=no -o perf.data "$@" true
}

# least_period EVENT LEAST
least_period() {
	refused "$1 -c 17" "^$1: the period is too short; the least here is $2\.$" try -e "$1" -c 17
	refused "$1, one below it" "the least here is $2\." try -e "$1" -c $(($2 - 1))
	try -e "$1" -c "$2" -D -1 2>log
	expect "$1: the least is accepted" 0 $?
}

test_pebs() {
	least_period branches:upp 32
	least_period branches:u 32
	refused :P "branches:uP: the period is too short" try -e branches:uP -c 17
	refused "a member of a group" "^branches:u: the period is too short" \
		try -e '{cycles:u,branches/period=17,name="branches:u"/u}'

	refused "a group that is too large" "more events than the PMU can count at once" \
		try -e "{$(printf 'branches:u,%.0s' {1..9})cycles:u}"
	refused "a register that the CPU lacks" "--intr-regs" try -e cycles:pp --intr-regs=xmm0

	refused "exact-only at level 1" "branches:p: this PMU gives no exact samples at this" \
		try -e branches:p --exact-only
	refused "the same as a term" "gives no exact samples at this" try -e branches/exact-only/p
}

test_ibs() {
	local group

	least_period cycles:pp 144
	least_period ibs_op// 144
	try -e cycles:P -c 100 -D -1 2>log
	expect_text ":P says why it sank" "cycles:P is not precise .*period below 144" log

	for group in cycles:pp,instructions instructions,cycles:pp; do
		refused "{$group}" "^${group#*,} cannot be in one group with ${group%,*}\.$" \
			try -e "{$group}"
	done
	refused "behind a software event" "^instructions cannot be in one group with cycles:pp" \
		try -e '{page-faults,cycles:pp,instructions}'
	try -e '{instructions,cycles:P}' 2>log
	expect_text ":P in a group" "cycles:P is not precise .* in this group" log

	refused "idle time" "does not support samples without idle time" try -e cycles:ppI
	refused "two faults at once" "the period is too short" try -e cycles:ppI -c 17
}

test_counted_member() {
	local group

	for group in '{cpu-clock,cycles:pp}:S' '{cycles,instructions:pp}:S' \
		'{cycles,instructions}:Spp'; do
		refused "$group" " takes no samples, so it cannot be precise\.$" try -e "$group"
	done
	try -e '{cycles:pp,page-faults}:S' 2>log
	expect "p on the first event alone" 0 $?
}

test_pid() {
	local pid tool

	mkfifo go
	(read -r _ <go; exec ./prog 300000 >/dev/null) &
	pid=$!
	perf mem record -B -N --no-bpf-event -o perf.data -c 10000 -p $pid -- \
		sh -c 'echo >go; sleep 1' 2>log
	expect "mem record -p PID records that process" "$pid" \
		"$(perf script -F pid | sort -u | xargs)"
	expect "without physical addresses" 0 "$(perf evlist -v | grep -c PHYS_ADDR)"
	wait

	mem_record -p
	expect "-p alone is still --phys-data" 1 "$(perf evlist -v | grep -c PHYS_ADDR)"
	for tool in mem c2c; do
		expect "$tool record leaves the workload its options" "-p 1 -v -f -t x -C 0 -k" \
			"$(perf $tool record -q -B -N -o perf.data echo -p 1 -v -f -t x -C 0 -k)"
	done
	refused "-pPID" "Use --pid 1\.$" perf mem record -p1
}

test_unprivileged() {
	local event

	for event in cycles:pp cycles:upp cpu-clock; do
		refused "$event with --phys-data" "^$event: no permission for physical addresses" \
			try -e $event --phys-data
	done
	refused "mem record -p" "Leave out --phys-data" perf mem record -p true

	perf c2c record -u -- -B -N --no-bpf-event -c 10000 ./prog 100000 >/dev/null 2>log
	expect "c2c does without them" 0 $?
	expect_text "and says so" "^Warning: no permission for physical addresses" log
	perf c2c report --stats >said 2>&1
	expect_text "its report has loads" "Load Operations *: *[1-9]" said
}

test_kvm_guest() {
	local tool

	# First, while caps/max_precise still reads 0.
	for tool in mem c2c; do
		refused "$tool record" "^Error: no memory sampling: PEBS records no data" \
			perf $tool record -o perf.data ./prog 1
	done

	record
	expect_text "the default says what is so" \
		"^Warning: cpu/cycles/P is not precise \(no precise sampling of this event\)" log
	expect_text "and what would be precise" "as in -e mem-stores:P" log
	expect_that "and records" "$(number samples , log) > 0"
	refused :pp "cycles:pp: no precise sampling of this event" try -e cycles:pp
	expect "PEBS is not denied" 0 "$(cat log err | grep -c 'neither PEBS\|on this PMU')"

	record -e mem-stores:uP -c 1009
	expect_text "that is precise" "samples: *[1-9][0-9]*, .*\(100.00%\)" log

	record -d -e cpu/mem-stores/uP -c 1009
	expect_text "record -d warns" "^Warning: .*PEBS records no data addresses" log
	expect "rightly" 0 "$(perf script -F addr | sort -u | xargs)"
}

if [ "$(id -u)" != 0 ]; then
	test_unprivileged
elif [ "$PMUVM_CPU" = haswell ]; then
	test_pebs
	test_counted_member
elif [ "$PMUVM_CPU" = zen4 ]; then
	test_ibs
	test_counted_member
	test_pid
else
	test_kvm_guest
fi
finish
