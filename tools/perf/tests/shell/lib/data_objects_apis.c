// SPDX-License-Identifier: GPL-2.0
/*
 * Uses the own interface of whichever allocator it is linked with. touch() faults on each
 * block while it lives, and stale() on its memory once it has been given back.
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "data_objects_apis.h"

#define PAGE	4096
#define PAGES	8
/* Holds PAGES whole pages after its first, where an allocator may keep a link. */
#define SIZE	((PAGES + 2) * PAGE)

#define apart	__attribute__((noipa))

static inline __attribute__((always_inline)) void fault(void *block)
{
	char *page = (char *)(((uintptr_t)block + 2 * PAGE - 1) & -PAGE);

	if (!block || madvise(page, PAGES * PAGE, MADV_DONTNEED))
		_exit(1);
	for (int i = 0; i < PAGES; i++)
		__atomic_store_n(&page[i * PAGE], 1, __ATOMIC_RELAXED);
}

static apart void touch(void *block)
{
	fault(block);
}

static apart void stale(void *block)
{
	fault(block);
}

#define SITE(name, allocation, release)			\
	static apart void by_##name(void)		\
	{						\
		void *block = allocation;		\
							\
		touch(block);				\
		release;				\
		stale(block);				\
	}

static void *heap;

SITE(mallocx, mallocx(SIZE, 0), dallocx(block, 0))
SITE(rallocx, rallocx(malloc(1), SIZE, 0), sdallocx(block, SIZE, 0))
SITE(tc_malloc, tc_malloc(SIZE), tc_free_sized(block, SIZE))
SITE(tc_new, tc_new(SIZE), tc_delete(block))
SITE(mi_malloc, mi_malloc(SIZE), mi_free_size(block, SIZE))
SITE(mi_zalloc, mi_zalloc_aligned(SIZE, 64), mi_free(block))
SITE(mi_heap, mi_heap_malloc(heap, SIZE), mi_heap_destroy(heap))
SITE(sized, malloc(SIZE), free_sized(block, SIZE))
SITE(aligned_sized, aligned_alloc(64, SIZE), free_aligned_sized(block, 64, SIZE))

int main(void)
{
	if (mallocx) {
		by_mallocx();
		by_rallocx();
	} else if (tc_malloc) {
		by_tc_malloc();
		by_tc_new();
	} else if (mi_malloc) {
		by_mi_malloc();
		by_mi_zalloc();
		heap = mi_heap_new();
		by_mi_heap();
	} else {
		by_sized();
		by_aligned_sized();
	}
	_exit(0);
}
