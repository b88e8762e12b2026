#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# For the tests of perf record's summary, fallbacks and exact samples.

preciselib=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

# shellcheck source=expect.sh
. "$preciselib/expect.sh"

# perf would read a pipe there in place of perf.data.
exec </dev/null

synthesize() {
	python3 "$preciselib/precise_file.py" "$@"
}

# line LABEL FILE [EVENT]: what a summary says after that label, for its first event or EVENT
line() {
	awk -v label="  $1:" -v event="${3:-}" '
		/^[^ ]/ { current = $0 }
		index($0, label) == 1 && (event == "" || current == event) {
			print substr($0, 15)
			exit
		}' "$2"
}

# number LABEL WORDS FILE [EVENT]: the count before those words on that line, or 0
number() {
	local pattern="([0-9]+)$2"

	[[ $(line "$1" "$3" "${4:-}") =~ $pattern ]] && echo "${BASH_REMATCH[1]}" || echo 0
}

# summary_of FILE: the summary within perf record's messages
summary_of() {
	sed '1,/Captured and wrote/d' "$1"
}

# refused WHAT REGEX COMMAND...: the command fails, and says so in these words
refused() {
	local what=$1 words=$2

	shift 2
	"$@" >out 2>err
	expect_that "$what: fails" "$? != 0"
	expect_text "$what: says why" "$words" err
}

# The rest is for guests of pmuvm.

need_model() {
	[ -n "${PMUVM_CPU:-}" ] && [ -x "${PERF_SAMPLES:-}/cache_levels" ] || exit 2
	# From memory, since a file on the host sleeps at each page.
	cp "$PERF_SAMPLES/cache_levels" prog
}

# record OPTION...: record the sample program into perf.data; perf's messages go to "log"
record() {
	perf record -B -N --no-bpf-event "$@" -- ./prog 100000 >/dev/null 2>log
}

mem_record() {
	perf mem record -B -N --no-bpf-event "$@" -- ./prog 100000 >/dev/null 2>log
}

# with_truth COMMAND...: run it, and put what the hardware sampled meanwhile in "truth"
with_truth() {
	local start

	start=$(stat -Lc %s "$PMUVM_TRUTH")
	"$@"
	python3 "$preciselib/precise_truth.py" "$PMUVM_TRUTH" "$start" >truth
}

# true_samples REGEX
true_samples() {
	grep -Ec "$1" truth
}
