#!/bin/bash
# perf's register names agree with the kernel's tables
# SPDX-License-Identifier: GPL-2.0

kernel=$(cd -P "$(dirname "$0")" && cd ../../../.. && pwd)
[ -f "$kernel/arch/x86/include/uapi/asm/perf_regs.h" ] || exit 2
# shellcheck source=lib/regs.sh
. "$(dirname "$0")/lib/regs.sh"

# kernel_rows ARCH: "ID NAME" for each row that perf can sample, under any configuration
kernel_rows() {
	{
		echo '#include <stdio.h>'
		echo "#include \"$kernel/arch/$1/include/uapi/asm/perf_regs.h\""
		echo 'int main(void) {'
		sed -nE 's/^\s*REGS_(SHARED|PERF|GETTER)\(("[^"]*"),.*\b(PERF_REG_\w+).*/\3 \2/p' \
			"$kernel/arch/$1/kernel/regs_table.c" |
			awk '{ print "printf(\"%d %s\\n\", " $1 ", " $2 ");" }'
		echo '}'
	} | "${CC:-cc}" -D__CSKYABIV2__ -x c -o rows - && ./rows
}

for table in "$kernel"/arch/*/kernel/regs_table.c; do
	arch=$(basename "${table%/kernel/*}")
	kernel_rows "$arch" >table
	expect_that "$arch has rows" "$(wc -l <table) >= 16"

	# Each register holds its own id.
	write_samples --arch "$arch" --mask 0xffffffffffffffff <<<"ip=1 intr=$(seq -s , 0 63)"

	split -l 16 table "$arch."
	for part in "$arch".*; do
		expect "$arch: the kernel's names find its ids" \
			"$(cut -d ' ' -f 1 "$part" | paste -sd '|')=1" \
			"$(rows "$(sed -E 's|.* (.*)|ireg:\1/d|' "$part" | paste -sd ,)")"
	done

	# The upper half of a wide register repeats the name of the lower.
	expect "$arch: perf names no other id" \
		"$(cut -d ' ' -f 1 table | sort -nu | xargs)" \
		"$(perf script -F iregs | tr -s ' ' '\n' |
		   awk -F : '/0x/ && $1 != "unknown" && !seen[$1]++ { print $2 }' |
		   xargs printf '%d\n' | xargs)"
done
finish
