#!/bin/bash
# Call chains for a user who may not sample the kernel
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --cpu icelake --user nobody
# pmuvm: --cpu zen4 --user nobody

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

[ "$(id -u)" != 0 ] && [ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || exit 2

# The last leaves the event to perf, which then has two things to give up.
for options in "-e cpu-clock:u -g" "-e cpu-clock:u --call-graph dwarf" -g; do
	# shellcheck disable=SC2086
	perf record $options -B -N -F 1000 -o perf.data -- perf test -w thloop 0.1 2>log
	expect "perf record $options" 0 $?
	perf script -F ip,sym >chains 2>log
	expect_text "has the function" ' test_loop$' chains
	expect_text "and a caller" ' (thloop|cmd_test)$' chains
done
finish
