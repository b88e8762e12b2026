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

# A prime, so that the samples visit many of the loop's 1,000 instructions.
record_sample straight_line -e cycles:upp -c "$(precise_period 10007)" --skid -Idx
bytes=$((6 * (PMUVM_SKID + 1)))
# IBS captures only the ip, so both values of DX are the interrupt's.
[ -d /sys/bus/event_source/devices/ibs_op ] && step=0 || step=4096

samples=0 inexact=0 ahead=0 behind=0 agree=0
perf report --stdio -q -S straight_line -F sample,skid,ireg:dx/d,pmireg:dx/d,symoff >rows
while read -r n skid dx pmi_dx _ where; do
	[ -n "$n" ] || continue
	((samples += n))
	case $skid in
	n/a) ((inexact += n)); continue ;;
	"+$bytes") ((ahead += n)) ;;
	"$((bytes - 6000))") ((behind += n)) ;;
	*) continue ;;
	esac
	# Instructions 998 and 999 are the only ones that leave DX alone.
	at=$((${where#*+} / 6)) end=$((at + PMUVM_SKID))
	additions=$((PMUVM_SKID - (at < 998 && end >= 998) - (at < 999 && end >= 999)))
	(((pmi_dx - dx & 0xffffffff) == additions * step)) && ((agree += n))
done <rows

echo "$samples samples: $ahead at +$bytes, $behind at $((bytes - 6000)), $inexact n/a"
expect_that "samples" "$samples > 400 && $inexact * 10 < $samples"
# One sample's interrupt may come after the last return.
expect_that "the distance" "$ahead > $behind && $samples - $inexact - $ahead - $behind <= 1"
expect "DX in both sets" $((ahead + behind)) $agree
finish
