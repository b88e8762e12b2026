// SPDX-License-Identifier: GPL-2.0
/*
 * A profile that skid gets wrong. Nearly all the time goes to the one load in
 * follow(), which misses every cache. That function returns at once, so an
 * interrupt that the load causes lands in stir(), which only computes.
 *
 *   perf record -e cycles:u ./skid; perf report -s sym
 *   perf record -e cycles:upp --skid ./skid; perf report -s sym,pmi_sym
 */
#define LINES	(1UL << 18)	/* of 64 bytes: 16 MiB */
#define STEPS	500000

/* Visits every line once before it repeats, as LINES is a power of two. */
#define NEXT(line)	(((line) * 1664525 + 1013904223) % LINES)

static struct {
	unsigned long next;
} __attribute__((aligned(64))) lines[LINES];

static __attribute__((noipa)) unsigned long follow(unsigned long line)
{
	return lines[line].next;
}

static __attribute__((noipa)) unsigned long stir(unsigned long hash)
{
#pragma GCC unroll 12
	for (int i = 0; i < 12; i++)
		hash = (hash ^ hash >> 29) * 0x9e3779b1;
	return hash;
}

int main(void)
{
	unsigned long line = 0, hash = 1;

	for (unsigned long i = 0; i < LINES; i++)
		lines[i].next = NEXT(i);

	for (int i = 0; i < STEPS; i++) {
		line = follow(line);
		hash = stir(hash + line);
	}
	return 0;
}
