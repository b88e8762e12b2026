#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# For tests that compare values: a scratch directory to work in, and a tally.

export LC_ALL=C DEBUGINFOD_URLS='' PERF_CONFIG=/dev/null
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
export PERF_BUILDID_DIR=$scratch/buildid HOME=$scratch
# perf would take a pipe on its standard input for a recording.
exec </dev/null
failures=0

# expect WHAT WANT GOT
expect() {
	if [ "$2" = "$3" ]; then
		echo "ok: $1"
	else
		echo "FAILED: $1: expected '$2', got '$3'"
		failures=$((failures + 1))
	fi
}

# expect_text WHAT REGEX FILE
expect_text() {
	if grep -Eq -- "$2" "$3"; then
		echo "ok: $1"
	else
		expect "$1" "$2" "$(head -n 20 "$3")"
	fi
}

# expect_that WHAT CONDITION: the condition is arithmetic, with its numbers filled in
expect_that() {
	# In a subshell: with a number missing, bash would leave the whole test out, and go on.
	expect "$1 ($2)" 1 "$( (echo $(($2))) )"
}

finish() {
	exit $((failures > 0))
}
