// SPDX-License-Identifier: GPL-2.0
/* Keeps all its memory out of swap, as a program with secrets does. */
#include <sys/mman.h>

#include "table.h"

int main(void)
{
	pid_t child;

	churn(100);
	CHECK(!mlockall(MCL_CURRENT));
	child = fork();
	use_table();
	if (child)
		reap(child);
	return 0;
}
