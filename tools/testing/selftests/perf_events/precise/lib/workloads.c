// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>

#include "machine.h"
#include "system.h"
#include "workloads.h"

#define LINE_WORDS	(64 / sizeof(void *))
#define HUGE_PAGE	(2UL << 20)

/*
 * A task switch reprograms the counters, and some CPUs' errata then lengthen a
 * period that had nearly run out. That would move every later sample.
 */
__u64 planted_window(__u64 iterations)
{
	__u64 sp;

	keep_the_cpu(true);
	sp = planted_loop(iterations, 0);
	keep_the_cpu(false);
	return sp;
}

__u64 planted_ip(int step)
{
	return planted_steps[step];
}

int planted_step(__u64 ip)
{
	for (int step = 0; step < PLANTED_STEPS; step++) {
		if (planted_steps[step] == ip)
			return step;
	}
	return -1;
}

__u64 planted_position(__u64 ip, bool exact, __u64 cx)
{
	int step = planted_step(ip);

	if (step < 0 || !cx)
		return 0;
	if (!exact)
		step = (step + PLANTED_STEPS - 1) % PLANTED_STEPS;
	return (cx - 1) * PLANTED_STEPS + step + 1;
}

__u64 planted_value(const struct planted_run *run, __u64 position, int id)
{
	__u64 cx = (position - 1) / PLANTED_STEPS + 1;
	int step = (position - 1) % PLANTED_STEPS;

	switch (id) {
	case PERF_REG_X86_AX:
		return step == 1 ? cx : (cx - (step < 1)) % PLANTED_SLOTS;
	case PERF_REG_X86_CX:
		return cx;
	case PERF_REG_X86_DX:
		return PLANTED_SLOT_VALUE + (cx - (step < PLANTED_LOAD_STEP)) % PLANTED_SLOTS;
	case PERF_REG_X86_SI:
		return run->iterations;
	case PERF_REG_X86_DI:
		return (__u64)planted_slots;
	case PERF_REG_X86_SP:
		return run->sp;
	case PERF_REG_X86_CS:
		return USER_CS;
	case PERF_REG_X86_SS:
		return USER_SS;
	case PERF_REG_X86_R15:
		return run->tag;
	case PERF_REG_X86_XMM15:
		return cx - (step < 6);
	case PERF_REG_X86_XMM15 + 1:
		return 0;
	default:
		return PLANTED(id);
	}
}

__u64 planted_load_address(__u64 cx)
{
	return (__u64)&planted_slots[cx % PLANTED_SLOTS];
}

__u64 planted_store_address(__u64 cx)
{
	return (__u64)&planted_slots[PLANTED_SLOTS + cx % PLANTED_SLOTS];
}

void **chase_create(size_t size)
{
	size_t lines = size / 64;
	unsigned int seed = 1;
	void **words;

	/* Huge pages, where there are any, spread the lines evenly over a cache's sets. */
	if (posix_memalign((void **)&words, HUGE_PAGE, size + HUGE_PAGE))
		return NULL;
	madvise(words, size + HUGE_PAGE, MADV_HUGEPAGE);

	for (size_t i = 0; i < lines; i++)
		words[i * LINE_WORDS] = &words[i * LINE_WORDS];

	/* Sattolo's shuffle, which leaves a single cycle. */
	for (size_t i = lines - 1; i > 0; i--) {
		void **a = &words[i * LINE_WORDS], **b = &words[rand_r(&seed) % i * LINE_WORDS];
		void *next = *a;

		*a = *b;
		*b = next;
	}
	return words;
}
