#!/bin/bash
# perf stat counts what it can where a default metric's events are missing
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --cpu icelake
# pmuvm: --cpu icelake --append clearcpuid=arch_perfmon

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

perf stat true 2>said
expect "perf stat" 0 $?
expect_text "has its other metrics" '^ *[1-9][0-9]* +page-faults' said
finish
