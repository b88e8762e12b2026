// SPDX-License-Identifier: GPL-2.0
/*
 * Three arrays, each of a size that one level of the memory hierarchy serves.
 * The program makes the same number of loads from each:
 *
 *	small_table	 16 KiB	fits the first-level cache
 *	medium_table	128 KiB	fits the second
 *	huge_table	 32 MiB	fits none on most machines, and none under pmuvm
 *
 * So "perf mem report -s var_daddr,mem" should give each its own level, and
 * huge_table most of the latency. Throughout walk(), its second argument (SI on
 * x86-64) is the size of the array in KiB: a third of the instructions see each
 * of 16, 128 and 32768.
 *
 * Usage: cache_levels [LOADS]
 */
#include <stdio.h>
#include <stdlib.h>

#define KIB		1024
#define LINE_SIZE	64
#define DEFAULT_LOADS	4000000

struct line {
	const struct line *next;
} __attribute__((aligned(LINE_SIZE)));

#define LINES(kib)	((kib) * KIB / sizeof(struct line))

static struct line small_table[LINES(16)];
static struct line medium_table[LINES(128)];
static struct line huge_table[LINES(32 * KIB)];

/*
 * This congruence visits every number below a power of two once before it
 * repeats, in an order that no prefetcher follows.
 */
static void link_lines(struct line *table, size_t lines)
{
	for (size_t i = 0; i < lines; i++)
		table[i].next = &table[(i * 1664525 + 1013904223) & (lines - 1)];
}

/* Each load needs the one before, so none hides another's latency. */
__attribute__((noinline, noclone))
static const struct line *walk(const struct line *line, size_t kib, unsigned long loads)
{
#ifdef __x86_64__
	asm volatile("1:	mov (%0), %0\n"
		     "		dec %1\n"
		     "		jnz 1b"
		     : "+r" (line), "+r" (loads) : "S" (kib) : "memory");
#else
	while (loads--)
		line = line->next;
#endif
	return line;
}

static void visit(const char *name, struct line *table, size_t size, unsigned long loads)
{
	link_lines(table, size / sizeof(*table));
	printf("%-12s %5zu KiB, %lu loads, ended at line %td\n", name, size / KIB, loads,
	       walk(table, size / KIB, loads) - table);
}

int main(int argc, char **argv)
{
	long loads = DEFAULT_LOADS;
	char *end = "";

	if (argc > 1)
		loads = strtol(argv[1], &end, 10);
	if (argc > 2 || *end || loads <= 0) {
		fprintf(stderr, "usage: %s [LOADS]\n", argv[0]);
		return 2;
	}

	visit("small_table", small_table, sizeof(small_table), loads);
	visit("medium_table", medium_table, sizeof(medium_table), loads);
	visit("huge_table", huge_table, sizeof(huge_table), loads);
	return 0;
}
