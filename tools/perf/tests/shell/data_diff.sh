#!/bin/bash
# perf diff pairs data objects across runs and rebuilds
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/data_addr.sh
. "$(dirname "$0")/lib/data_addr.sh"

[ "$(getconf PAGESIZE)" = 4096 ] || exit 2

# record FILE [OPTIONS...]
record() {
	perf record -e page-faults:u -c1 -m 256 -o "$@" -- ./prog 2>record.err
	expect "$1 is recorded" 0 $?
}

# costs KEY FILE FILE [OPTIONS...]: "NAME BEFORE AFTER" for what touch() faulted on, on one line
costs() {
	perf diff -q -c cost -t '|' -s "sym,$1" "${@:2}" | sed -E 's/ *\| */|/g; s/ +$//' |
		awk -F '|' '$5 == "[.] touch" { print $6, $2, $3 ";" }' | sort | xargs
}

build prog data_diff_workload.c
record first --allocs
record again --allocs
record plain -d
record plain_again -d
build prog data_diff_workload.c -DEDITED
record edited --allocs
record compressed --allocs -z
record bare

expect "two runs" "[heap] xmalloc (prog) 250 250; table (prog) 64 64;" \
       "$(costs var_daddr first again)"
expect "without --allocs, the rows hold no pid and no address" \
       "[anon] prog 250 250; table (prog) 64 64;" "$(costs var_daddr plain plain_again)"

sites="make_cache (prog) 0 50; make_index (prog) 200 100; make_scratch (prog) 50 0;"
for file in edited compressed; do
	expect "two builds, looking past the wrapper ($file)" "[not on the heap] 64 64; $sites" \
	       "$(costs alloc_site first $file --alloc-skip=xmalloc)"
done

perf diff -c cost -s alloc_site --alloc-skip=xmalloc first edited >out
expect "the largest change comes first" make_index "$(awk '!/^#/ { print $5; exit }' out)"
expect "the changes add up to the total's" "$(grep -Eo ': [-+][0-9.]+%' out | tr -d ': %')" \
       "$(awk '!/^#/ { print $4 ~ /%/ ? $4 : $3 }' out |
	  awk -v total="$(grep -Eo ': [-+][0-9.]+%' out | tr -d ': %')" \
	      '{ sum += $1 } END { print (sum - total) ^ 2 < 0.01 ? total : sum }')"
expect "no column mixes the files' blocks" 0 "$(grep -c 'Blocks\|Peak' out)"
expect_text "page faults are still compared by their shares" "Delta Abs" <(perf diff first edited)

perf diff -s dcacheline first edited >out 2>&1
expect_that "an address is refused" "$? != 0"
expect_text "with the way out" "Sort by var_daddr" out
perf diff -s var_daddr first bare >out 2>&1
expect_that "so is a second file without addresses" "$? != 0"
expect_text "by name" "^bare has no data addresses" out
finish
