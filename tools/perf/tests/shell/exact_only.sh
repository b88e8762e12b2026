#!/bin/bash
# Exact samples when reading: --exact-only, the key "exact", and the headers
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/precise.sh
. "$(dirname "$0")/lib/precise.sh"

rows() {
	grep -v '^#' "$1" | awk 'NF { $1 = $1; printf "%s;", $0 }'
}

test_report() {
	synthesize >perf.data
	perf report --stdio -F sample,exact -s exact >out 2>err
	expect_text "the share" "^# Samples: 40  of event 'cycles:pp', 75.0% exact$" out
	expect_text "none for other events" "^# Samples: 5  of event 'page-faults'$" out
	expect "the sort key" "10 inexact;30 exact;5 inexact;" "$(rows out)"

	perf report --stdio -F sample,sym -s sym --exact-only >out 2>err
	expect "report --exact-only" "0 30 [.] 0x0000000000001000;" "$? $(rows out)"
	expect_text "its header" \
		"^# Samples: 30  of event 'cycles:pp' \(10 inexact samples left out\)$" out
	expect_text "an event with nothing left is named" \
		"^Warning: none of the 5 samples of 'page-faults' has an exact IP" err

	perf report --stdio --time 0.000001000,0.000001001 >out 2>err
	expect_text "the share is of the samples shown" "^# Samples: 2  of .*, 50.0% exact" out

	perf mem report --stdio --exact-only >out 2>err
	expect_text "mem report" "^# Samples: 30  of .*10 inexact samples left out" out
	expect "mem report -D" 30 "$(perf mem report -D --exact-only 2>err | grep -vc '^#')"
}

test_script() {
	perf script -F ip,exact 2>err | sort | uniq -c >out
	expect "the script field" "30 1000 exact;10 2000 inexact;5 3000 inexact;" "$(rows out)"
	perf script -F ip --exact-only 2>err | sort | uniq -c >out
	expect "script --exact-only" "30 1000;" "$(rows out)"
}

test_none_exact() {
	local command

	synthesize --none-exact >perf.data
	for command in "report --stdio" "mem report --stdio" "mem report -D" script \
		       "annotate --stdio"; do
		# shellcheck disable=SC2086
		refused "$command without an exact sample" \
			"^Error: none of the 40 samples of '.*' has an exact IP\.$" \
			perf $command --exact-only
	done
}

# Each of the 400 page faults in touch() is a sample, so 300 get the flag.
test_annotate() {
	cat >touch.c <<-'EOF'
		#include <sys/mman.h>
		#include <unistd.h>

		void touch(char *memory, long page)
		{
			for (int i = 0; i < 400; i++)
				memory[i * page] = 1;
		}

		int main(void)
		{
			long page = sysconf(_SC_PAGESIZE);
			char *memory = mmap(0, 400 * page, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			madvise(memory, 400 * page, MADV_NOHUGEPAGE);
			touch(memory, page);
			return 0;
		}
	EOF
	cc touch.c -o touch || exit 1
	perf record -q --per-thread -e page-faults:u -c 1 -o - ./touch >plain.data
	synthesize --mark-exact <plain.data >perf.data

	perf annotate --stdio -i plain.data touch >out 2>err
	expect_text "annotate's usual header" "\(400 samples, percent: local period\)$" out
	perf annotate --stdio touch >out 2>err
	expect_text "annotate's share" "\(400 samples, percent: local period\), 75.0% exact$" out
	perf annotate --stdio2 touch >out 2>err
	expect_text "and in --stdio2" "^Samples: .*, 7[45]\.[0-9]% exact" out
	perf annotate --stdio --exact-only touch >out 2>err
	expect_text "annotate --exact-only" "\(300 samples, .* inexact samples left out\)$" out

	# As on Sapphire Rapids, where an event without samples leads that of the loads.
	perf record -q --per-thread -e '{alignment-faults,page-faults}:u' -c 1 -o group.data ./touch
	perf annotate --stdio -i group.data touch >out 2>err
	expect_text "annotate counts a whole group" "\(400 samples, " out
}

test_needs_precision() {
	local needs="exact-only needs a precise hardware event"

	refused "record of a timer" "$needs" perf record -e cpu-clock:upp --exact-only true
	refused "the term on a timer" "$needs" perf record -e cpu-clock/exact-only/u true
	refused "a bad term" "expected 0 or 1" perf record -e cpu-clock/exact-only=2/u true
	refused "top of a timer" "$needs" perf top --stdio -e cpu-clock:u -p $$ --exact-only
	perf record -q -o perf.data -e cpu-clock/exact-only=0/u true
	expect "the term, off" 0 $?
}

test_report
test_script
test_none_exact
test_annotate
test_needs_precision
finish
