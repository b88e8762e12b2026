// SPDX-License-Identifier: GPL-2.0
/* Gets its table from the function that is named, which the allocator must have. */
#include <dlfcn.h>

#include "table.h"

static APART char *ask_allocator(char *(*function)(size_t a, size_t b), size_t a, size_t b)
{
	char *volatile table = function(a, b);

	return table;
}

int main(int argc, char **argv)
{
	for (int i = 1; i + 2 < argc; i += 3) {
		void *function = dlsym(RTLD_DEFAULT, argv[i]);

		CHECK(function);
		visit(ask_allocator(function, atol(argv[i + 1]), atol(argv[i + 2])));
	}
	return 0;
}
