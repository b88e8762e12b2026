// SPDX-License-Identifier: GPL-2.0
/* Takes page faults in plant() with known values in DX and CX, on x86-64. */
#include <stddef.h>
#include <sys/mman.h>

#define PAGE	4096

long planted_table[64];

void __attribute__((noipa)) plant(char *page, long dx, void *cx)
{
	asm volatile("movb $1, (%0)" : : "r" (page), "d" (dx), "c" (cx) : "memory");
}

void __attribute__((noipa)) recurse(int depth, char *page, long dx, void *cx)
{
	if (depth)
		recurse(depth - 1, page, dx, cx);
	else
		plant(page, dx, cx);
	asm volatile("");
}

int main(void)
{
	const struct {
		long dx;
		void *cx;
		int faults;
	} rows[] = {
		{ 16,		&planted_table[0],	50 },
		{ 31,		&planted_table[63],	40 },
		{ 32,		recurse,		30 },
		{ 0,		recurse,		20 },
		{ -5,		(void *)0x10,		10 },
		{}
	};

	for (int i = 0; rows[i].faults; i++) {
		for (int n = 0; n < rows[i].faults; n++) {
			char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
					  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			if (page == MAP_FAILED)
				return 1;
			recurse(3, page, rows[i].dx, rows[i].cx);
		}
	}
	return 0;
}
