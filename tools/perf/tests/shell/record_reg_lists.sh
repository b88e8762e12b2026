#!/bin/bash
# perf record register lists
# SPDX-License-Identifier: GPL-2.0
# pmuvm: host
# pmuvm: --cpu icelake

[ "$(uname -m)" = x86_64 ] || exit 2
# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

# names FIELD OPTIONS...: the registers that the samples of such a recording hold
names() {
	perf record -q -N -o perf.data -e page-faults:u -c1 "${@:2}" -- true &&
		perf script -F "$1" | sed -E 's/:0x[0-9a-f]+//g; s/ABI:2//' | sort -u | xargs
}

# refused WHAT REGEX OPTION
refused() {
	rm -f perf.data
	perf record -o perf.data -e page-faults:u "$3" -- true 2>err
	expect_that "$1 fails" "$? != 0"
	expect_text "$1 is explained" "$2" err
	expect "$1 records nothing" "" "$(ls perf.data 2>/dev/null)"
}

expect "assembler names" "SI DI" "$(names iregs --intr-regs=rdi,RSI)"
expect "sigils and spaces" "AX IP R8" "$(names iregs --intr-regs='%eax, %rip r8')"
expect "a second -I" "DX FLAGS" "$(names iregs -Irdx -Ieflags)"
expect "a bare -I, for an event without XMM" 20 "$(names iregs -I | wc -w)"
if [ -n "${PMUVM_CPU-}" ]; then
	perf record -q -N -o perf.data -e cycles -c 10007 -I -- true
	expect "a bare -I, for cycles that are not precise" 20 \
	       "$(perf script -F iregs | head -n 1 | grep -o ':0x' | wc -l)"
fi
expect "user registers" "BP SP" "$(names uregs --user-regs=rsp --user-regs=fp)"

perf record -q -N -o perf.data -e page-faults:u -c1 -Irip -- true
read -r samples wrong < <(perf script -F ip,iregs |
	awk '$3 != "IP:0x" $1 { wrong++ } END { print NR, wrong + 0 }')
expect_that "rip is the sample's ip" "$samples > 0 && $wrong == 0"

for option in --intr-regs --user-regs; do
	rm -f perf.data
	perf record "$option=?" >out 2>&1 </dev/null
	expect "$option=? succeeds" 0 $?
	expect_text "$option=? lists" \
		'^available registers: AX BX CX DX SI DI BP SP IP FLAGS CS SS R8 ' out
	expect "$option=? says no more" 1 "$(wc -l <out)"
	expect "$option=? records nothing" "" "$(ls perf.data 2>/dev/null)"
done

refused "an unknown name" 'Unknown register "rzx"' --intr-regs=ax,rzx
refused "a segment register" 'Register DS is not available' --intr-regs=ds
refused "a user's XMM register" 'Register XMM0 is not available' --user-regs=xmm0
refused "an empty list" 'list of registers is empty' --intr-regs=,
finish
