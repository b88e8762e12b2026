// SPDX-License-Identifier: GPL-2.0
/* Stands in front of malloc() and free(), as a tracer does, in a library or in the program. */
#include <dlfcn.h>

#include "table.h"

static __thread int calls __attribute__((tls_model("initial-exec")));

void *malloc(size_t size)
{
	static void *(*next)(size_t size);

	next = next ?: dlsym(RTLD_NEXT, "malloc");
	calls++;
	return next(size);
}

void free(void *block)
{
	static void (*next)(void *block);

	next = next ?: dlsym(RTLD_NEXT, "free");
	calls++;
	next(block);
}

static void __attribute__((destructor)) tell(void)
{
	printf("%d calls\n", calls);
}
