#!/bin/bash
# perf mem and perf record on IBS, for a user without privilege
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --cpu zen4 --user nobody
# pmuvm: --cpu zen5 --user nobody

# shellcheck source=lib/precise.sh
. "$(dirname "$0")/lib/precise.sh"

need_model
[ -d /sys/bus/event_source/devices/ibs_op ] || exit 2
expect "the setting" 2 "$(cat /proc/sys/kernel/perf_event_paranoid)"
expect_that "the user" "$(id -u) != 0"

test_record() {
	record -e cycles:upp -c 16384
	expect_that "cycles:upp records" "$? == 0 && $(number samples , log) > 100"
	record
	expect_text "and the default event is IBS" "asked for the highest, got 2 \(IBS\)" log
}

test_report() {
	mem_record -c 4096
	expect_that "perf mem records" "$? == 0 && $(number samples , log) > 1000"
	perf mem report --stdio -q -s var_daddr >out 2>err
	expect "the hot array comes first" huge_table "$(awk '{ print $3; exit }' out)"

	perf mem report --stdio -q >out 2>err
	expect "the ops that touch no memory are one row" 1 \
		"$(grep -c 'no memory access.*no address' out)"
	expect "that holds them all" "$(perf script -F data_src | grep -c 'OP N/A')" \
		"$(awk '/\[no memory access\]/ { print $2 }' out)"
	expect "and no row is address 0" 0 "$(grep -c '0x0\{16\}' out)"

	perf mem report --stdio -q -F overhead,sym >out 2>err
	expect "a report on code alone leaves them in their functions" 0 \
		"$(grep -c 'no memory access' out)"
}

# accesses: "OP LATENCY" for each sample
accesses() {
	perf script -F data_src,weight | awk '{ print $3 == "LOAD|LVL" ? "load" : $3, $NF }'
}

test_filters() {
	local least usual

	mem_record -c 512 --ldlat 100
	read -r _ least < <(accesses | sort -k2n)
	expect_that "--ldlat keeps slow loads" "$(number samples , log) > 100 && $least >= 100"
	expect_that "and counts the rest" \
		"$(number filtered " not loads of 100 cycles or more" log) > 100"
	read -r _ _ usual < <(accesses | sort | uniq -c | sort -rn)
	mem_record -c 512 --ldlat "$usual"
	read -r _ least < <(accesses | sort -k2n)
	expect_that "and those at the threshold, also one that Zen 5 has" \
		"$usual >= 128 && $least == $usual"

	mem_record -c 4096 -t load
	expect "-t load" load "$(accesses | cut -d' ' -f1 | sort -u)"
	expect_that "has fast ones too" "$(accesses | grep -c ' 0$') > 0"
	mem_record -c 4096 -t store --exact-only
	expect "-t store" "STORE|LVL" "$(accesses | cut -d' ' -f1 | sort -u)"
	expect_text "with --exact-only" "exact \(100.00%\)" log

	refused "a bad threshold" "--ldlat takes a number of cycles" perf mem record --ldlat 1x true
}

test_record
test_report
test_filters
finish
