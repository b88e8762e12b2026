#!/bin/bash
# perf stat's own clocks run while its workload does
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

count() {
	awk -F , -v event="$1" 'index($3, event) == 1 { printf "%.0f\n", $1 }' counts
}

# The loop ends when the shell has used 0.2 s of CPU in user mode, by its own account.
# shellcheck disable=SC2016
perf stat -x , -o counts -e task-clock,duration_time,user_time bash -c '
	until read -ra stat </proc/$$/stat && ((stat[13] >= 20)); do :; done'
expect "perf stat" 0 $?
expect_that "duration_time" "$(count duration_time) >= 150000000"
expect_that "user_time" "$(count user_time) >= 150000000"
finish
