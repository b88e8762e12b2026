#!/bin/bash
# perf record --allocs leaves the program alone, and logs what it allocates
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

cat >prog.c <<'EOF'
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	volatile size_t too_much = -1;

	for (long left = atol(argv[1]); left; left--)
		free(malloc(100));
	printf("%p", malloc(too_much));
	printf(" %d\n", errno);
	return 3;
}
EOF
"${CC:-cc}" prog.c -O0 -o prog && "${CC:-cc}" prog.c -O0 -static -o static || exit 1

# The event makes no samples, so whatever the file gains is the log.
record() {
	perf record -e dummy:u -B -N --allocs -o perf.data "$@" >out 2>err
}

record -- ./prog 0
expect "the program's status" 3 $?
expect "its output, with errno after a failure" "$(./prog 0)" "$(cat out)"
empty=$(stat -c %s perf.data)

record -- ./prog 100000
log=$(($(stat -c %s perf.data) - empty))
expect_that "each block leaves some bytes" "$log > 100000"
expect "and none is lost" 0 "$(grep -c Lost err)"

# free() cannot know the size, so only the allocations go, which are the larger part.
record --allocs=101 -- ./prog 100000
expect_that "blocks below the size asked for" "$(stat -c %s perf.data) - $empty < $log / 2"

record -- ./static 0
expect "a static program runs all the same" "3 $(./prog 0)" "$? $(cat out)"
expect_text "and perf says why it has no log" 'statically linked' err
finish
