// SPDX-License-Identifier: GPL-2.0
/*
 * Calls memcpy() with known sizes, to be found again in a sampled register:
 *
 *   perf record -e br_inst_retired.near_call:up -c 100 --intr-regs=rdx ./memcpy_sizes
 *   perf report -n -S memcpy@plt -s ireg:rdx/d
 *
 * A period of 100 gives one sample for every 100 calls in the table below.
 */
#include <string.h>

static const struct {
	size_t size;
	int calls;
} copies[] = {
	{ 8,	20000 },
	{ 16,	30000 },
	{ 24,	35000 },
	{ 100,	10000 },
	{ 1500,	4000 },
	{ 4096,	1000 },
	{}
};

static char source[4096], destination[4096];

int main(void)
{
	for (int i = 0; copies[i].calls; i++) {
		for (int n = 0; n < copies[i].calls; n++) {
			char *to = destination;
			size_t size = copies[i].size;

			/* Keep the compiler from inlining, checking or dropping the call. */
			asm volatile("" : "+r" (to), "+r" (size) : : "memory");
			memcpy(to, source, size);
		}
	}
	return 0;
}
