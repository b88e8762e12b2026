#!/bin/bash
# perf report on the values of registers
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/regs.sh
. "$(dirname "$0")/lib/regs.sh"
build_planted

record() {
	perf record -q -N -o perf.data -e page-faults:u -c1 -d "$@" -- ./planted
}

record -g --intr-regs=dx,cx --user-regs=dx
histogram='-5=10;0=20;16=50;31=40;32=30'
expect "decimal" "$histogram" "$(rows ireg:rdx/d -S plant)"
expect "user registers" "$histogram" "$(rows ureg:%EDX/D -S plant)"
expect "hex" "0x0=20;0x10=50;0x1f=40;0x20=30;0xfffffffffffffffb=10" "$(rows ireg:dx -S plant)"
expect "buckets" "[0, 1)=20;[16, 32)=90;[32, 64)=30;[2^63, 2^64)=10" \
	"$(rows ireg:dx/log2 -S plant)"
expect "symbols" "[.] planted_table=90;[.] recurse=50;[.] 0x0000000000000010=10" \
	"$(rows ireg:cx/sym -S plant)"
expect "two registers" "[.] recurse|0=20;[.] recurse|32=30" \
	"$(rows ireg:cx/sym,ireg:dx/d -S plant | grep -o '\[.\] recurse[^;]*' | paste -sd ';')"

perf report --stdio -g none -s ireg:dx,ureg:dx >out
expect_text "titles" '^# Children +Self +DX +User DX *$' out
expect "a recursive caller is counted once" "50" \
	"$(perf report --stdio -q -g none -F period,overhead_children,sym,ireg:dx/d |
	   awk '$4 == "recurse" && $5 == 16 { all = 1; part = $2 + 0 }
		$4 == "plant" && $5 == 16 { self = $2 + 0; n = $1 }
		END { print all && part == self ? n : 0 }')"
perf report --stdio -q -n -g none --hierarchy -s sym,ireg:dx/log2 -S plant >out
expect_text "hierarchy" ' 90 +\[16, 32\)' out

refused "a missing register" 'BX was not recorded \(this file has CX DX\).*--intr-regs=rbx' \
	perf report --stdio -s ireg:rbx
refused "a missing set" 'PMI DX was not recorded \(this file has none\).*--pmi-regs' \
	perf report --stdio -s pmireg:dx
refused "an unknown register" 'Unknown register "x0" on x86' perf report --stdio -s ireg:x0
refused "an unknown key" "Unknown --sort key" perf report --stdio -s rieg:dx
refused "an unknown format" "Unknown format '/o'" perf report --stdio -s ireg:dx/o,sym
refused "no register" "needs a register" perf report --stdio -s ureg
refused "skid" "Record with --skid" perf report --stdio -s skid
refused "the field skid" "Record with --skid" perf script -F skid
refused "the field pmiregs" "Record with --pmi-regs" perf script -F +pmiregs

record --user-regs=dx -o - >pipe.data
expect "a pipe" "$histogram" "$(rows ureg:dx/d -S plant -i - <pipe.data)"
refused "a missing register in a pipe" 'User CX was not recorded' \
	perf report --stdio -s ureg:cx -i - <pipe.data

if perf check feature -q libpython; then
	echo 'def process_event(sample): print(sample["uregs"])' >script.py
	expect "Python has user registers" 40 "$(perf script -i - -s script.py <pipe.data |
						 grep -c 'DX:0x1f ')"
fi

# With -t, a column that is wider than it says cuts off the end of the row.
objcopy --redefine-sym plant=plant_under_a_much_longer_name planted
record --intr-regs=dx
perf report --stdio -q -t '|' -F symoff,ireg:dx >out
expect_text "a value after a symbol" 'longer_name\+0x[0-9a-f]+ *\|0xfffffffffffffffb$' out
write_samples --mask $((1 << 3)) <<<"ip=0x123456789abcdef0 intr=0xfedcba9876543210"
expect "a value after an address" "[.] 0x123456789abcdef0|0xfedcba9876543210" \
	"$(perf report --stdio -q -t '|' -F symoff,ireg:dx | xargs)"

# Names follow the file, whatever its byte order.
write_samples --arch s390x --big-endian --mask $((1 << 14 | 1 << 33)) <<-EOT
	ip=0x1000 intr=7,0x1004 pmi=8,0x1010
	ip=0x1000 intr=7,0x1004
EOT
expect "s390" "7|n/a=1;7|8=1" "$(rows ireg:r14/d,pmireg:%r14/d)"
expect "s390's skid" "n/a=1;+16=1" "$(rows skid)"
expect "s390 in perf script" "ABI:2 R14:0x7 PC:0x1004 PMI:2 R14:0x8 PC:0x1010" \
	"$(perf script -F iregs,pmiregs | head -n 1 | xargs)"

write_samples --arch riscv64 --abi 1 --mask $((1 << 10)) <<<"ip=0x1000 intr=0xfffffffe"
expect "a 32-bit task's sign" "-2=1" "$(rows ireg:x10/d)"

write_samples --mask $((3 << 34)) <<<"ip=0x1000 intr=2,1 pmi="
expect "a 128-bit register" "0x10000000000000002=1" "$(rows ireg:xmm1)"
refused "XMM at the interrupt" "Extended registers" perf report --stdio -s pmireg:xmm1
finish
