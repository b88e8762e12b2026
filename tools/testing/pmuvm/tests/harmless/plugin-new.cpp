// SPDX-License-Identifier: GPL-2.0
// Uses each form of new and delete, also where there is no memory.
#include <new>

#include "table.h"

static void *volatile block;
static volatile size_t too_much = 1UL << 60;

extern "C" void run()
{
	constexpr std::align_val_t wide{128};

	operator delete(block = operator new(1024));
	operator delete(block = operator new(2048), 2048);
	operator delete(block = operator new(3072, std::nothrow), std::nothrow);
	operator delete[](block = operator new[](4096));
	operator delete[](block = operator new[](5120, std::nothrow), 5120);
	operator delete(block = operator new(6144, wide), 6144, wide);
	operator delete[](block = operator new[](7168, wide, std::nothrow), wide);

	CHECK(!operator new(too_much, std::nothrow));
	std::set_new_handler([] {
		puts("handler");
		std::set_new_handler(nullptr);
	});
	for (int i = 0; i < 2; i++) {
		try {
			block = i ? operator new[](too_much, wide) : operator new(too_much);
		} catch (const std::bad_alloc &) {
			puts("caught");
		}
	}
}
