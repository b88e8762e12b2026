// SPDX-License-Identifier: GPL-2.0
/* Has a leak, and with an argument a use after free, for a checker to find. */
#include "table.h"

int main(int argc, char **argv)
{
	char *volatile block = malloc(100);

	if (argc > 1) {
		free(block);
		return block[1];
	}
	for (int i = 0; i < 10; i++)
		block = malloc(100);
	return 0;
}
