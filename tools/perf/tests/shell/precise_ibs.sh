#!/bin/bash
# IBS's precise levels and exact samples, against the PMU model's log
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --cpu zen4 --truth
# pmuvm: --cpu zen2 --truth

# shellcheck source=lib/precise.sh
. "$(dirname "$0")/lib/precise.sh"

need_model
[ -d /sys/bus/event_source/devices/ibs_op ] || exit 2
PERIOD=65536

# ips OPTION...: a checksum of the sampled ips, whatever their order
ips() {
	perf script -F ip "$@" | tr -d ' ' | sort | cksum
}

true_exact_ips() {
	awk '$3 == "exact" { print $2 }' truth | sort | cksum
}

# The ops with an invalid ip whose interrupt a stop has overtaken
without_ip() {
	number lost " malformed" log
}

test_both_views() {
	local all exact

	with_truth record -e cycles:pp -c $PERIOD
	all=$(($(true_samples .) - $(without_ip))) exact=$(true_samples " exact")
	expect_that "some ips are invalid" "$exact > 500 && $all > $exact"
	expect ":pp delivers every sample" "$all $exact" \
		"$(number samples , log) $(number samples " exact" log)"
	expect "perf script shows them all" "$all" "$(perf script -F ip | wc -l)"
	expect "and with --exact-only, the valid ones" "$(true_exact_ips)" "$(ips --exact-only)"
}

# exact_only OPTION...
exact_only() {
	with_truth record "$@" -c $PERIOD
	expect_that "$*: some ips are invalid" "$(true_samples inexact) > 0"
	expect "$*: only the exact samples" "$(true_exact_ips)" "$(ips)"
	expect "$*: the rest are counted" "$(true_samples inexact)" \
		$(($(number filtered " inexact" log) + $(without_ip)))
}

test_highest() {
	with_truth record -e cycles:P -c $PERIOD
	expect ":P stops short of dropping" "asked for the highest, got 2 (IBS)" \
		"$(line precise log)"
	expect "and delivers every sample" "$(true_samples .)" \
		$(($(number samples , log) + $(without_ip)))
	"$STOCK_PERF" report --stdio -s comm >out 2>err
	expect "stock perf reads it in silence" "0 " "$? $(cat err)"
}

test_user_only() {
	with_truth record -e cycles:upp -c $PERIOD --intr-regs=ax,ip
	expect_that "the kernel is sampled too" "$(true_samples kernel) > 0"
	expect_that ":u has samples" "$(number samples , log) > 0"
	expect "delivered and filtered add up" "$(true_samples .)" \
		$(($(number samples , log) + $(number filtered " in the kernel" log) +
		   $(without_ip)))
	expect "none is the kernel's" 0 "$(perf script -F ip | grep -c ' ffff[0-9a-f]\{12\}')"
	expect_text "the summary warns of the count" "count: *includes kernel cycles" log
	expect "and labels the registers" "from the interrupt, after the skid; IP from IBS" \
		"$(line registers log)"
}

test_clockid() {
	record -k mono -e cycles:pp -c $PERIOD
	expect_that "-k mono records" "$? == 0 && $(number samples , log) > 0"
	expect "with that clock" 1 "$(perf evlist -v | grep -c 'use_clockid: 1.*clockid: 1')"
}

# Runs the program once perf top is up, and quits three screens later.
watch_top() {
	local line screens=0

	while read -r line; do
		case $line in
		PerfTop*)
			screens=$((screens + 1))
			[ $screens != 1 ] || ./prog 100000 >/dev/null
			[ $screens != 4 ] || echo q >&7
			;;
		*%*exact)
			echo "${line##* }"
			;;
		esac
	done
}

# top OPTION...: the kinds of sample that perf top shows
top() {
	stdbuf -oL perf top --stdio -d 1 --no-bpf-event -e cycles:upp -c $PERIOD -s exact "$@" \
		<&7 2>err | watch_top | sort -u | xargs
}

test_top() {
	mkfifo keys
	exec 7<>keys
	expect "perf top" "exact inexact" "$(top)"
	expect "perf top --exact-only" exact "$(top --exact-only)"
}

test_both_views
exact_only -e cycles:ppp
expect ":ppp" "asked for 3, got 3 (IBS), exact samples only" "$(line precise log)"
if [ "$PMUVM_CPU" = zen4 ]; then
	exact_only -e cycles:pp --exact-only
	exact_only -e ibs_op/exact-only/
	test_highest
	test_user_only
	test_clockid
	test_top
	refused "an event that IBS lacks" "instructions:pp: no precise sampling of this event" \
		perf record -e instructions:pp true
fi
finish
