// SPDX-License-Identifier: GPL-2.0
// Replaces only the basic operators, for a program or a plugin. The others must lead to these.
#include <new>

#include "table.h"

// free() rejects such a block, and these reject one that came from malloc().
#define HEAD	256
#define MARK	0x6f776e

static void *take(size_t size, const char *how)
{
	char *block = size < 1 << 30 ? (char *)aligned_alloc(HEAD, size + HEAD) : nullptr;

	if (!block)
		throw std::bad_alloc();
	if (size >= 1000)
		printf("%s: %s of %zu\n", OWNER, how, size);
	((long *)(block + HEAD))[-1] = MARK;
	return block + HEAD;
}

static void give(void *block)
{
	if (!block)
		return;
	CHECK(((long *)block)[-1] == MARK);
	free((char *)block - HEAD);
}

void *operator new(size_t size) { return take(size, "new"); }
void *operator new(size_t size, std::align_val_t) { return take(size, "aligned new"); }
void operator delete(void *block) noexcept { give(block); }
void operator delete(void *block, std::align_val_t) noexcept { give(block); }
