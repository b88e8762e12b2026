// SPDX-License-Identifier: GPL-2.0
/*
 * Four tables, each read in a phase of its own, and each phase at its own pace.
 * Under pmuvm:
 *
 *	table		served by	   loads   cycles each	share of the latency
 *	small_table	L1		40,000,000	  5		14%
 *	medium_table	L2		16,000,000	 14		16%
 *	sparse_table	L2, no TLB	 5,000,000	 44		15%
 *	huge_table	RAM		 4,000,000	200		55%
 *
 * So neither the number of loads nor the time in each phase tells the shares.
 * A profile has them right only if it weighs each sample by both its latency
 * and its period, and leaves out neither cache hits nor the wait for the TLB.
 *
 * It prints each table's name, address and size.
 */
#include <stdio.h>

#define KIB		1024L
#define LINE_SIZE	64
#define PAGE_SIZE	4096
#define BURST		16

/* One line of each page, and each in another set of the cache. */
#define SPARSE_STRIDE	(PAGE_SIZE + LINE_SIZE)
#define SPARSE_LINES	2048

#define TABLE(name, size)	static char name[size] __attribute__((aligned(PAGE_SIZE)))

TABLE(small_table, 16 * KIB);
TABLE(medium_table, 128 * KIB);
TABLE(sparse_table, SPARSE_LINES * SPARSE_STRIDE);
TABLE(huge_table, 8 * KIB * KIB);

/* Inlined, so that a burst is nothing but loads. @pause follows each burst. */
static inline __attribute__((always_inline))
void phase(const char *name, volatile char *table, long size, long stride, long loads, int pause)
{
	printf("%s %p %ld\n", name, table, size);

	/* Until it is written, every page is the same page of zeros. */
	for (long at = 0; at < size; at += PAGE_SIZE)
		table[at] = 1;

	for (long rounds = loads / (size / stride); rounds; rounds--) {
		for (volatile char *line = table; line < table + size; line += BURST * stride) {
#pragma GCC unroll 16
			for (int i = 0; i < BURST; i++)
				line[i * stride];
			for (int i = 0; i < pause; i++)
				asm volatile("");
		}
	}
}

#define PHASE(table, ...)	phase(#table, table, sizeof(table), __VA_ARGS__)

int main(void)
{
	PHASE(small_table, LINE_SIZE, 40000000, 0);
	PHASE(sparse_table, SPARSE_STRIDE, 5000000, 70);
	PHASE(huge_table, LINE_SIZE, 4000000, 0);
	PHASE(medium_table, LINE_SIZE, 16000000, 12);
	return 0;
}
