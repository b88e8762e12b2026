// SPDX-License-Identifier: GPL-2.0
/* An allocator with C23's sized frees, which do not go through its free(). */
#include "data_objects_apis.h"

static char arena[1 << 20] __attribute__((aligned(64)));
static size_t used;

void *malloc(size_t size)
{
	char *block = arena + used;

	used += (size + 63) & -64;
	return used <= sizeof(arena) ? block : NULL;
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return alignment <= 64 ? malloc(size) : NULL;
}

void free(void *block)
{
}

void free_sized(void *block, size_t size)
{
}

void free_aligned_sized(void *block, size_t alignment, size_t size)
{
}
