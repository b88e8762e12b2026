// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a known number of page faults in a variable and in two heap blocks.
 * With -DEDITED every address and offset differs, the index is half as large,
 * and a cache has taken the place of the scratch block.
 */
#include <stdlib.h>
#include <sys/prctl.h>

#define PAGE	4096
#define apart	__attribute__((noinline))

#ifdef EDITED
#define EDIT()		({ asm volatile("nop; nop; nop; nop"); })
#define INDEX_PAGES	100
#define make_other	make_cache
char inserted[3 * PAGE] = { 1 };
#else
#define EDIT()
#define INDEX_PAGES	200
#define make_other	make_scratch
#endif

static char table[64 * PAGE] __attribute__((aligned(PAGE)));

static apart void touch(volatile char *memory, int pages)
{
	for (int i = 0; i < pages; i++)
		memory[i * PAGE] = 1;
}

/* Skips the page with the allocator's header, which has faulted already. */
static apart char *xmalloc(int pages)
{
	char *block = malloc((pages + 1) * PAGE);

	if (!block)
		exit(1);
	return block + PAGE;
}

static apart void make_index(void)
{
	EDIT();
	touch(xmalloc(INDEX_PAGES), INDEX_PAGES);
}

static apart void make_other(void)
{
	touch(xmalloc(50), 50);
}

int main(void)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	touch(table, sizeof(table) / PAGE);
	make_index();
	make_other();
	return 0;
}
