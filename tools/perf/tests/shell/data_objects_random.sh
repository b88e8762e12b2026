#!/bin/bash
# Data objects: no wrong site among random threads, forks, reuse and late samples
# SPDX-License-Identifier: GPL-2.0
# pmuvm: host
# pmuvm: --cpu icelake --smp 4

# shellcheck source=lib/data_addr.sh
. "$(dirname "$0")/lib/data_addr.sh"

SEED=${SEED:-$RANDOM}
echo "# SEED=$SEED"

# judge WHAT LEAST FILE...: sets $late to the number of samples that came after later ones
judge() {
	local file right wrong unnamed

	read -r right wrong unnamed late < <(
		for file in "${@:3}"; do
			perf script -i "$file" --ns -F time,ip,sym,var_daddr 2>script.err
		done |
		awk '$1 + 0 > latest { latest = $1 + 0 }
		     $3 !~ /^read_[0-7]$/ || $4 == "[stack]" { next }
		     $1 + 0 < latest { late++ }
		     $6 !~ /\.c:[0-9]/ && $5 !~ /\+0x/ { unnamed++; next }
		     $5 == "make_" substr($3, 6) { right++; next }
		     { wrong++ }
		     END { print right + 0, wrong + 0, unnamed + 0, late + 0 }')
	expect "$1: samples with a wrong site" 0 "$wrong"
	# A child has no name for what other threads obtained while it was being forked.
	expect_that "$1: 95% have the right one" "$right >= $2 && $right >= 19 * $unnamed"
}

test_faults() {
	perf record -e page-faults:u -c1 -m 512 --allocs -B -o perf.data -- \
		./prog "$SEED" 300 faults 2>record.err
	expect "the program runs" 0 $?
	judge "page faults" 4000 perf.data

	perf record -e page-faults:u -c1 -m 512 --allocs -B --switch-output=500K -o part -- \
		./prog "$SEED" 1000 faults 2>record.err
	expect_that "the recording is in several files" "$(grep -c Dump record.err) > 2"
	judge "in those" 10000 part.*
}

test_loads() {
	taskset 1 perf record -e cpu/mem-loads,ldlat=3/upp -c 97 -m 1024 --allocs -B \
		-o perf.data -- ./prog "$SEED" 1000 loads 2>record.err
	expect "the program runs" 0 $?
	judge "batched loads" 3000 perf.data
	expect_that "many of them came late" "$late > 100"
}

build prog data_objects_random.c -w

if [ -n "$PMUVM_CPU" ]; then
	test_loads
else
	test_faults
fi
finish
