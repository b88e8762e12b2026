#!/bin/bash
# perf c2c names the object and its members, and tells false sharing from true
# SPDX-License-Identifier: GPL-2.0
# pmuvm: host
# pmuvm: --cpu icelake --user nobody
# pmuvm: --cpu zen4 --user nobody

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

[ -x "${PERF_SAMPLES:-}/counters" ] && (($(nproc) > 1)) || exit 2

# A guest runs a hundred times slower.
rounds=${PMUVM_CPU:+300000}

# c2c MODE [COMMAND PREFIX...]: the report is in the file "said"
c2c() {
	# shellcheck disable=SC2086
	"${@:2}" perf c2c record --allocs -o perf.data -- "$PERF_SAMPLES/counters" "$1" $rounds \
		>out 2>err || expect "perf c2c record" "" "$(cat err)"
	perf c2c report --stdio | sed '/^=====/,$d' >said
}

# On a real machine that is busy, the two threads may not get to run at once.
fight() {
	for _ in {1..20}; do
		c2c "$1"
		! grep -q counters.c said || break
	done
	grep -m1 -B1 -A3 'counters\.c:' said >line
}

fight false
expect_text "false sharing" ': false sharing' line
expect_text "has the site" '\[heap\] \w+ \(counters\.c:[0-9]+\)' line
expect_text "one member" 'counters\.produced +thread .* writes in produce$' line
expect_text "and the other" 'counters\.consumed +thread .* writes in consume$' line

fight true
expect_text "true sharing" ': true sharing' line

# Two blocks in turn at one address, the first shared falsely and the second truly. Now and
# then the threads also touch the allocator's header, which comes first but must not lead.
cat >reuse.c <<-EOF
	#include <pthread.h>
	#include <stdlib.h>
	struct first { long a, b; };
	struct second { long both, unused; };
	static void *count(void *n)
	{
		for (long i = 0; i < ${rounds:-10000000}; i++)
			__atomic_fetch_add(i % 16 ? (long *)n : (long *)((long)n & -16) - 1,
					   i % 16 != 0, 0);
		return n;
	}
	static void race(long *one, long *other)
	{
		pthread_t thread;
		pthread_create(&thread, NULL, count, one);
		count(other);
		pthread_join(thread, NULL);
	}
	int main(void)
	{
		struct first *f = malloc(sizeof(*f));
		race(&f->a, &f->b);
		free(f);
		struct second *s = malloc(sizeof(*s));
		race(&s->both, &s->both);
	}
EOF
gcc -g -pthread -o prog reuse.c
for _ in {1..20}; do
	perf c2c record --allocs -o perf.data ./prog >out 2>err
	perf c2c report --stdio | grep -B1 'heap. main (reuse' | tr -d '\n' >said
	! grep -q 'reuse\.c:.*reuse\.c:' said || break
done
expect_text "a block" 'false sharing[^[]*\[heap\] main \(reuse\.c:21\)' said
expect_text "and the next in its place" 'true sharing[^[]*\[heap\] main \(reuse\.c:24\)' said

c2c padded
expect "padded counters" 0 "$(grep -c 'counters\.[pc][ro][on]' said)"
expect_text "in a report that is whole" '^# (No cache|Cache) line' said
c2c false taskset 1
expect_text "one CPU" '^# No cache line is fought over' said
expect_text "is named as the reason" 'all samples are from one CPU' said
finish
