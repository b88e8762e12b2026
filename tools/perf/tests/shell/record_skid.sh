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

perf record -q -N -o perf.data -B -e cycles:upp -c 10007 --skid -Idx "$PERF_SAMPLES/straight_line"
bytes=$((6 * (PMUVM_SKID + 1)))
# IBS captures only the ip, so both values of DX are the interrupt's.
[ -d /sys/bus/event_source/devices/ibs_op ] && added=0 || added=$((PMUVM_SKID * 4096))

# Timer interrupts and the last return account for the few samples that fit neither.
samples=0 ahead=0 behind=0 inexact=0
IFS=';' read -ra report <<<"$(rows skid -S straight_line)"
for row in "${report[@]}"; do
	samples=$((samples + ${row#*=}))
	case ${row%=*} in
	"+$bytes") ahead=${row#*=} ;;
	"$((bytes - 6000))") behind=${row#*=} ;;
	n/a) inexact=${row#*=} ;;
	esac
done
echo "${report[*]}"
expect_that "samples" "$samples > 400 && $inexact * 10 < $samples"
expect_that "the distance" "$ahead > $behind && $samples - $inexact - $ahead - $behind <= 1"

# Unless the loop's last two instructions came in between, DX went up at every step.
agree=0
while read -r _ dx _ _ pmi_dx _ skid; do
	[ "$skid" = "+$bytes" ] &&
		(((${pmi_dx#DX:} - ${dx#DX:} & 0xffffffff) == added)) && agree=$((agree + 1))
done < <(perf script -F iregs,pmiregs,skid)
expect_that "DX in both sets" "$agree * 100 >= $ahead * 99"
finish
