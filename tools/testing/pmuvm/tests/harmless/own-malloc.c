// SPDX-License-Identifier: GPL-2.0
/* An allocator to be linked into a program. It never reuses anything. */
#include <string.h>

static char arena[16 << 20] __attribute__((aligned(16)));
static size_t used;

void *malloc(size_t size)
{
	return arena + __atomic_fetch_add(&used, (size + 15) & -16, __ATOMIC_RELAXED);
}

void *calloc(size_t nr, size_t size)
{
	return malloc(nr * size);
}

void *realloc(void *old, size_t size)
{
	return old ? memmove(malloc(size), old, size) : malloc(size);
}

void free(void *block)
{
}
