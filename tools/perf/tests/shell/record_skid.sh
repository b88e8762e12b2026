#!/bin/bash
# perf record --skid measures a known distance
# SPDX-License-Identifier: GPL-2.0
# pmuvm: --cpu haswell --skid 0
# pmuvm: --cpu haswell --skid 7
# pmuvm: --cpu haswell --skid 200
# pmuvm: --cpu skylake --skid 0
# pmuvm: --cpu skylake --skid 7
# pmuvm: --cpu skylake --skid 200
# pmuvm: --cpu icelake --skid 0
# pmuvm: --cpu icelake --skid 7
# pmuvm: --cpu icelake --skid 200
# pmuvm: --cpu zen4 --skid 7

# shellcheck source=lib/regs.sh
. "$(dirname "$0")/lib/regs.sh"
need_precise_samples
# Only a model's skid is known.
[ -n "${PMUVM_SKID-}" ] || exit 2

record_sample straight_line -e cycles:upp -c 10007 --skid -Idx
bytes=$((6 * (PMUVM_SKID + 1)))
# IBS captures only the ip, so both values of DX are the interrupt's.
[ -d /sys/bus/event_source/devices/ibs_op ] && added=0 || added=$((PMUVM_SKID * 4096))

perf report --stdio -q -t '|' -S straight_line -F sample,skid,ireg:dx/d,pmireg:dx/d >rows
read -r samples inexact ahead behind agree < <(awk -F ' *[|] *' -v bytes="$bytes" \
	-v added="$added" '
	{ samples += $1 }
	$2 == "n/a" { inexact += $1 }
	$2 == bytes - 6000 { behind += $1 }
	$2 == bytes { ahead += $1; agree += $1 * (($4 - $3 + 2^32) % 2^32 == added) }
	END { print samples + 0, inexact + 0, ahead + 0, behind + 0, agree + 0 }' rows)

echo "$samples samples: $ahead at +$bytes, $behind at $((bytes - 6000)), $inexact n/a"
expect_that "samples" "$samples > 400 && $inexact * 10 < $samples"
# One sample's interrupt may come after the last return.
expect_that "the distance" "$ahead > $behind && $samples - $inexact - $ahead - $behind <= 1"
# DX stands still during the loop's last two instructions.
expect_that "DX in both sets" "$agree * 100 >= $ahead * 99"
finish
