#!/bin/bash
# A recording of whole CPUs opens no event on a task, which would slow every task switch
# SPDX-License-Identifier: GPL-2.0
# The seed gives it a boot of its own: perf has more to ask of a PMU that nobody has used yet.
# pmuvm: --cpu icelake --seed 2

# shellcheck source=lib/precise.sh
. "$(dirname "$0")/lib/precise.sh"

need_model
command -v strace >/dev/null || exit 2

for command in "record -e cycles:pp" "record -e cycles:pp --skid" "mem record"; do
	# shellcheck disable=SC2086
	strace -o calls -e trace=perf_event_open -e raw=perf_event_open \
		perf $command -a -B -N -- true >/dev/null 2>log
	expect "perf $command" 0 $?
	# The second argument is the task, and a descriptor is a success.
	awk -F '[,=] ' '$NF ~ /^0x/ { print $2 }' calls >opened
	expect_text "opens events on CPUs" '^0xffffffff' opened
	expect "and on no task" 0 "$(grep -vc '^0xffffffff' opened)"
done
finish
