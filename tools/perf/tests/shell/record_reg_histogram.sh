#!/bin/bash
# perf report finds the sizes that a program passed to memcpy
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --cpu haswell --skid 200
# pmuvm: --cpu skylake --skid 200
# pmuvm: --cpu icelake --skid 200

# shellcheck source=lib/regs.sh
. "$(dirname "$0")/lib/regs.sh"
need_precise_samples
[ -n "${PMUVM_CPU-}" ] || exit 2

# Each CPU has its own remainder of a period, and a switch of tasks may round one up.
record_sample memcpy_sizes -e br_inst_retired.near_call:up -c "$(precise_period 100)" \
	--intr-regs=rdx taskset -c 0 chrt -f 1
expect "sizes" "8=200;16=300;24=350;100=100;1500=40;4096=10" "$(rows ireg:rdx/d -S memcpy@plt)"
finish
