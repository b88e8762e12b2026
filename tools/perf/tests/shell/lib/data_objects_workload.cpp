// SPDX-License-Identifier: GPL-2.0
/* Allocates with each kind of operator new; a program, or a plugin for a C program. */
#include <cstdint>
#include <new>
#include <sys/mman.h>
#include <sys/prctl.h>

#define apart	extern "C" __attribute__((noipa))

constexpr int PAGE = 4096, PAGES = 8;

struct object {
	char bytes[(PAGES + 1) * PAGE];
};

struct alignas(PAGE) aligned : object {};

apart void touch(void *block)
{
	char *page = (char *)(((uintptr_t)block + PAGE - 1) & -PAGE);

	madvise(page, PAGES * PAGE, MADV_DONTNEED);
	for (int i = 0; i < PAGES; i++)
		__atomic_store_n(&page[i * PAGE], 1, __ATOMIC_RELAXED);
}

#define SITE(name, allocation, release)		\
	apart void name(void)			\
	{					\
		auto *block = allocation;	\
						\
		touch(block);			\
		release block;			\
	}

SITE(by_new, new object, delete)
SITE(by_new_array, new object[2], delete[])
SITE(by_new_nothrow, new(std::nothrow) object, delete)
SITE(by_new_aligned, new aligned, delete)

apart int run(void)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	try {
		touch(operator new(PTRDIFF_MAX));
		return 1;
	} catch (const std::bad_alloc &) {
	}

	for (int i = 0; i < 2; i++) {
		by_new();
		by_new_array();
		by_new_nothrow();
		by_new_aligned();
	}
	return 0;
}

int main(void)
{
	return run();
}
